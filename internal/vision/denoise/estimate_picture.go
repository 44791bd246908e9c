package denoise

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
)

// pictureEvidence is what the luma of a single picture shows. The other planes go by it too.
type pictureEvidence struct {
	grain      bands   // the noise if it is a camera's, as far as that is trusted
	trust      float64 // from 0 to 1
	whiteness  float64 // from 0 to 1
	unevenness float64 // how far the quiet blocks lie below the typical one; noise alone gives 0
	flattening float64 // what the level function did to the estimate of white noise
}

// fromPicture estimates the noise of a luma plane from its blocks, and from those at half the size. Noise is
// the same everywhere and texture is not; where that does not tell them apart, it takes them for texture.
func (e *estimator) fromPicture(blocks, halved blockSet) (noise, pictureEvidence) {
	raw := e.powers(blocks, p15)
	graininess, rawWhite := raw.graininess(), e.whiteVariance(blocks)
	levels, linearity := e.pictureLevels(blocks, graininess)
	blocks.flatten(&levels, e.fullScale, true)
	typical, variance := e.powers(blocks, p50), e.whiteVariance(blocks)
	// Where few photons arrive, the quietest blocks are those that happened to get fewest.
	variance += linearity * max(typical[highBand]-variance, 0)
	p := pictureEvidence{
		whiteness: ramp(raw.rolloff(), 0.5, 0.3), unevenness: (1 - linearity) * e.unevenness(blocks, typical[middleBand]),
		flattening: variance / (rawWhite + tiny),
	}

	// A camera's own denoiser and JPEG flatten the quiet blocks, so faint noise is more than they show.
	p.grain = typical.times(min(1+9*square(e.unit)/typical[middleBand], 4))
	// The low band is mostly picture. Noise rises less below the middle band than above it.
	p.grain[lowBand] = min(p.grain[lowBand], p.grain[middleBand]*math.Exp(0.6*max(typical.rolloff(), 0)))
	p.trust = graininess * ramp(p.unevenness, 0.9, 0.6) * e.plausibility(p.grain, raw, halved)
	p.grain = p.grain.times(square(p.trust))

	floor := p.whiteness * p.whiteness * e.evenPart(variance, p.unevenness)
	return newNoise(bands{max(p.grain[0], floor), max(p.grain[1], floor), max(p.grain[2], floor)}, levels), p
}

func (e *estimator) unevenness(blocks blockSet, typicalMiddle float64) float64 {
	return e.gap(typicalMiddle, e.power(blocks, p15, middleBand))
}

// gap is how far the amplitude of quiet blocks lies below the typical one, over the root of that. Faint noise
// is thus allowed to be less even than strong noise.
func (e *estimator) gap(typical, quiet float64) float64 {
	return max(math.Sqrt(typical)-math.Sqrt(quiet), 0) / math.Sqrt(math.Sqrt(typical)*e.unit)
}

// whiteVariance is the high band of the quietest blocks, which is the noise if that is white.
func (e *estimator) whiteVariance(blocks blockSet) float64 {
	return e.lowest(blocks, 0.25, detail).mean(func(b *compute.BlockStats) float64 { return ownPower(b)[highBand] })
}

// evenPart lowers the variance of white noise that is faint beside the picture's texture. Little is gained
// by removing that, and it may be texture too.
func (e *estimator) evenPart(variance, unevenness float64) float64 {
	return variance * square(variance/(variance+square(2.4*unevenness*e.unit)+tiny))
}

// plausibility tells grain from even texture such as gravel. Grain is white noise that was smoothed, so its
// spectrum levels off towards coarse scales, where that of texture goes on rising. The more it does, the
// fainter the grain that is believed.
func (e *estimator) plausibility(grain, quiet bands, halved blockSet) float64 {
	if len(halved) < minBlocks {
		return 0
	}
	rise := math.Log(4*e.power(halved, p15, lowBand)/quiet[lowBand]) / 2 / max(quiet.rolloff(), 0.01)
	share := (4.5 + 50*max(0.8-rise, 0)) * e.unit / math.Sqrt(grain[lowBand])
	return min(share, 1) * ramp(share, 0.3, 0.6)
}

// toneCurve is how the variance of a camera's noise typically follows the brightness, after its tone curve.
var toneCurve = []float32{0.12, 0.26, 0.43, 0.65, 0.8, 0.95, 0.95, 0.87, 0.79, 0.69, 0.58, 0.47, 0.39, 0.35, 0.32, 0.28, 0.25}

// pictureLevels is the tone curve for grain. White noise gets the line of shot noise, if one fits well.
func (e *estimator) pictureLevels(blocks blockSet, graininess float64) (levels levelFunction, linearity float64) {
	var fit shotFit
	if graininess < 1 {
		fit = e.fitShotNoise(blocks)
	}
	linearity = (1 - graininess) * ramp(fit.residual, 0.35, 0.25) * ramp(fit.span, 1.5, 2.5)
	return newLevelFunction(func(brightness float64) float64 {
		return math.Pow(interpolate(toneCurve, brightness), graininess) * math.Pow(fit.relative(brightness*e.fullScale), linearity)
	}), linearity
}

// chromaFromPicture estimates the noise of a chroma plane that was halved that many times. Its grain is
// blotches of many pixels, which a single picture cannot show apart from its colors, so it follows the luma's.
func (e *estimator) chromaFromPicture(blocks blockSet, luma pictureEvidence, halvings int) noise {
	floor := square(luma.whiteness) * e.evenPart(luma.flattening*e.whiteVariance(blocks), luma.unevenness)
	n := newNoise(white(floor), uniform)
	lumaLow, seen := math.Sqrt(luma.grain[lowBand]), luma.trust*math.Sqrt(e.power(blocks, p15, lowBand))
	blotches := square(min(max(1.1*seen, min(0.58*lumaLow, 8*e.unit)), 1.2*lumaLow))
	for band := range n.bands {
		n.bands[band] = max(floor, 0.64*blotches*luma.grain[band]/(luma.grain[lowBand]+tiny))
	}
	byScale := [...]float64{1, 0.4, 0.08} // from half the luma's size down
	for i := range n.coarse {
		n.coarse[i] = max(n.coarse[i], byScale[i+halvings]*blotches)
	}
	return n
}

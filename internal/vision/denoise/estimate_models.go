package denoise

import (
	"math"
)

// gaussianNoise estimates white noise that is the same at any brightness.
func (e *estimator) gaussianNoise(blocks blockSet) noise {
	unevenness := e.unevenness(blocks, e.power(blocks, p50, middleBand))
	return newNoise(white(e.evenPart(e.whiteVariance(blocks), unevenness)), uniform)
}

// shotFit is a variance of slope·level + base, fitted to the high band.
type shotFit struct {
	slope, base float64
	variance    float64 // at the mean level
	floor       float64 // half of that in the darkest bin
	slant       float64 // the middle band over the high one
	residual    float64 // relative
	span        float64 // the brightest bin's variance over the darkest one's
}

// relative returns the variance at a level, over that at the mean level.
func (f shotFit) relative(level float64) float64 {
	return max(f.slope*level+f.base, f.floor, tiny) / (f.variance + tiny)
}

// fitShotNoise fits a line to the quiet blocks in each of some ranges of brightness, by relative least squares.
func (e *estimator) fitShotNoise(blocks blockSet) (fit shotFit) {
	var bins [8]blockSet
	var levels, variances [len(bins)]float64
	var w, x, y, xx, xy float64
	e.byBrightness(blocks, bins[:])
	for i, bin := range bins {
		quiet := e.lowest(bin, 0.4, detail)
		power := quiet.meanPower()
		levels[i], variances[i] = quiet.mean(brightness), power[highBand]+tiny
		weight := 1 / square(variances[i])
		w, x, y = w+weight, x+weight*levels[i], y+weight*variances[i]
		xx, xy = xx+weight*square(levels[i]), xy+weight*levels[i]*variances[i]
		fit.slant += power[middleBand] / variances[i] / float64(len(bins))
	}
	w *= 1.002 // one light point at the origin decides a picture that has one brightness
	x, y, xx, xy = x/w, y/w, xx/w, xy/w
	fit.slope = max((xy-x*y)/(xx-x*x+tiny), 0)
	fit.base = y - fit.slope*x
	fit.variance, fit.floor = max(fit.slope*blocks.mean(brightness)+fit.base, y/4), variances[0]/2
	for i := range bins {
		fit.residual += square(variances[i]/(fit.variance*fit.relative(levels[i])+tiny)-1) / float64(len(bins))
	}
	fit.residual, fit.span = math.Sqrt(fit.residual), fit.relative(levels[len(bins)-1])/fit.relative(levels[0])
	return fit
}

// shotNoise estimates noise whose variance rises in a line with the brightness.
func (e *estimator) shotNoise(blocks blockSet) noise {
	fit := e.fitShotNoise(blocks)
	// A detector's bandwidth or an export's resampling leaves the noise weaker in the high band than below.
	middle := fit.variance * (1 + ramp(fit.slant, 1.8, 2.6)*(min(fit.slant, 5)-1))
	return newNoise(bands{middle, middle, fit.variance},
		newLevelFunction(func(brightness float64) float64 { return fit.relative(brightness * e.fullScale) }))
}

// speckleNoise takes all of the quieter blocks' detail for grain. In luma its variance is in proportion to
// the brightness.
func (e *estimator) speckleNoise(blocks blockSet, luma bool) noise {
	levels := uniform
	if luma {
		mean := max(blocks.mean(brightness), tiny)
		levels = newLevelFunction(func(brightness float64) float64 { return brightness * e.fullScale / mean })
		blocks.flatten(&levels, e.fullScale, false)
	}
	return newNoise(e.lowest(blocks, 0.5, detail).meanPower(), levels)
}

package denoise

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
)

// tiny keeps a division defined on a noiseless picture.
const tiny = 1e-9

// ramp runs from 0 at from to 1 at to, and is constant beyond them.
func ramp(value, from, to float64) float64 { return min(max((value-from)/(to-from), 0), 1) }

func square(x float64) float64 { return x * x }

// bands are the mean powers in the bands of a compute.BlockStats.
type bands [3]float64

const (
	lowBand = iota
	middleBand
	highBand
)

func white(variance float64) bands { return bands{variance, variance, variance} }

// mean weighs the bands by their numbers of coefficients.
func (b bands) mean() float64 { return (10*b[lowBand] + 18*b[middleBand] + 33*b[highBand]) / 61 }

// base extrapolates the power of noise to the three coefficients below the low band.
func (b bands) base() float64 {
	return b[lowBand] * math.Pow(min(max(b[lowBand]/(b[middleBand]+tiny), 1), 4), 0.8)
}

// variance is that of a sample of noise.
func (b bands) variance() float64 { return (3*b.base() + 61*b.mean()) / 64 }

func (b bands) times(factor float64) bands { return bands{factor * b[0], factor * b[1], factor * b[2]} }

// rolloff is the logarithm of the ratio of the middle band's amplitude to the high one's: 0 for white noise.
func (b bands) rolloff() float64 { return math.Log((b[middleBand]+tiny)/(b[highBand]+tiny)) / 2 }

// graininess is 0 for white noise, and 1 for noise that demosaicing or a codec has smoothed.
func (b bands) graininess() float64 { return ramp(b.rolloff(), 0.2, 0.35) }

// levelFunction is the noise level function: the variance at the knots of a compute.NoiseMap,
// relative to the picture's typical one.
type levelFunction [compute.CurveKnots]float32

// minLevelFactor keeps some filtering where a fit has no noise at all.
const minLevelFactor = 0.03

// newLevelFunction samples a function of the brightness, which runs from 0 to 1.
func newLevelFunction(of func(brightness float64) float64) (f levelFunction) {
	for i := range f {
		f[i] = float32(max(of(square(float64(i)/float64(len(f)-1))), minLevelFactor))
	}
	return f
}

var uniform = newLevelFunction(func(float64) float64 { return 1 })

func (f *levelFunction) at(brightness float64) float64 {
	return interpolate(f[:], math.Sqrt(max(brightness, 0)))
}

// interpolate reads evenly spaced knots at a place from 0 to 1.
func interpolate(knots []float32, place float64) float64 {
	place = min(max(place, 0), 1) * float64(len(knots)-1)
	i := min(int(place), len(knots)-2)
	return float64(knots[i]) + (place-float64(i))*float64(knots[i+1]-knots[i])
}

// noise is what is known of one plane's noise, in its codes and at its typical brightness.
type noise struct {
	bands
	// coarse is the power to remove at half and at a quarter of the size.
	coarse [2]float64
	levels levelFunction // chroma follows that of its luma
	// spread is how much the power varies from place to place, as a logarithm: 0 for a sensor's own noise,
	// and up to 1 after a codec.
	spread float64
}

// newNoise returns noise whose spectrum is flat below the low band. Each halving then halves its amplitude,
// and the filter does best on the public sets with two thirds of that.
func newNoise(b bands, levels levelFunction) noise {
	return noise{b, [2]float64{square(0.33) * b[lowBand], square(0.18) * b[lowBand]}, levels, 0}
}

// towards moves the estimate a share of the way to another.
func (n *noise) towards(other *noise, share float64) {
	for i := range n.bands {
		n.bands[i] += share * (other.bands[i] - n.bands[i])
	}
	n.spread += share * (other.spread - n.spread)
	for i := range n.coarse {
		n.coarse[i] += share * (other.coarse[i] - n.coarse[i])
	}
	for i := range n.levels {
		n.levels[i] += float32(share) * (other.levels[i] - n.levels[i])
	}
}

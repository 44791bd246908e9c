package denoise

import (
	"cmp"
	"math"
	"slices"

	"github.com/mgvision/mgvision/internal/compute"
)

// estimate is what is known of one plane's noise, in its codes and at its mean level.
type estimate struct {
	lambda   float64 // the total-variation weight that it calls for
	variance float64
	coarse   float64 // its power in the low band, which equals the variance if it is white
	// The Shading.
	slope, base float64
}

func white(n compute.Noise) estimate {
	variance := float64(n.Sigma) * float64(n.Sigma)
	return estimate{float64(n.Lambda), variance, variance, 0, 1}
}

func (e estimate) shading() compute.Shading {
	return compute.Shading{Slope: float32(e.slope), Base: float32(e.base)}
}

// towards moves the estimate a share of the way to another.
func (e estimate) towards(other estimate, share float64) estimate {
	move := func(from, to float64) float64 { return from + share*(to-from) }
	return estimate{
		move(e.lambda, other.lambda), move(e.variance, other.variance), move(e.coarse, other.coarse),
		move(e.slope, other.slope), move(e.base, other.base),
	}
}

// bands are powers at low, middle and high frequencies.
type bands [3]float64

func widen(powers [3]float32) bands {
	return bands{float64(powers[0]), float64(powers[1]), float64(powers[2])}
}

// total is the variance of a sample; the bands have 9, 39 and 15 coefficients.
func (b bands) total() float64 { return (9*b[0] + 39*b[1] + 15*b[2]) / 63 }

// detail weighs the bands in which total variation tells noise from picture.
func (b bands) detail() float64 { return b[0]/4 + b[1] }

func power(b *compute.Block) bands  { return widen(b.Power) }
func change(b *compute.Block) bands { return widen(b.Change) }

func average(blocks []compute.Block, measure func(*compute.Block) bands) (mean bands) {
	for i := range blocks {
		for band, value := range measure(&blocks[i]) {
			mean[band] += value / float64(len(blocks))
		}
	}
	return mean
}

func meanLevel(blocks []compute.Block) float64 {
	return average(blocks, func(b *compute.Block) bands { return bands{float64(b.Mean)} })[0]
}

// quietest moves that share of the blocks to the front, those with the least power, and returns them.
// Other threads wait meanwhile, so it sorts numbers and not blocks.
func quietest(blocks []compute.Block, share float64) []compute.Block {
	const room = 3 * measuredBlocks // on the stack, and enough for a plane of any shape
	ranks := make([]uint64, 0, room)
	for i := range blocks {
		power := 9*blocks[i].Power[0] + 39*blocks[i].Power[1] // leaves the high band unbiased
		ranks = append(ranks, uint64(math.Float32bits(power))<<32|uint64(i))
	}
	sorted := append(make([]uint64, 0, room), ranks...)
	slices.Sort(sorted)
	count, front := int(math.Ceil(share*float64(len(blocks)))), 0
	for i, r := range ranks {
		if count > 0 && r <= sorted[count-1] {
			blocks[front], blocks[i] = blocks[i], blocks[front]
			front++
		}
	}
	return blocks[:count]
}

// leastBlocks are needed for any estimate from them.
const leastBlocks = 12

// without drops the blocks in which at least that many samples share an extreme: clipped or blank ones.
func without(blocks []compute.Block, ties float32) []compute.Block {
	return slices.DeleteFunc(blocks, func(b compute.Block) bool { return b.Ties >= ties })
}

func ramp(value, from, to float64) float64 { return min(max((value-from)/(to-from), 0), 1) }

// tiny keeps a division defined on a noiseless picture.
const tiny = 1e-9

// coloured returns the estimate for noise with those powers. As for white noise, the weight follows the
// share of the blocks' detail that noise accounts for.
func coloured(blocks []compute.Block, noise bands) estimate {
	share := average(blocks, func(b *compute.Block) bands { return bands{min(noise.detail()/(power(b).detail()+tiny), 1)} })[0]
	return estimate{1.1 * math.Pow(noise.total()*noise[0], 0.25) * share, noise.total(), noise[0], 0, 1}
}

// withChange raises a white estimate by the noise that a codec or a scaler has smoothed, which the
// high band misses. Such noise is in the picture and also in its change along the motion. Detail is only
// in the picture, and errors of the motion are a small share of its low band.
func withChange(e estimate, blocks []compute.Block) estimate {
	if blocks = without(blocks, 40); len(blocks) < leastBlocks {
		return e
	}
	quiet := quietest(blocks, 0.6) // a codec blanks the very quietest
	own, changed := average(quiet, power), average(quiet, change)
	var noise bands
	for band := range noise {
		noise[band] = min(1.5*changed[band], own[band]) * ramp(changed[0]/(own[0]+tiny), 0.1, 0.25) // a codec repeats some
	}
	sure := ramp(noise.total()/(e.variance+0.1), 1.3, 2)
	for band := range noise {
		noise[band] = e.variance + sure*max(noise[band]-e.variance, 0)
	}
	raised := coloured(blocks, noise)
	raised.lambda = max(sure*raised.lambda, e.lambda)
	return raised
}

// unrest rises from 0 to 1 as more blocks change by more than the noise explains, as in a dissolve.
// Noise alone takes a twelfth of them over the limit.
func unrest(e estimate, blocks []compute.Block) float64 {
	over := 0.0
	for _, b := range blocks {
		if float64(b.Drift) > 3*e.coarse*max(e.slope*float64(b.Mean)+e.base, 0.1) {
			over++
		}
	}
	return ramp(over/float64(max(len(blocks), 1)), 0.16, 0.28)
}

// flatten divides each block's powers by the shading at its level.
func flatten(blocks []compute.Block, slope, base float64) {
	for i := range blocks {
		for band := range blocks[i].Power {
			blocks[i].Power[band] /= float32(max(slope*float64(blocks[i].Mean)+base, 0.1))
		}
	}
}

// shotNoise fits a variance of slope·level + base to the high band of the quiet blocks in four ranges
// of brightness. sigma replaces the deviation at the mean level unless negative.
func shotNoise(blocks []compute.Block, sigma float64) estimate {
	const ranges = 4
	level := meanLevel(blocks)
	slices.SortFunc(blocks, func(a, b compute.Block) int { return cmp.Compare(a.Mean, b.Mean) })
	// Weighted least squares. One light point at the origin decides a picture that has one brightness.
	var w, x, y, xx, xy, slant float64
	for i := range ranges {
		quiet := quietest(blocks[i*len(blocks)/ranges:(i+1)*len(blocks)/ranges], 0.25)
		at, variance := meanLevel(quiet), average(quiet, power)[2]+tiny
		weight := 1 / (variance * variance)
		slant += average(quiet, power)[1] / variance / ranges
		w, x, y, xx, xy = w+weight, x+weight*at, y+weight*variance, xx+weight*at*at, xy+weight*at*variance
	}
	x, y, xx, xy = x/(1.002*w), y/(1.002*w), xx/(1.002*w), xy/(1.002*w)
	slope := max((xy-x*y)/(xx-x*x+tiny), 0)
	variance := max(y+slope*(level-x), y/4)
	e := estimate{slope: slope / variance, base: 1 - slope*level/variance}
	// A detector's bandwidth or an export's resampling leaves the noise weaker in the high band than below.
	middle := variance * (1 + ramp(slant, 2, 3)*(min(slant, 5)-1))
	e.variance, e.coarse = bands{middle, middle, variance}.total(), middle
	if sigma >= 0 {
		e.variance, e.coarse = sigma*sigma, sigma*sigma*middle/e.variance
	}
	flatten(blocks, e.slope, e.base)
	share := average(blocks, func(b *compute.Block) bands { return bands{min(e.coarse/(power(b)[1]+tiny), 1)} })[0]
	e.lambda = 0.85 * math.Sqrt(e.coarse) * share // as the devices' conclude_noise has it for white noise
	return e
}

// speckleNoise takes all of the quieter blocks' detail for grain, with a variance in proportion to the
// level if shaded. sigma is as for shotNoise.
func speckleNoise(blocks []compute.Block, sigma float64, shaded bool) estimate {
	slope, base := 0.0, 1.0
	if shaded {
		slope, base = 1/max(meanLevel(blocks), tiny), 0
	}
	flatten(blocks, slope, base)
	noise := average(quietest(blocks, 0.5), power)
	if sigma >= 0 {
		gain := sigma * sigma / (noise.total() + tiny)
		noise = bands{gain * noise[0], gain * noise[1], gain * noise[2]}
	}
	e := coloured(blocks, noise)
	e.slope, e.base = slope, base
	return e
}

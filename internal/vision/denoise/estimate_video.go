package denoise

import (
	"math"
	"slices"

	"github.com/mgvision/mgvision/internal/compute"
)

// fromChange estimates a plane's noise from the motion-compensated difference of two frames, which texture
// cannot fool. It reports false if too little changed to tell.
func (e *estimator) fromChange(blocks blockSet, luma, byBrightness bool) (noise, bool) {
	all := len(blocks)
	// A graphic or a block that a codec repeated tells nothing of the noise elsewhere.
	blocks = slices.DeleteFunc(blocks, func(b compute.BlockStats) bool { return change(&b).mean() < 0.01 })
	if len(blocks) < max(minBlocks, all/10) {
		return newNoise(bands{}, uniform), false
	}
	levels := uniform
	if byBrightness && len(blocks) >= 8*minBlocks {
		levels = e.changeLevels(blocks)
		blocks.flatten(&levels, e.fullScale, true)
	}
	quiet := e.lowest(blocks, 0.5, detail)
	var changed, share bands
	for band := range changed {
		changed[band] = e.changePower(quiet, p50, band)
	}
	for _, band := range [...]int{lowBand, middleBand} {
		share[band] = math.Sqrt(e.quantile(quiet, 0.5, func(b *compute.BlockStats) float64 { return float64(b.Change[band]) / (ownPower(b)[band] + tiny) }))
	}
	// Noise is a large share of the quiet blocks' power, and errors of the motion a small one. The more the
	// change varies among the blocks, as that of leaves or water does, the larger the share must be.
	calm := e.changePower(quiet, p15, middleBand)
	unevenness := e.gap(changed[middleBand], calm)
	thresholdFactor := 0.3 * ramp(unevenness, 0.7, 1.8)
	trust := max(ramp(share[lowBand]-thresholdFactor, 0.25, 0.4), ramp(share[middleBand]-thresholdFactor, 0.5, 0.6)) * ramp(unevenness, 2.2, 1.6)
	// Where the flow is lost on a fence or a grid, its whole contrast changes. But that has a peak in its
	// spectrum, where noise is flat or falls.
	trust *= ramp(max(changed[middleBand], changed[highBand])/changed[lowBand], 2.2, 1.5)
	n := newNoise(changed.times(square(trust)), levels)
	n.spread = min(max(math.Log(changed[middleBand]/calm), 0), 1)
	if !luma { // blotches of color go on growing towards coarse scales
		growth := min(max(n.bands[lowBand]/(n.bands[middleBand]+tiny), 1), 4)
		n.coarse[0], n.coarse[1] = n.coarse[0]*growth, n.coarse[1]*growth*math.Sqrt(growth)
	}
	return n, true
}

func (e *estimator) changePower(s blockSet, p percentile, band int) float64 {
	return e.quantile(s, p.share, func(b *compute.BlockStats) float64 { return float64(b.Change[band]) })/p.noise[band] + tiny
}

// changeLevels measures the level function in some ranges of brightness.
func (e *estimator) changeLevels(blocks blockSet) levelFunction {
	var bins [8]blockSet
	var levels, variances [len(bins)]float64
	e.byBrightness(blocks, bins[:])
	for i, bin := range bins {
		quiet := e.lowest(bin, 0.6, detail)
		levels[i] = quiet.mean(brightness) / e.fullScale
		variances[i] = e.quantile(quiet, 0.4, func(b *compute.BlockStats) float64 { return change(b).mean() })
	}
	// One moving thing may fill a range, so none may lie far above the others.
	sorted := variances
	slices.Sort(sorted[:])
	typical := sorted[len(bins)/2] + tiny
	return newLevelFunction(func(brightness float64) float64 {
		i, _ := slices.BinarySearch(levels[1:len(bins)-1], brightness)
		variance := variances[i] + ramp(brightness, levels[i], max(levels[i+1], levels[i]+tiny))*(variances[i+1]-variances[i])
		return min(variance/typical, 3)
	})
}

// unexplained returns the share of the blocks whose mean changed by more than noise explains. Noise alone takes
// a twelfth of them over the limit.
func unexplained(blocks blockSet, n *noise, fullScale float64) float64 {
	limit := 3 * (n.base() + 1.0/12) // rounding is noise too
	return blocks.mean(func(b *compute.BlockStats) float64 {
		if float64(b.Drift) > limit*n.levels.at(float64(b.Mean)/fullScale) {
			return 1
		}
		return 0
	})
}

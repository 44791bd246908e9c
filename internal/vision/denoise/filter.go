package denoise

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/multigrid"
)

// filter denoises one plane at a time, by an overlapped DCT filter on three scales from the coarsest up. On
// the finest, the total-variation solution is the pilot that tells picture from noise.
type filter struct {
	device   compute.Device
	arena    *compute.Arena
	capacity compute.Size // of the largest plane
	legal    legalRange
	solver   solver

	quarter   compute.Plane
	changes   [2]compute.Plane // at half and a quarter of the size
	variances [2]compute.Plane // of their cells
	pilot     compute.Plane    // of a deep format
	passes    [2]compute.Plane // of the best preset
}

// filterInput is a plane to denoise: a frame's, or the mean of several.
type filterInput struct {
	plane    compute.Plane
	half     compute.Plane // the means of its 2×2 samples
	spare    compute.Plane // Float32, at least as large as half, and may be that
	variance compute.Plane // multiplies the noise in each cell; absent for 1
	noise    *noise
	strength float64
	luma     bool
	averaged bool // it is a mean, with less noise than a frame
}

// These were fitted to the public sets, as were the factors in sigmas.
const (
	// Without a pilot, a coefficient is halved at this many standard deviations of its noise: at low and at high
	// frequencies of the finest scale, and on the coarse ones.
	lowThreshold, highThreshold, coarseThreshold = 2.6, 3.2, 2.1
	// pilotWeight is the total variation's λ for noise of standard deviation 1.
	pilotWeight = 0.76
	// A mean has less noise than its count tells, since the count also falls for errors of the motion.
	meanShare, unpilotedMeanShare = 0.86, 0.75
)

// maxSigma is far past any picture's contrast, and keeps its fourth power within float32.
const maxSigma = 1e6

// sigmas returns the noise to remove at low and at high frequencies of the finest scale. Pictures have
// little in the high band, so it gets the middle one's, and chroma gets the low one's throughout. Grain
// varies more from place to place than white noise, and needs a margin.
func (in filterInput) sigmas() (low, high float64) {
	low, high = math.Sqrt(in.noise.bands[lowBand]), math.Sqrt(max(in.noise.bands[middleBand], in.noise.bands[highBand]))
	if !in.luma {
		return in.strength * max(low, high) * 0.9, in.strength * max(low, high)
	}
	graininess := in.noise.graininess()
	margin := math.Exp(0.3 * in.noise.spread)
	low, high = margin*low, margin*high
	return in.strength * low * (0.85 + 0.3*graininess), in.strength * high * (1 + 0.3*graininess)
}

// negligible reports whether the noise is so faint that removing it would change next to no code.
func (in filterInput) negligible() bool {
	low, high := in.sigmas()
	return max(low, high) < 0.15
}

func sigma32(sigma float64) float32 { return float32(min(sigma, maxSigma)) }

// scratch returns a plane of that size, in memory that holds that level of the largest plane.
func (f *filter) scratch(plane *compute.Plane, level int, size compute.Size) compute.Plane {
	f.arena.Need(plane, multigrid.Grid(f.capacity, level))
	return plane.Cut(size)
}

// halve writes the means of 2×2 samples.
func halve(device compute.Device, out, in compute.Plane) {
	device.Halve(compute.Halving{Out: out, In: in, Gain: 1})
}

// apply issues the work that writes a denoised plane to out.
func (f *filter) apply(out compute.Plane, in filterInput, s Settings) (err error) {
	if in.negligible() {
		f.device.Mix(compute.Convert(out, in.plane))
		return nil
	}
	low, high := in.sigmas()
	job := compute.DCTFilter{Out: out, In: in.plane, Variance: in.variance, Low: f.legal.low, High: f.legal.high}
	// The coarse scales do luma more harm than good without a pilot.
	if s.piloted() || !in.luma {
		if job.Coarse, err = f.coarseChange(in); err != nil {
			return err
		}
	}
	piloted := s.piloted() && (in.luma || s.Preset == Best || in.noise.graininess() < 0.5) // blotches of color gain nothing
	if !piloted {
		low, high = lowThreshold*low, highThreshold*high
	}
	if in.averaged && piloted {
		low, high = meanShare*low, meanShare*high
	} else if in.averaged {
		low, high = unpilotedMeanShare*low, unpilotedMeanShare*high
	}
	if piloted {
		if job.Pilot, err = f.solvePilot(in, math.Sqrt(bands{low * low, high * high, high * high}.mean()), s); err != nil {
			return err
		}
	}
	job.LowSigma, job.HighSigma = sigma32(low), sigma32(high)
	if s.Preset == Best && min(out.Width, out.Height) > compute.CellSide {
		return f.filterTwice(job)
	}
	f.device.FilterDCT(job)
	return nil
}

// coarseChange filters a plane at a quarter and at half of its size, and returns the change to the latter.
func (f *filter) coarseChange(in filterInput) (compute.Plane, error) {
	planes := [3]compute.Plane{1: in.half, 2: f.scratch(&f.quarter, 2, in.half.Size().Half())}
	variances := [3]compute.Plane{in.variance}
	var changes [4]compute.Plane
	for level := 1; level <= 2; level++ {
		changes[level] = f.scratch(&f.changes[level-1], level, planes[level].Size())
		if !in.variance.Absent() {
			variances[level] = f.scratch(&f.variances[level-1], level+2, planes[level].Size().Cells())
		}
	}
	if err := f.arena.Err(); err != nil {
		return compute.Plane{}, err
	}
	halve(f.device, planes[2], planes[1])
	for level := 1; level <= 2 && !in.variance.Absent(); level++ {
		halve(f.device, variances[level], variances[level-1])
	}
	for level := 2; level >= 1; level-- {
		sigma := sigma32(coarseThreshold * in.strength * math.Sqrt(in.noise.coarse[level-1]))
		f.device.FilterDCT(compute.DCTFilter{
			Out: changes[level], In: planes[level], Coarse: changes[level+1], Variance: variances[level],
			Change: 1, LowSigma: sigma, HighSigma: sigma,
		})
	}
	return changes[1], nil
}

// solvePilot returns the total-variation solution. Rounding that of an 8-bit format costs no quality, and it
// then fits in the spare plane.
func (f *filter) solvePilot(in filterInput, sigma float64, s Settings) (compute.Plane, error) {
	pilot := compute.Plane{Addr: in.spare.Addr, Stride: in.spare.Stride / 2, Encoding: compute.Uint8, Step: 1, Max: 255}.Cut(in.plane.Size())
	if !f.legal.bytes {
		if pilot = f.scratch(&f.pilot, 0, in.plane.Size()); f.arena.Err() != nil {
			return pilot, f.arena.Err()
		}
	}
	lambda := pilotWeight * float64(sigma32(sigma))
	problem := compute.TV{F: in.plane, Variance: in.variance, Lambda: float32(lambda), Epsilon: float32(epsilon * lambda / in.strength)}
	return pilot, f.solver.solve(pilot, problem, f.legal, s.plan(in.strength, in.plane.Size(), in.averaged))
}

// filterTwice averages a job's result with that of blocks which lie half a cell further right and down.
func (f *filter) filterTwice(job compute.DCTFilter) error {
	const shift = compute.CellSide / 2
	out, shifted := job.Out, job
	job.Out = f.scratch(&f.passes[0], 0, out.Size())
	shifted.Out = f.scratch(&f.passes[1], 0, out.Size()).From(shift, shift)
	if err := f.arena.Err(); err != nil {
		return err
	}
	shifted.In, shifted.Coarse = job.In.From(shift, shift), job.Coarse.From(shift/2, shift/2)
	if !job.Pilot.Absent() {
		shifted.Pilot = job.Pilot.From(shift, shift)
	}
	f.device.FilterDCT(job)
	f.device.FilterDCT(shifted)
	both := job.Out.From(shift, shift)
	f.device.Mix(compute.Mix{Out: [3]compute.Plane{both}, In: [3]compute.Plane{both, shifted.Out}, Matrix: [3][4]float32{{0.5, 0.5}}})
	f.device.Mix(compute.Convert(out, job.Out))
	return nil
}

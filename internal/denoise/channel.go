package denoise

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
)

// channel is one component of one field, from frame to frame.
type channel struct {
	field, component int

	// Of the frame in progress.
	in, before, out compute.Plane // before is the last frame's in, or absent
	strength        float64

	blocks       []compute.Block
	deviceBlocks compute.Addr
	noise        estimate
	unrest       float64 // see compute.Accumulation
	frames       int     // in the history

	mean, count [2]compute.Plane // the history, and where the next goes
}

// measuredBlocks is about the most that come back to the host for a plane; a very thin one has twice that.
const measuredBlocks = 512

// measure issues the work that fetches the channel's blocks.
func (d *Denoiser) measure(c *channel, motion compute.Motion) {
	job := compute.BlockSurvey{In: c.in, Spacing: compute.SurveySpacing(c.in.Size(), measuredBlocks)}
	if c.frames > 0 {
		job.Before, job.Motion = c.before, motion
	}
	if count := job.Blocks().Area(); count != cap(c.blocks) {
		c.blocks = make([]compute.Block, count)
		c.deviceBlocks = d.arena.Bytes(len(compute.AsBytes(c.blocks)))
	}
	if job.Out, c.blocks = c.deviceBlocks, c.blocks[:cap(c.blocks)]; d.arena.Err() == nil {
		d.device.MeasureBlocks(job)
		d.device.Download(compute.AsBytes(c.blocks), job.Out)
	}
}

// judge updates the channel's noise from this frame's survey and blocks.
func (d *Denoiser) judge(c *channel, s Settings) {
	fresh, sigma, luma := white(d.noise[c.field][c.component]), d.givenSigma(s), c.component == 0
	c.unrest = unrest(c.noise, c.blocks)
	if s.Model == Speckle || s.Model == Poisson && luma {
		switch blocks := without(c.blocks, 6); {
		case len(blocks) < leastBlocks: // too small or too blank for more than the survey
		case s.Model == Speckle:
			fresh = speckleNoise(blocks, sigma, luma)
		default:
			fresh = shotNoise(blocks, sigma)
		}
	} else if c.frames > 0 && sigma < 0 {
		fresh = withChange(fresh, c.blocks)
	}
	// The second frame is the first whose change is known. After it the estimate settles, so that the
	// strength does not pump; a given sigma applies at once.
	const settled = 0.12
	share := max(1/float64(max(c.frames, 1)), settled)
	if sigma != d.lastSigma || s.Model != d.lastModel {
		share = 1
	}
	c.noise = c.noise.towards(fresh, share)
}

// accumulate issues the work that adds the frame to the channel's history, or starts that with it.
func (d *Denoiser) accumulate(c *channel, motion compute.Motion, light compute.Light) {
	for i := range c.mean {
		d.arena.Need(&c.mean[i], c.in.Size())
		if c.count[i].Absent() {
			c.count[i] = d.arena.Codes(c.in.Size())
		}
	}
	if d.arena.Err() != nil {
		return
	}
	c.mean[0], c.mean[1], c.count[0], c.count[1] = c.mean[1], c.mean[0], c.count[1], c.count[0]
	if c.frames++; c.frames == 1 {
		d.device.Mix(compute.Mix{
			Out: [3]compute.Plane{c.mean[0], c.count[0]}, In: [3]compute.Plane{c.in}, Matrix: [3][4]float32{{1}, {3: oneFrame}},
		})
		return
	}

	// Where noise is a trifle of the detail, averaging would blur more than it removes.
	const trifle = 0.17
	worth := min(c.noise.lambda/(trifle*math.Sqrt(c.noise.variance)+tiny), 1)
	legal := legalCodes(d.format)
	job := compute.Accumulation{
		F: c.in, Mean: c.mean[1], Count: c.count[1], OutMean: c.mean[0], OutCount: c.count[0],
		Motion: motion, Shading: c.noise.shading(), Gain: 1, Unrest: float32(c.unrest), Still: stillBelow, Low: legal.low, High: legal.high,
		Variance:   float32(max(c.noise.variance*worth*worth*max(c.strength, 1), 1e-4)),
		Grain:      float32(max(c.noise.coarse/(c.noise.variance+tiny), 1)),
		MostFrames: float32(1 + (compute.MaxCount-1)*math.Pow(min(c.strength, 1), 3)),
	}
	if c.component == 0 {
		job.Gain, job.Offset = light.Gain, light.Offset*d.fullScale()/255
	}
	d.device.Accumulate(job)
}

const (
	// oneFrame is the code of a count of one.
	oneFrame = compute.CountStep + compute.CountBase
	// stillBelow is about the flow's error on a noisy still scene, in its samples.
	stillBelow = 0.12
)

// smooth issues the work that solves for the channel's output, from its history if it has one.
func (d *Denoiser) smooth(c *channel, s Settings) error {
	unit := max(c.noise.lambda, 1e-6)
	problem := compute.TV{F: c.in, Lambda: float32(unit * max(c.strength, leastStrength)), Epsilon: float32(unit * epsilon)}
	if c.frames > 1 {
		problem.F, problem.W = c.mean[0], c.count[0]
		problem.Lambda *= oneFrame
	}
	if c.noise.slope != 0 {
		for i := range d.scratch {
			d.arena.Need(&d.scratch[i], d.size)
		}
		if err := d.arena.Err(); err != nil {
			return err
		}
		weights, level := d.scratch[0].Cut(c.in.Size()), d.scratch[1].Cut(c.in.Size())
		d.device.Mix(compute.Convert(weights, problem.F))
		d.device.Blur(compute.Blurring{Out: level, In: weights, Near: 0.2, Far: 0.2})
		d.device.Weigh(compute.Weighing{Out: weights, Level: level, Count: problem.W, Shading: c.noise.shading()})
		problem.W = weights
	}
	return d.solver.solve(c.out, problem, legalCodes(d.format), s.plan(c.strength, c.in.Size(), c.frames > 1))
}

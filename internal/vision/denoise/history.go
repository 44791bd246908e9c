package denoise

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
)

// history is a channel's motion-compensated running mean.
type history struct {
	frames         int              // since it started
	mean, count    [2]compute.Plane // the present ones, and where the next go
	half, variance compute.Plane    // of the present mean
}

// maxFrames is the most that a mean is worth.
const maxFrames = 31

// stillBelow is about the flow's error on a noisy still scene, in samples.
const stillBelow = 0.1

// accumulate issues the work that adds the frame to a channel's history, or starts that with it.
func (d *Denoiser) accumulate(f *field, c *channel) error {
	h, size := &c.history, c.in.Size()
	for i := range h.mean {
		d.arena.Need(&h.mean[i], size)
		d.arena.Need(&h.count[i], size.Cells())
	}
	d.arena.Need(&h.half, size.Half())
	if d.arena.Need(&h.variance, size.Cells()); d.arena.Err() != nil {
		return d.arena.Err()
	}
	h.mean[0], h.mean[1], h.count[0], h.count[1] = h.mean[1], h.mean[0], h.count[1], h.count[0]

	b := c.noise.bands
	variance := b.variance() + tiny
	// Real noise is uneven, and comes in bursts as at a codec's key frames. Neither must pass for motion.
	expected := min(max(c.noise.recent[0].variance(), variance), 2*variance) * math.Exp(c.noise.spread)
	job := compute.Accumulation{
		F: c.in, Mean: h.mean[1], Count: h.count[1], NoiseLevels: c.noiseLevels,
		OutMean: h.mean[0], OutHalf: h.half, OutCount: h.count[0], OutVariance: h.variance,
		Gain: 1, Low: d.legal.low, High: d.legal.high, MaxFrames: 1,
		Variance:     float32(max(expected*max(c.strength, 1), 1e-4)),
		Grain:        float32(max(b.base()/variance, 1)),
		Scatter:      float32(max(math.Sqrt((3*square(b.base())+61*bands{square(b[0]), square(b[1]), square(b[2])}.mean())/64)/variance, 1)),
		GlobalChange: float32(c.globalChange),
		// A codec freezes only faint noise, so beside strong noise all that repeats is clean.
		GraphicSpan: float32(10 * math.Sqrt(variance) * ramp(255*math.Sqrt(variance)/f.fullScale, 12, 6)),
	}
	if h.frames++; h.frames > 1 && !c.filterInput().negligible() {
		m := &f.motionSolver
		job.Motion, job.Still = m.vectorsOf(c), stillBelow
		job.MaxFrames = float32(1 + (maxFrames-1)*math.Pow(min(c.strength, 1), 3))
		if c.component == 0 {
			job.Gain, job.Offset = m.light[0].Gain, m.light[0].Offset*float32(d.fullScale)/255
		}
	}
	d.device.Accumulate(job)
	return nil
}

// filterInput returns the channel's mean if it has one, or else its frame.
func (c *channel) filterInput() filterInput {
	in := filterInput{plane: c.in, variance: c.noiseLevels, noise: &c.noise.noise, strength: c.strength, luma: c.component == 0}
	if h := &c.history; h.frames > 0 {
		in.plane, in.half, in.variance, in.averaged = h.mean[0], h.half, h.variance, h.frames > 1
	}
	return in
}

// lastFrame is kept to tell a repeated frame, and to measure the change.
type lastFrame struct {
	frame         compute.Frame
	ycbcr         [3]compute.Plane // its components, for RGB
	fields        int
	deviceChanged compute.Addr
	changed       [1]uint32
}

// lastComponents returns the last frame's components.
func (d *Denoiser) lastComponents(in *compute.Frame) ([3]compute.Plane, error) {
	last := &d.last
	if last.frame.Format == nil {
		last.frame, last.deviceChanged = d.arena.Frame(d.format, d.size), d.arena.Bytes(4)
	}
	if in.Fields() != last.fields {
		d.Reset()
		last.fields = in.Fields()
	}
	if d.format.Model != compute.RGB {
		return last.frame.Colors(), d.arena.Err()
	}
	for i := range last.ycbcr {
		d.arena.Need(&last.ycbcr[i], d.size)
	}
	last.ycbcr, d.ycbcr.in = d.ycbcr.in, last.ycbcr
	return last.ycbcr, d.arena.Err()
}

// keepFrame issues the work that keeps the frame, and tells whether it differs from the last.
func (d *Denoiser) keepFrame(in *compute.Frame) {
	last := &d.last
	last.changed[0] = 0
	d.device.Upload(last.deviceChanged, compute.AsBytes(last.changed[:]))
	for plane := range d.format.Planes() {
		d.device.Copy(compute.Copy{Out: last.frame.Bytes(plane), In: in.Bytes(plane), Changed: last.deviceChanged})
	}
	d.device.Download(compute.AsBytes(last.changed[:]), last.deviceChanged)
}

package denoise

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/flow"
)

// track is one field's channels and their motion.
type track struct {
	channels [3]channel

	frame, mean *flow.Pyramid // of the luma
	solver      *flow.Solver
	noise       compute.Addr
	field       flow.Field
	light       [1]compute.Light
}

// memory is the last frame, to tell a repeated one and to measure the change.
type memory struct {
	frame         compute.Frame
	opponent      [3]compute.Plane // its components, for RGB
	fields        int
	deviceChanged compute.Addr
	changed       [1]uint32
}

// Forget makes the next frame the first of a stream.
func (d *Denoiser) Forget() {
	for fields := range d.tracks {
		for field := range d.tracks[fields] {
			d.tracks[fields][field].forget()
		}
	}
}

func (t *track) forget() {
	for i := range t.channels {
		t.channels[i].frames = 0
	}
}

// fullScale returns the largest value of the first component.
func (d *Denoiser) fullScale() float32 {
	if d.format.Model == compute.RGB {
		return float32(math.Sqrt(3) * float64(d.format.Max()))
	}
	return float32(d.format.Max())
}

// follow issues the work that finds where the frame's content lies in the history. The history has
// less noise than the last frame, and errors against it do not add up.
func (d *Denoiser) follow(t *track, s Settings) (err error) {
	luma := &t.channels[0]
	if t.solver == nil {
		size := luma.in.Size()
		t.frame, t.mean = flow.NewPyramid(d.device, d.arena, size), flow.NewPyramid(d.device, d.arena, size)
		t.solver, t.noise = flow.NewSolver(d.device, d.arena, size), d.arena.Bytes(compute.NoiseBytes)
	}
	if luma.frames == 1 {
		t.solver.Forget()
	}
	plan := s.flowPlan(luma.in.Size())
	if err := t.frame.Build(luma.in, d.fullScale(), plan.Finest); err != nil {
		return err
	}
	if err := t.mean.Build(luma.mean[0], d.fullScale(), plan.Finest); err != nil {
		return err
	}
	d.upload[0] = compute.Noise{Sigma: float32(math.Sqrt(luma.noise.coarse))}
	d.device.Upload(t.noise, compute.AsBytes(d.upload[:]))
	if t.field, err = t.solver.Solve(t.frame, t.mean, t.noise, plan); err == nil {
		d.device.Download(compute.AsBytes(t.light[:]), t.field.Light)
	}
	return err
}

func (d *Denoiser) motion(t *track, c *channel) compute.Motion {
	component, pitch := d.format.Colors[c.component], float32(int(1)<<t.field.Level)
	return compute.Motion{
		Vectors: t.field.Vectors, ScaleX: float32(int(1)<<component.SubX) / pitch, ScaleY: float32(int(1)<<component.SubY) / pitch,
	}
}

// recall returns the last frame's components.
func (d *Denoiser) recall(in *compute.Frame) ([3]compute.Plane, error) {
	m := &d.memory
	if m.frame.Format == nil {
		m.frame, m.deviceChanged = d.arena.Frame(d.format, d.size), d.arena.Bytes(4)
	}
	if in.Fields() != m.fields {
		d.Forget()
		m.fields = in.Fields()
	}
	if d.format.Model != compute.RGB {
		return m.frame.Colors(), d.arena.Err()
	}
	for i := range m.opponent {
		d.arena.Need(&m.opponent[i], d.size)
	}
	m.opponent, d.opponent.in = d.opponent.in, m.opponent
	return m.opponent, d.arena.Err()
}

// remember issues the work that keeps the frame, and tells whether it differs from the last.
func (d *Denoiser) remember(in *compute.Frame) {
	m := &d.memory
	m.changed[0] = 0
	d.device.Upload(m.deviceChanged, compute.AsBytes(m.changed[:]))
	for plane := range d.format.Planes() {
		d.device.Copy(compute.Copy{Out: m.frame.Bytes(plane), In: in.Bytes(plane), Changed: m.deviceChanged})
	}
	d.device.Download(compute.AsBytes(m.changed[:]), m.deviceChanged)
}

// informed denoises with estimates that the host makes, and with the history if the settings keep one.
// It waits for the device once, between measuring and smoothing.
func (d *Denoiser) informed(in *compute.Frame, tracks []track, s Settings) error {
	for i := range tracks {
		t := &tracks[i]
		if t.channels[0].frames > 0 {
			if err := d.follow(t, s); err != nil {
				return err
			}
		}
		for c := range t.active {
			d.survey(c, s)
			d.measure(c, d.motion(t, c))
		}
	}
	if s.Temporal {
		d.remember(in)
	}
	d.device.Download(compute.AsBytes(d.noise[:]), d.deviceNoise)
	if err := d.device.Wait(); err != nil {
		return err
	}

	for i := range tracks {
		t := &tracks[i]
		if t.channels[0].frames > 0 && t.light[0].Continuity == 0 {
			t.forget()
		}
		for c := range t.active {
			// A repeated frame is no new evidence, but new settings still apply.
			repeated := c.frames > 0 && d.memory.changed[0] == 0
			if !repeated || d.givenSigma(s) != d.lastSigma || s.Model != d.lastModel {
				d.judge(c, s)
			}
			if s.Temporal && !repeated {
				d.accumulate(c, d.motion(t, c), t.light[0])
			}
			if err := d.arena.Err(); err != nil {
				return err
			}
			if err := d.smooth(c, s); err != nil {
				return err
			}
		}
	}
	d.lastSigma, d.lastModel = d.givenSigma(s), s.Model
	return nil
}

// active yields the channels that this frame denoises.
func (t *track) active(yield func(*channel) bool) {
	for i := range t.channels {
		if t.channels[i].strength > 0 && !yield(&t.channels[i]) {
			return
		}
	}
}

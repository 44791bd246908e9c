// Package interpolate makes the pictures between two frames, along the flow. docs/framerate.md has the method.
package interpolate

import (
	"cmp"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/flow"
)

// maxFine is the pixels above which a preset solves at half of its resolution. Motion is no finer in a larger frame.
const maxFine = 1280 * 720

// Interpolator follows the frames of one format and size. For each come Load; then, if pictures are wanted between it
// and the one before, Solve and the device's Wait; and then Render for each.
type Interpolator struct {
	device     compute.Device
	arena      *compute.Arena
	tracker    *flow.Tracker
	components []compute.Component // the one that decides the weights comes first
	preset     flow.Preset

	floats    [2][]compute.Plane // of the two frames, by component
	converted [2]bool
	fields    []flow.Field // forward, and backward unless the preset is fast
	level     int          // of the planes below
	scratch   *compute.Arena
	moved     [2]compute.Vectors
	halved    [2]compute.Vectors
	step      compute.Vectors
	weights   [2]compute.Plane
	graphic   [2]compute.Plane // before the last two frames, and with them
	written   [2]bool
}

// New returns an interpolator. Close releases its memory.
func New(device compute.Device, format *compute.Format, size compute.Size) (*Interpolator, error) {
	tracker, err := flow.NewTracker(device, format, size)
	if err != nil {
		return nil, err
	}
	p := &Interpolator{device: device, arena: compute.NewArena(device), scratch: compute.NewArena(device), tracker: tracker, components: format.Components(), level: -1}
	if format.Model == compute.RGB {
		p.components[0], p.components[1] = p.components[1], p.components[0] // green is most like brightness
	}
	return p, nil
}

// Close releases the interpolator's memory.
func (p *Interpolator) Close() {
	p.tracker.Close()
	p.scratch.Release()
	p.arena.Release()
}

// Reset makes the next frame one without a predecessor.
func (p *Interpolator) Reset() {
	p.tracker.Reset()
	p.converted, p.written = [2]bool{}, [2]bool{}
}

// Load takes the next frame.
func (p *Interpolator) Load(frame *compute.Frame, preset flow.Preset) error {
	settings := flow.Defaults()
	if settings.Preset, p.preset = preset, preset; preset != flow.Fast && frame.Area() > maxFine {
		settings.Preset--
	}
	p.floats[0], p.floats[1], p.converted = p.floats[1], p.floats[0], [2]bool{p.converted[1], false}
	if p.written[1] {
		p.graphic[0], p.graphic[1], p.written = p.graphic[1], p.graphic[0], [2]bool{true, false}
	}
	return p.tracker.Load(frame, settings)
}

// Solve issues the work that finds the flow between the last two frames.
func (p *Interpolator) Solve() error {
	if err := p.tracker.Solve(); err != nil {
		return err
	}
	if p.fields = append(p.fields[:0], p.tracker.Field()); p.preset == flow.Fast || p.fields[0].U.Absent() {
		return nil
	}
	backward, err := p.tracker.SolveBackward()
	p.fields = append(p.fields, backward)
	return err
}

// Continues reports whether the last two frames belong to one shot.
func (p *Interpolator) Continues() bool {
	continues := p.tracker.Summarize().Solved
	p.written[0] = p.written[0] && continues
	return continues
}

func (p *Interpolator) reserve(frame *compute.Frame) error {
	for side := range p.floats {
		for _, c := range p.components[len(p.floats[side]):] {
			p.floats[side] = append(p.floats[side], p.arena.Plane(frame.View(c).Size()))
		}
		if p.weights[side].Absent() {
			p.weights[side], p.graphic[side] = p.arena.Codes(frame.Size), p.arena.Codes(frame.Size)
		}
	}
	if field := p.fields[0]; field.Level != p.level {
		p.scratch.Release()
		size := field.U.Size()
		p.level, p.step, p.moved = field.Level, p.scratch.Vectors(size), [2]compute.Vectors{p.scratch.Vectors(size), p.scratch.Vectors(size)}
		if p.level == 0 {
			p.halved = [2]compute.Vectors{p.scratch.Vectors(size.Half()), p.scratch.Vectors(size.Half())}
		}
	}
	return cmp.Or(p.arena.Err(), p.scratch.Err())
}

// scale writes a field times a factor.
func (p *Interpolator) scale(out, in compute.Vectors, factor float32) {
	p.device.Mix(compute.Mix{Out: [3]compute.Plane{out.U, out.V}, In: [3]compute.Plane{in.U, in.V}, Matrix: [3][4]float32{{factor}, {0, factor}}})
}

// move brings a field's vectors to where their content is after that share of its way, by two rounds of V ← F(x − share·V).
func (p *Interpolator) move(out, field compute.Vectors, share float32) {
	from := field
	for range 2 {
		p.scale(p.step, from, -share)
		for i, plane := range out.Planes() {
			p.device.Warp(compute.Warping{Out: plane, In: field.Planes()[i], Flow: p.step})
		}
		from = out
	}
}

// Render issues the work that makes the picture at a time from 0 to 1 between the last two frames, which are given again.
func (p *Interpolator) Render(out, from, to *compute.Frame, time float64) error {
	if err := p.reserve(out); err != nil {
		return err
	}
	for side, frame := range [2]*compute.Frame{from, to} {
		for i := 0; i < len(p.components) && !p.converted[side]; i++ {
			p.device.Mix(compute.Convert(p.floats[side][i], frame.View(p.components[i])))
		}
		p.converted[side] = true
	}
	if !p.written[0] {
		p.device.Mix(compute.Mix{Out: [3]compute.Plane{p.graphic[0]}, In: [3]compute.Plane{p.floats[0][0]}}) // zeros
	}
	p.written = [2]bool{true, true}
	t, fields := float32(time), [2]compute.Vectors{p.moved[0], p.moved[0]}
	if p.move(fields[0], p.fields[0].Vectors, t); len(p.fields) > 1 {
		fields[1] = p.moved[1]
		p.move(fields[1], p.fields[1].Vectors, 1-t)
		for _, plane := range fields[1].Planes() {
			p.device.Mix(compute.Mix{Out: [3]compute.Plane{plane}, In: [3]compute.Plane{plane}, Matrix: [3][4]float32{{-1}}})
		}
	}
	level := p.level
	for i, c := range p.components {
		if level == 0 && c.SubX > 0 { // a field may not be finer than its picture
			fields, level = p.halve(fields), 1
		}
		job := compute.Interpolation{
			Out: out.View(c), From: p.floats[0][i], To: p.floats[1][i], Flow: fields, Graphic: p.graphic, Time: t, Unit: float32(out.Format.Max()) / 255,
			ScaleX: float32(int(1)<<c.SubX) / float32(int(1)<<level), ScaleY: float32(int(1)<<c.SubY) / float32(int(1)<<level),
		}
		for k, weights := range p.weights {
			weights.Step, weights.Stride = 1<<c.SubX, weights.Stride<<c.SubY
			job.Weights[k] = weights.Cut(job.Out.Size())
		}
		if i == 0 {
			p.device.Interpolate(job)
		} else {
			p.device.InterpolateAlike(job)
		}
	}
	return nil
}

func (p *Interpolator) halve(fields [2]compute.Vectors) [2]compute.Vectors {
	for k, field := range fields {
		for i, plane := range field.Planes() {
			p.device.Halve(compute.Halving{Out: p.halved[k].Planes()[i], In: plane, Gain: 0.5})
		}
	}
	return p.halved
}

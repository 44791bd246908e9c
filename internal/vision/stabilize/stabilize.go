// Package stabilize steadies video: it fits the camera's motion to the flow, plans a smooth path for the view within
// a margin, and warps each frame. docs/stabilizing.md has the method.
package stabilize

import (
	"math"
	"slices"
	"time"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/flow"
)

// Mode says what the view does.
type Mode int

// The modes.
const (
	Smooth Mode = iota
	Fixed
)

// Settings may change from one frame to the next.
type Settings struct {
	Mode      Mode
	Crop      float64 // the share of each side that is given up
	Lookahead int
	Preset    flow.Preset
}

// Defaults suit hand-held video.
func Defaults() Settings { return Settings{Crop: 0.1, Lookahead: farSight, Preset: flow.Balanced} }

// Delay returns the frames that are to be pushed before one is rendered, besides itself.
func (s *Settings) Delay() int {
	if s.Mode == Fixed {
		return 0
	}
	return s.Lookahead
}

// step is what is known of a frame that waits.
type step struct {
	motion, mean params // into it, and the running mean of that
	continues    bool   // the shot of the frame before
	fixed        bool
	held         homography // its correction, if fixed
	fields       homography // the motion from its top field to its bottom one
	lag          float64    // of the bottom field, in frames
}

// analyzer is the state for frames with one number of fields.
type analyzer struct {
	*reducer
	frames, fields *meter
	holder         holder
}

// Stabilizer steadies the frames of one format and size.
type Stabilizer struct {
	device compute.Device
	arena  *compute.Arena
	size   compute.Size
	half   [2]float64 // of the frame's sides, as places
	luma   compute.Plane
	source compute.Plane // of a warp

	analyzers [3]*analyzer // by the number of fields
	current   *analyzer
	steps     []step
	mean      params
	lag       [2]float64 // the sums of its regression
	planner   planner
	shown     params
}

// New returns a stabilizer. Close releases its memory.
func New(device compute.Device, format *compute.Format, size compute.Size) (*Stabilizer, error) {
	if err := compute.CheckSize(size); err != nil {
		return nil, err
	}
	s := &Stabilizer{device: device, arena: compute.NewArena(device), size: size}
	if s.source = s.arena.Plane(size); format.Model == compute.RGB {
		s.luma = s.source
	}
	if err := s.arena.Err(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close releases the stabilizer's memory.
func (s *Stabilizer) Close() {
	for _, a := range s.analyzers {
		if a == nil {
			continue
		}
		for _, m := range []*meter{a.frames, a.fields, a.holder.meter} {
			if m != nil && m.tracker != nil {
				m.tracker.Close()
			}
		}
	}
	s.arena.Release()
}

// Reset drops the frames that wait, and begins a new shot.
func (s *Stabilizer) Reset() { s.steps, s.current, s.lag = s.steps[:0], nil, [2]float64{} }

// Correction returns how far the last rendered frame was moved, in pixels, and turned, in degrees clockwise.
func (s *Stabilizer) Correction() (x, y, degrees float64) {
	return -s.shown[shiftX] / s.half[0] * float64(s.size.Width) / 2, -s.shown[shiftY] / s.half[1] * float64(s.size.Height) / 2, -s.shown[turn] * 180 / math.Pi
}

// places returns the map from the numbers of a plane's samples, each of which spans that many pixels, and of which a
// field has every fields-th row.
func (s *Stabilizer) places(across, down float64, field, fields int) homography {
	width, height, rows := float64(s.size.Width), float64(s.size.Height), float64(fields)
	return product(scaling(2*s.half[0]/width, 2*s.half[1]/height), shift(across/2-width/2, down*(float64(field)+0.5)-height/2), scaling(across, down*rows))
}

// inSamples returns a map between places as one between the samples that have them.
func inSamples(w, places homography) (m [3][3]float32) {
	for i, row := range product(places.inverse(), w, places) {
		m[i] = [3]float32{float32(row[0]), float32(row[1]), float32(row[2])}
	}
	return m
}

func (s *Stabilizer) view(settings Settings) view {
	return view{s.half, [2]float64{s.half[0] * (1 - settings.Crop), s.half[1] * (1 - settings.Crop)}}
}

// Push measures a frame that came that long after the last, and waits for the device. It reports whether that is a cut.
// pixelShape is a pixel's width over its height.
func (s *Stabilizer) Push(frame *compute.Frame, pixelShape float64, elapsed time.Duration, settings Settings) (cut bool, err error) {
	width, height := pixelShape*float64(s.size.Width), float64(s.size.Height)
	s.half = [2]float64{width / math.Hypot(width, height), height / math.Hypot(width, height)}
	fields, luma := min(frame.Fields(), frame.Height), frame.Luma(s.device, s.luma)
	a, continued := s.analyzers[fields], s.current != nil
	if a == nil {
		a = &analyzer{reducer: newReducer(s.device, s.arena, luma.Field(0, fields).Size())}
		s.analyzers[fields] = a
	}
	if err := s.arena.Err(); err != nil {
		return false, err
	}
	reduce := func(field int) picture {
		plane, span := a.reduce(luma.Field(field, fields), float32(frame.Format.Max()))
		// A sample's middle lies half a span into its field, whose rows are fields apart.
		return picture{plane, product(s.places(1, 1, field, fields), shift((span-1)/2, (span-1)/2), scaling(span, span))}
	}
	top := reduce(0)
	if err := s.prepare(a, top.Size(), fields, settings); err != nil {
		return false, err
	}
	moved, err := a.frames.measure(top, settings.Preset, len(params{}))
	next := step{motion: moved.motion.params(), continues: moved.solved, fixed: settings.Mode == Fixed, fields: identity}
	if a.holder.has = a.holder.has && next.fixed; next.fixed && err == nil {
		next.held, err = a.holder.next(top, moved, s.view(settings), settings.Preset, elapsed)
	}
	if fields > 1 && err == nil {
		next.fields, next.lag, err = s.measureFields(a.fields, top, reduce, next.motion, settings.Preset)
	}
	for k, m := range next.motion {
		if s.mean[k] += (m - s.mean[k]) / tuningFor(settings.Lookahead).memory; !moved.solved {
			s.mean[k] = 0
		}
	}
	if next.mean = s.mean; err == nil {
		s.steps = append(s.steps, next)
	}
	return continued && !moved.solved, err
}

// prepare gives an analyzer the meters that it needs, and makes it the current one.
func (s *Stabilizer) prepare(a *analyzer, size compute.Size, fields int, settings Settings) (err error) {
	need := func(m **meter, needed bool) {
		if *m == nil && needed && err == nil {
			*m, err = newMeter(s.device, size)
		}
	}
	need(&a.frames, true)
	need(&a.fields, fields > 1)
	if need(&a.holder.meter, settings.Mode == Fixed); settings.Mode == Fixed {
		s.arena.Need(&a.holder.warped, size)
	}
	if err != nil {
		return err
	}
	if a != s.current {
		a.frames.tracker.Reset()
		s.current, a.holder.has = a, false
	}
	return s.arena.Err()
}

// measureFields also tells by the motions how much later the bottom field is: half a frame, minus a half, or 0 for
// a progressive picture that is sent as two fields.
func (s *Stabilizer) measureFields(m *meter, top picture, reduce func(int) picture, frameMotion params, preset flow.Preset) (homography, float64, error) {
	const memory = 0.98
	m.tracker.Reset()
	if _, err := m.measure(top, preset, 0); err != nil {
		return identity, 0, err
	}
	moved, err := m.measure(reduce(1), preset, zoom+1)
	within := moved.motion.params()
	s.lag[0] = memory*s.lag[0] + within[shiftX]*frameMotion[shiftX] + within[shiftY]*frameMotion[shiftY]
	s.lag[1] = memory*s.lag[1] + frameMotion[shiftX]*frameMotion[shiftX] + frameMotion[shiftY]*frameMotion[shiftY]
	return moved.motion, min(max(math.Round(2*s.lag[0]/(s.lag[1]+1e-9)), -1), 1) / 2, err
}

// Render issues the work that steadies the oldest frame that was pushed, which is in.
func (s *Stabilizer) Render(out, in *compute.Frame, settings Settings) {
	v, first := s.view(settings), s.steps[0]
	w := first.held
	if first.fixed {
		s.planner = planner{correction: w, known: 1}
	} else {
		w = s.planner.next(s.steps, v, tuningFor(settings.Lookahead))
	}
	s.steps, s.shown = slices.Delete(s.steps, 0, 1), w.params()
	bottom := product(first.fields, w, s.planner.speed.times(-first.lag).homography())
	corrections, crop := [2]homography{w, product(v.clip(bottom), bottom)}, scaling(1-settings.Crop, 1-settings.Crop)
	for _, c := range in.Format.Components() {
		fields := min(in.Fields(), in.View(c).Height)
		for field := range fields {
			plane := in.View(c).Field(field, fields)
			source, places := s.source.Cut(plane.Size()), s.places(float64(int(1)<<c.SubX), float64(int(1)<<c.SubY), field, fields)
			s.device.Mix(compute.Convert(source, plane))
			s.device.WarpPerspective(compute.PerspectiveWarping{
				Out: out.View(c).Field(field, fields), In: source, Map: inSamples(product(corrections[field], crop), places),
			})
		}
	}
}

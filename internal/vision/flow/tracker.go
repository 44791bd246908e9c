package flow

import (
	"github.com/mgvision/mgvision/internal/compute"
)

// Tracker follows a stream of frames of one format and size. For each frame come Process, then any of
// Export, Fetch, FetchPicture, DrawColors and DrawArrows, then the device's Wait, and then Summarize.
//
// Each field of an interlaced frame is followed apart.
type Tracker struct {
	device compute.Device
	arena  *compute.Arena
	format *compute.Format
	size   compute.Size

	views     [3]*view      // by the number of fields
	current   *view         // holds the last frame, unless nil
	luma      compute.Plane // of RGB
	loaded    loaded
	histogram compute.Addr
	noise     compute.Addr

	field Field         // of the whole frame; absent if it has no predecessor
	zero  compute.Plane // one sample

	thumbnail  Thumbnail // for the Summary
	light      [1]compute.Light
	camera     cameraFitter
	summary    Summary
	summarized bool
	lengths    []float32
	canvas     canvas
}

// loaded is what Solve needs of the frame.
type loaded struct {
	luma      compute.Plane
	plan      Plan
	continues bool
}

// view is the state for frames with one number of fields.
type view struct {
	tracks []track // by field
	mean   Field   // of two fields
}

// track follows one field.
type track struct {
	previous, next   *Pyramid
	solver, backward *Solver
	field            Field
	confidence       compute.Plane // the field's, smoothed
}

// NewTracker returns a tracker for frames of that format and size. Close releases its memory.
func NewTracker(device compute.Device, format *compute.Format, size compute.Size) (*Tracker, error) {
	if err := compute.CheckSize(size); err != nil {
		return nil, err
	}
	arena := compute.NewArena(device)
	t := &Tracker{device: device, arena: arena, format: format, size: size}
	t.histogram, t.noise = arena.Bytes(compute.NoiseHistogramBytes), arena.Bytes(compute.NoiseBytes)
	t.zero = arena.Plane(compute.Size{Width: 1, Height: 1})
	if format.Model == compute.RGB {
		t.luma = arena.Plane(size)
	}
	if err := arena.Err(); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Close releases the tracker's memory.
func (t *Tracker) Close() { t.arena.Release() }

// Reset makes the next frame one without a predecessor.
func (t *Tracker) Reset() { t.current = nil }

// Process issues the work that finds the flow from the last frame to this one.
func (t *Tracker) Process(frame *compute.Frame, s Settings) error {
	if err := t.Load(frame, s); err != nil {
		return err
	}
	return t.Solve()
}

// Load is the first half of Process, which is enough for FetchPicture. Solve or Skip follows.
func (t *Tracker) Load(frame *compute.Frame, s Settings) error {
	fields := min(frame.Fields(), frame.Height)
	luma := frame.Luma(t.device, t.luma)
	v, plan := t.viewFor(luma, fields), s.Plan(luma.Field(0, fields).Size())
	t.loaded = loaded{luma.Field(0, fields), plan, v == t.current}
	t.current, t.field, t.summarized = nil, Field{}, false // until the pyramids are whole
	v.swap()
	for i := range v.tracks {
		if err := v.tracks[i].next.Build(luma.Field(i, fields), float32(t.format.Max()), plan.Finest); err != nil {
			return err
		}
	}
	t.current = v
	return nil
}

// Skip leaves the frame without flow, so that the next one's starts from the frame before it. It
// reports false, and does nothing, if there is no such frame.
func (t *Tracker) Skip() bool {
	if t.loaded.continues {
		t.summary, t.summarized = Summary{}, true
		t.Rewind()
	}
	return t.loaded.continues
}

// Rewind has the next frame's flow start from the same frame as this one's.
func (t *Tracker) Rewind() { t.current.swap() }

func (v *view) swap() {
	for i := range v.tracks {
		k := &v.tracks[i]
		k.previous, k.next = k.next, k.previous
	}
}

// Field returns the flow as it was solved; it is absent without a predecessor.
func (t *Tracker) Field() Field { return t.field }

// SolveBackward issues the work that finds the flow from this frame to the last. It follows a Solve that gave a Field,
// and heeds the top field alone.
func (t *Tracker) SolveBackward() (Field, error) {
	v := &t.current.tracks[0]
	if v.backward == nil {
		v.backward = NewSolver(t.device, t.arena, t.loaded.luma.Size())
	}
	return v.backward.Solve(v.next, v.previous, t.noise, t.loaded.plan)
}

// Solve is the second half of Process.
func (t *Tracker) Solve() error {
	v, luma := t.current, t.loaded.luma
	if !t.loaded.continues {
		for _, k := range v.tracks {
			if k.solver.Reset(); k.backward != nil {
				k.backward.Reset()
			}
			k.solver.usualMismatch = 0
		}
		return nil
	}

	t.device.EstimateNoise(compute.NoiseEstimation{
		In: luma, Spacing: compute.BlockSpacing(luma.Size(), 256), Histogram: t.histogram, Out: t.noise,
	})
	for i := range v.tracks {
		if err := t.solveTrack(&v.tracks[i]); err != nil {
			return err
		}
	}
	if t.field = v.tracks[0].field; len(v.tracks) > 1 {
		t.averageFields(v)
	}
	t.device.Download(compute.AsBytes(t.light[:]), t.field.Light)
	return t.Fetch(&t.thumbnail, summaryCells)
}

func (t *Tracker) solveTrack(k *track) (err error) {
	if k.field, err = k.solver.Solve(k.previous, k.next, t.noise, t.loaded.plan); err != nil {
		return err
	}
	sharp := k.field.Confidence
	if k.field.Confidence = t.atLeast(&k.confidence, sharp.Size().Half()); t.arena.Err() == nil {
		t.device.Halve(compute.Halving{Out: k.field.Confidence, In: sharp, Outer: 0.2, Gain: 1})
	}
	return t.arena.Err()
}

// atLeast returns a view of that size, for which the plane grows if it must.
func (t *Tracker) atLeast(plane *compute.Plane, size compute.Size) compute.Plane {
	if plane.Width < size.Width || plane.Height < size.Height {
		*plane = t.arena.Plane(size)
	}
	return plane.Cut(size)
}

// averageFields makes the frame's flow the mean of its fields'. A bottom field that starts a new scene counts as still.
func (t *Tracker) averageFields(v *view) {
	top, bottom := v.tracks[0].field, v.tracks[1].field
	scale := float32(int(1)<<top.Level) / float32(int(1)<<bottom.Level) // 1, unless the frame has but a few rows
	average := func(room *compute.Plane, a, b compute.Plane, gain float32) compute.Plane {
		mean := t.atLeast(room, a.Size())
		if t.arena.Err() == nil {
			t.device.Resample(compute.Resampling{
				Out: [2]compute.Plane{mean}, In: [2]compute.Plane{b}, ScaleX: scale, ScaleY: scale, Gain: [2]float32{gain},
				Factor: bottom.Light.Add(compute.ContinuityOffset),
			})
			t.device.Mix(compute.Mix{Out: [3]compute.Plane{mean}, In: [3]compute.Plane{a, mean}, Matrix: [3][4]float32{{0.5, 0.5}}})
		}
		return mean
	}
	t.field.U, t.field.V = average(&v.mean.U, top.U, bottom.U, 1/scale), average(&v.mean.V, top.V, bottom.V, 1/scale)
	t.field.Confidence = average(&v.mean.Confidence, top.Confidence, bottom.Confidence, 1)
}

func (t *Tracker) viewFor(luma compute.Plane, fields int) *view {
	if t.views[fields] == nil {
		v := new(view)
		for i := range fields {
			size := luma.Field(i, fields).Size()
			v.tracks = append(v.tracks, track{
				previous: NewPyramid(t.device, t.arena, size), next: NewPyramid(t.device, t.arena, size), solver: NewSolver(t.device, t.arena, size),
			})
		}
		t.views[fields] = v
	}
	return t.views[fields]
}

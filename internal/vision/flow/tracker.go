package flow

import (
	"github.com/mgvision/mgvision/internal/compute"
)

// Tracker follows a stream of frames of one format and size. For each frame come Process, then any of
// Export, Fetch, FetchPicture, DrawColors and DrawArrows, then the device's Wait, and then Summarize.
//
// Of an interlaced frame it follows the top field alone.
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

	field      Field         // absent if the frame has no predecessor
	confidence compute.Plane // the field's, smoothed
	zero       compute.Plane // one sample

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
	fields           int
	previous, next   *Pyramid
	solver, backward *Solver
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
	luma := frame.Luma(t.device, t.luma).Field(0, fields)
	v, plan := t.viewFor(fields, luma.Size()), s.Plan(luma.Size())
	t.loaded = loaded{luma, plan, v == t.current}
	t.current, t.field, t.summarized = nil, Field{}, false // until the pyramid is whole
	v.previous, v.next = v.next, v.previous
	if err := v.next.Build(luma, float32(t.format.Max()), plan.Finest); err != nil {
		return err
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
func (t *Tracker) Rewind() { t.current.previous, t.current.next = t.current.next, t.current.previous }

// Field returns the flow as it was solved; it is absent without a predecessor.
func (t *Tracker) Field() Field { return t.field }

// SolveBackward issues the work that finds the flow from this frame to the last. It follows a Solve that gave a Field.
func (t *Tracker) SolveBackward() (Field, error) {
	v := t.current
	if v.backward == nil {
		v.backward = NewSolver(t.device, t.arena, t.loaded.luma.Size())
	}
	return v.backward.Solve(v.next, v.previous, t.noise, t.loaded.plan)
}

// Solve is the second half of Process.
func (t *Tracker) Solve() error {
	v, luma, plan := t.current, t.loaded.luma, t.loaded.plan
	if !t.loaded.continues {
		if v.solver.Reset(); v.backward != nil {
			v.backward.Reset()
		}
		v.solver.usualMismatch = 0
		return nil
	}

	t.device.EstimateNoise(compute.NoiseEstimation{
		In: luma, Spacing: compute.BlockSpacing(luma.Size(), 256), Histogram: t.histogram, Out: t.noise,
	})
	field, err := v.solver.Solve(v.previous, v.next, t.noise, plan)
	if err != nil {
		return err
	}
	if half := field.U.Size().Half(); t.confidence.Width < half.Width || t.confidence.Height < half.Height {
		t.confidence = t.arena.Plane(half)
	}
	if err := t.arena.Err(); err != nil {
		return err
	}
	t.field = field
	t.field.Confidence = t.confidence.Cut(field.U.Size().Half())
	t.device.Halve(compute.Halving{Out: t.field.Confidence, In: field.Confidence, Outer: 0.2, Gain: 1})

	t.device.Download(compute.AsBytes(t.light[:]), field.Light)
	return t.Fetch(&t.thumbnail, summaryCells)
}

func (t *Tracker) viewFor(fields int, size compute.Size) *view {
	if t.views[fields] == nil {
		t.views[fields] = &view{
			fields, NewPyramid(t.device, t.arena, size), NewPyramid(t.device, t.arena, size), NewSolver(t.device, t.arena, size), nil,
		}
	}
	return t.views[fields]
}

// Grid returns the vectors across and down in a frame that has one for each gridSize pixels.
func Grid(frame compute.Size, gridSize int) compute.Size {
	return compute.Size{Width: compute.CeilDiv(frame.Width, gridSize), Height: compute.CeilDiv(frame.Height, gridSize)}
}

// Export issues the work that writes the flow, in pixels of the frame, and its confidence from 0 to 255.
// Both have the size that Grid gives, and both are zero after a cut or without a predecessor.
func (t *Tracker) Export(vectors compute.Vectors, confidence compute.Plane, gridSize int) {
	t.resample(vectors, confidence, float32(gridSize), float32(gridSize))
}

// resample is Export for vectors that lie that many pixels apart. The confidence may be absent.
func (t *Tracker) resample(vectors compute.Vectors, confidence compute.Plane, across, down float32) {
	flow := compute.Resampling{Out: vectors.Planes(), In: [2]compute.Plane{t.zero, t.zero}}
	trust := compute.Resampling{Out: [2]compute.Plane{confidence}, In: [2]compute.Plane{t.zero}, Gain: [2]float32{1}}
	if !t.field.U.Absent() {
		width, height := t.pitch()
		flow.In, flow.Gain, flow.ScaleX, flow.ScaleY = t.field.Planes(), [2]float32{width, height}, across/width, down/height
		trust.In[0], trust.ScaleX, trust.ScaleY = t.field.Confidence, flow.ScaleX/2, flow.ScaleY/2
		flow.Factor = t.field.Light.Add(compute.ContinuityOffset)
		trust.Factor = flow.Factor
	}
	t.device.Resample(flow)
	if !confidence.Absent() {
		t.device.Resample(trust)
	}
}

// pitch returns the pixels of the frame from one sample of the field to the next, across and down.
func (t *Tracker) pitch() (width, height float32) {
	return float32(int(1) << t.field.Level), float32(t.current.fields << t.field.Level)
}

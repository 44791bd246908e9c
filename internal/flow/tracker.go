package flow

import (
	"cmp"
	"math"
	"slices"

	"github.com/mgvision/mgvision/internal/compute"
)

// Tracker follows a stream of frames of one format and size. For each frame come Push, then any of
// Export, DrawColours and DrawArrows, then the device's Wait, and then Conclude.
//
// Of an interlaced frame it follows the top field alone.
type Tracker struct {
	device compute.Device
	arena  *compute.Arena
	format *compute.Format
	size   compute.Size

	views   [3]*view      // by the number of fields
	current *view         // holds the last frame, unless nil
	luma    compute.Plane // of RGB
	tally   compute.Addr
	noise   compute.Addr

	field      Field         // absent if the frame has no predecessor
	confidence compute.Plane // the field's, smoothed
	zero       compute.Plane // one sample

	thumbnail struct {
		planes compute.Vectors // interleaved
		trust  compute.Plane
		flow   [thumbnailSide * thumbnailSide][2]float32
		weight [thumbnailSide * thumbnailSide]float32
		sorted []weighted
	}
	light  [1]compute.Light
	canvas canvas
}

// view is the state for frames with one number of fields.
type view struct {
	fields         int
	previous, next *Pyramid
	solver         *Solver
}

// thumbnailSide is the vectors across and down that come back to the host, for the frame's Summary.
const thumbnailSide = 24

// NewTracker returns a tracker for frames of that format and size. Close releases its memory.
func NewTracker(device compute.Device, format *compute.Format, size compute.Size) (*Tracker, error) {
	if err := compute.CheckSize(size); err != nil {
		return nil, err
	}
	arena := compute.NewArena(device)
	t := &Tracker{device: device, arena: arena, format: format, size: size}
	t.tally, t.noise = arena.Bytes(compute.NoiseTallyBytes), arena.Bytes(compute.NoiseBytes)
	t.zero = arena.Plane(compute.Size{Width: 1, Height: 1})
	square := compute.Size{Width: thumbnailSide, Height: thumbnailSide}
	t.thumbnail.planes = compute.Interleaved(arena.Bytes(8*square.Area()), 8*thumbnailSide, square)
	t.thumbnail.trust = arena.Packed(square)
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

// Forget makes the next frame one without a predecessor.
func (t *Tracker) Forget() { t.current = nil }

// Push issues the work that finds the flow from the last frame to this one.
func (t *Tracker) Push(frame *compute.Frame, s Settings) error {
	fields := min(frame.Fields(), frame.Height)
	luma := frame.Luma(t.device, t.luma).Field(0, fields)
	v, plan := t.viewFor(fields, luma.Size()), s.Plan(luma.Size())
	continues := v == t.current
	t.current, t.field = nil, Field{} // until the pyramid is whole
	v.previous, v.next = v.next, v.previous
	if err := v.next.Build(luma, float32(t.format.Max()), plan.Finest); err != nil {
		return err
	}
	if t.current = v; !continues {
		v.solver.Forget()
		return nil
	}

	t.device.SurveyNoise(compute.NoiseSurvey{
		In: luma, Spacing: compute.SurveySpacing(luma.Size(), 256), Tally: t.tally, Out: t.noise, Sigma: -1,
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

	t.resample(t.thumbnail.planes, t.thumbnail.trust, float32(t.size.Width)/thumbnailSide, float32(t.size.Height)/thumbnailSide)
	t.device.Download(compute.AsBytes(t.thumbnail.flow[:]), t.thumbnail.planes.U.Addr)
	t.device.Download(compute.AsBytes(t.thumbnail.weight[:]), t.thumbnail.trust.Addr)
	t.device.Download(compute.AsBytes(t.light[:]), field.Light)
	return nil
}

func (t *Tracker) viewFor(fields int, size compute.Size) *view {
	if t.views[fields] == nil {
		t.views[fields] = &view{
			fields, NewPyramid(t.device, t.arena, size), NewPyramid(t.device, t.arena, size), NewSolver(t.device, t.arena, size),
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

// Summary is what the host learns about a frame's flow. Lengths are in pixels.
type Summary struct {
	GlobalX, GlobalY float64 // the camera's motion: the median vector, weighted by confidence
	Reach            float64 // the length that all but a fiftieth of the vectors stay within
	Cut              bool
	Mismatch         float64 // the share of the texture that the flow does not explain
}

// Conclude returns the frame's summary, once the device has finished.
func (t *Tracker) Conclude() Summary {
	if t.field.U.Absent() {
		return Summary{}
	}
	s := Summary{Cut: t.light[0].Continuity == 0, Mismatch: float64(t.light[0].Mismatch)}
	if s.Cut {
		t.current.solver.Forget()
		return s
	}
	s.GlobalX = t.quantile(0.5, func(w [2]float32) float32 { return w[0] })
	s.GlobalY = t.quantile(0.5, func(w [2]float32) float32 { return w[1] })
	s.Reach = math.Sqrt(t.quantile(0.98, func(w [2]float32) float32 { return w[0]*w[0] + w[1]*w[1] }))
	return s
}

type weighted struct{ value, weight float32 }

// quantile returns a weighted quantile of a measure of the thumbnail's vectors. Confidence counts only
// up to a point, or a textured object would outvote a plain background.
func (t *Tracker) quantile(share float32, measure func([2]float32) float32) float64 {
	sorted, total := t.thumbnail.sorted[:0], float32(0)
	for i, w := range t.thumbnail.flow {
		weight := 1 + min(t.thumbnail.weight[i], 32)
		sorted, total = append(sorted, weighted{measure(w), weight}), total+weight
	}
	t.thumbnail.sorted = sorted
	slices.SortFunc(sorted, func(a, b weighted) int { return cmp.Compare(a.value, b.value) })
	left := share * total
	for _, sample := range sorted[:len(sorted)-1] {
		if left -= sample.weight; left <= 0 {
			return float64(sample.value)
		}
	}
	return float64(sorted[len(sorted)-1].value)
}

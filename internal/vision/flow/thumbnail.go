package flow

import (
	"cmp"
	"math"
	"slices"

	"github.com/mgvision/mgvision/internal/compute"
)

// Thumbnail is a frame's flow on a coarse grid of cells that covers the frame exactly, in the host's memory.
type Thumbnail struct {
	compute.Size
	Frame      compute.Size
	Vectors    [][2]float32 // in pixels
	Confidence []float32    // 0 to 255
	Pitch      float64      // pixels across from one solved vector to the next; 0 if the frame has no flow

	vectors    compute.Vectors
	confidence compute.Plane
	sorted     []weighted
}

// Fetch issues the work that fills a thumbnail with that many cells along the frame's longer side. It
// is ready when the device's Wait returns. A thumbnail serves one tracker and one number of cells.
func (t *Tracker) Fetch(out *Thumbnail, cells int) error {
	if out.Vectors == nil {
		const minCell = 4
		size := Grid(t.size, max(compute.CeilDiv(max(t.size.Width, t.size.Height), cells), minCell))
		*out = Thumbnail{
			Size: size, Frame: t.size, Vectors: make([][2]float32, size.Area()), Confidence: make([]float32, size.Area()),
			vectors: compute.Interleaved(t.arena.Bytes(8*size.Area()), 8*size.Width, size), confidence: t.arena.Packed(size),
		}
	}
	if out.Pitch = 0; t.arena.Err() != nil || t.field.U.Absent() {
		return t.arena.Err()
	}
	out.Pitch = float64(int(1) << t.field.Level)
	t.resample(out.vectors, out.confidence, float32(t.size.Width)/float32(out.Width), float32(t.size.Height)/float32(out.Height))
	t.device.Download(compute.AsBytes(out.Vectors), out.vectors.U.Addr)
	t.device.Download(compute.AsBytes(out.Confidence), out.confidence.Addr)
	return nil
}

// Summary is what the host learns about a frame's flow. Lengths are in pixels.
type Summary struct {
	GlobalX, GlobalY float64 // the camera's motion: the median vector, weighted by confidence
	MaxMotion        float64 // the length that all but the very longest vectors stay within
	Cut              bool
	Mismatch         float64 // the share of the texture that the flow does not explain
}

// summaryCells is enough for a Summary.
const summaryCells = 32

// Summarize returns the frame's summary, once the device has finished.
func (t *Tracker) Summarize() Summary {
	if t.field.U.Absent() {
		return Summary{}
	}
	s := Summary{Cut: t.light[0].Continuity == 0, Mismatch: float64(t.light[0].Mismatch)}
	if s.Cut {
		t.current.solver.Reset()
		return s
	}
	s.GlobalX = t.thumbnail.quantile(0.5, func(w [2]float32) float32 { return w[0] })
	s.GlobalY = t.thumbnail.quantile(0.5, func(w [2]float32) float32 { return w[1] })
	s.MaxMotion = math.Sqrt(t.thumbnail.quantile(0.995, func(w [2]float32) float32 { return w[0]*w[0] + w[1]*w[1] }))
	return s
}

type weighted struct{ value, weight float32 }

// quantile returns a weighted quantile of a measure of the vectors. Confidence counts only up to a
// point, or a textured object would outvote a plainer background.
func (t *Thumbnail) quantile(share float32, measure func([2]float32) float32) float64 {
	sorted, total := t.sorted[:0], float32(0)
	for i, w := range t.Vectors {
		weight := 1 + min(t.Confidence[i], 32)
		sorted, total = append(sorted, weighted{measure(w), weight}), total+weight
	}
	t.sorted = sorted
	slices.SortFunc(sorted, func(a, b weighted) int { return cmp.Compare(a.value, b.value) })
	left := share * total
	for _, sample := range sorted[:len(sorted)-1] {
		if left -= sample.weight; left <= 0 {
			return float64(sample.value)
		}
	}
	return float64(sorted[len(sorted)-1].value)
}

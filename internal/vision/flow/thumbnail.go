package flow

import "github.com/mgvision/mgvision/internal/compute"

// Thumbnail is a frame's flow on a coarse grid of cells that covers the frame exactly, in the host's memory.
type Thumbnail struct {
	compute.Size
	Frame      compute.Size
	Vectors    [][2]float32 // in pixels
	Confidence []float32    // 0 to 255
	Pitch      float64      // pixels across from one solved vector to the next; 0 if the frame has no flow

	vectors    compute.Vectors
	confidence compute.Plane
}

// Fetch issues the work that fills a thumbnail with that many cells along the frame's longer side. It
// is ready when the device's Wait returns. A thumbnail serves one tracker and one number of cells.
func (t *Tracker) Fetch(out *Thumbnail, cells int) error {
	if out.Vectors == nil {
		size := t.cells(cells)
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

// Picture is a frame's brightness from 0 to 255, at twice the resolution of a Thumbnail, in the host's memory.
type Picture struct {
	compute.Size
	Values []float32

	plane compute.Plane
}

// FetchPicture is Fetch for the frame's brightness, which even a frame without flow has.
func (t *Tracker) FetchPicture(out *Picture, cells int) error {
	if out.Values == nil {
		size := t.cells(cells)
		size = compute.Size{Width: 2 * size.Width, Height: 2 * size.Height}
		*out = Picture{Size: size, Values: make([]float32, size.Area()), plane: t.arena.Packed(size)}
	}
	if err := t.arena.Err(); err != nil {
		return err
	}
	pyramid := t.current.tracks[0].next
	level := pyramid.finest
	for level+1 < len(pyramid.levels) && pyramid.levels[level+1].Width >= out.Width && pyramid.levels[level+1].Height >= out.Height {
		level++
	}
	scale := 1 / float32(int(1)<<level)
	t.device.Resample(compute.Resampling{
		Out: [2]compute.Plane{out.plane}, In: [2]compute.Plane{pyramid.levels[level]}, Gain: [2]float32{1},
		ScaleX: scale * float32(pyramid.size.Width) / float32(out.Width), ScaleY: scale * float32(pyramid.size.Height) / float32(out.Height),
	})
	t.device.Download(compute.AsBytes(out.Values), out.plane.Addr)
	return nil
}

// cells returns the grid that has at most that many cells along the frame's longer side.
func (t *Tracker) cells(limit int) compute.Size {
	const minCell = 4
	return Grid(t.size, max(compute.CeilDiv(max(t.size.Width, t.size.Height), limit), minCell))
}

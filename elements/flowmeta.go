package elements

import (
	"errors"
	"fmt"
	"image"
	"runtime"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/elements/internal/flowresult"
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

// ErrNoMeta is the error of reading a result from a buffer that does not carry it.
var ErrNoMeta = errors.New("the buffer has no such meta")

// Flow is the motion that mgflow measured from the previous frame to this one. A vector sits at a
// position in the previous frame and points to that content in this one, in pixels of the full frame,
// with x to the right and y down.
type Flow struct {
	Width, Height    int       // vectors across and down
	GridSize         int       // pixels from one vector to the next
	Vectors          []float32 // u, v pairs, row after row with no padding
	Confidence       []uint8   // 0 to 255 for each vector
	GlobalX, GlobalY float64   // the camera's motion, which Vectors includes
	SceneCut         bool

	GlobalRotation float64 // degrees clockwise
	GlobalZoom     float64 // a factor
	// ReferenceTimestamp is that of the frame that the vectors start from, or gst.ClockTimeNone.
	ReferenceTimestamp gst.ClockTime
	Objects            []Object // with zones, lines or output=objects
}

// Object is something that moves, or has paused.
type Object struct {
	ID        int // from when it enters until it leaves
	Box       image.Rectangle
	Speed     float64 // frame widths a second
	Direction float64 // degrees clockwise from up
}

// At returns the vector in column x and row y of the grid, or zeros outside it.
func (f *Flow) At(x, y int) (u, v float32) {
	if x < 0 || y < 0 || x >= f.Width || y >= f.Height {
		return 0, 0
	}
	i := 2 * (y*f.Width + x)
	return f.Vectors[i], f.Vectors[i+1]
}

// ReadFlow returns a copy of a buffer's MgFlowMeta, or ErrNoMeta. It downloads vectors that are on a GPU.
func ReadFlow(buffer *gst.Buffer) (*Flow, error) {
	if buffer == nil {
		return nil, ErrNoMeta
	}
	defer runtime.KeepAlive(buffer)
	fields, found := flowresult.Meta.Find(gstbridge.BufferOf(buffer))
	if !found {
		return nil, ErrNoMeta
	}
	f := &Flow{
		Width: fields.Int("width"), Height: fields.Int("height"), GridSize: fields.Int("grid-size"),
		GlobalX: fields.Double("global-x"), GlobalY: fields.Double("global-y"), SceneCut: fields.Bool("scene-cut"),
		GlobalRotation: fields.Double("global-rotation"), GlobalZoom: fields.Double("global-zoom"),
		ReferenceTimestamp: gst.ClockTime(fields.Uint64("reference-timestamp")),
	}
	for _, o := range fields.Within("objects") {
		f.Objects = append(f.Objects, Object{ID: o.Int("id"), Box: boxOf(o), Speed: o.Double("speed"), Direction: o.Double("direction")})
	}
	err := compute.CheckSize(compute.Size{Width: f.Width, Height: f.Height})
	if err == nil {
		f.Vectors, err = readRows[float32](fields, "vectors", fields.Int("stride"), 2*f.Width, f.Height)
	}
	if err == nil {
		f.Confidence, err = readRows[uint8](fields, "confidence", fields.Int("confidence-stride"), f.Width, f.Height)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flowresult.Meta.Name, err)
	}
	return f, nil
}

// readRows returns the values in a field's buffer without the padding of its rows.
func readRows[T any](fields gstbridge.Structure, name string, stride, width, height int) (values []T, err error) {
	err = fields.ReadBytes(name, func(rows []byte) error {
		bytes := width * len(compute.AsBytes(make([]T, 1)))
		if stride < bytes || len(rows) < (height-1)*stride+bytes {
			return fmt.Errorf("the %d bytes of %q are not %d rows of %d with a stride of %d", len(rows), name, height, bytes, stride)
		}
		values = make([]T, width*height)
		for y := range height {
			copy(compute.AsBytes(values[y*width:][:width]), rows[y*stride:])
		}
		return nil
	})
	return values, err
}

package gsttest

import (
	"cmp"
	"fmt"
	"time"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/grid"
	"github.com/mgvision/mgvision/internal/compute/oracle"
)

// Layout is how a frame lies in the buffer that is pushed.
type Layout int

// The layouts.
const (
	Default  Layout = iota // GStreamer's own, with no video meta
	Padded                 // longer rows, and a gap before each plane
	Separate               // padded, with a memory for each plane
	Short                  // the default, cut in half
	Bare                   // a pool's memory, without its video meta
)

// Frame is a picture in Go's memory, on its way into or out of a harness.
type Frame struct {
	Format *compute.Format
	compute.Size
	Data []byte // the memory planes one after another, with no padding

	Caps string // more fields, such as "interlace-mode=mixed"
	// CUDACaps makes the caps of a frame that goes in say CUDA memory, wherever it lies.
	CUDACaps bool
	Pool     Pool // if set, gives the buffer that goes in
	Time     time.Duration
	// Rate, such as "0/1", takes the place of 25/1 in the caps, and leaves the buffer without a duration.
	Rate   string
	Flags  Flags
	Layout Layout
	// Padding is the bytes that a padded layout adds to each row and before each plane; 0 is a usual amount.
	Padding int
	// Ancillary adds a timecode, a caption and an AFD meta to a frame that goes in.
	Ancillary bool
	Regions   []Region

	// Of a frame that came out:
	Metas  map[string]Fields // by the name of each one's API; only custom metas have fields
	Shared bool              // it has the memory of the frame that went in
}

// Region is a region-of-interest meta.
type Region struct {
	Type                string
	X, Y, Width, Height int
}

// Fields are a structure's, as int, uint64, float64, bool, string, []byte or Fields. A buffer that
// cannot be mapped is nil.
type Fields map[string]any

// Paint returns a frame whose color components hold what paint gives for their number and size.
func Paint(format string, size compute.Size, paint func(component int, size compute.Size) grid.Grid) Frame {
	f := Frame{Format: compute.FormatNamed(format), Size: size, Time: Next}
	memory, view := f.view()
	for i := range f.Format.Colors {
		_ = grid.Write(memory, view.Color(i), paint(i, view.Color(i).Size())) // the oracle never fails
	}
	_, bytes := compute.LayOut(f.Format, size, 0, 1)
	f.Data = make([]byte, bytes)
	memory.Download(f.Data, view.Addrs[0])
	return f
}

// Picture returns a frame of any format that shows a gray picture given from 0 to 255.
func Picture(format string, picture grid.Grid) Frame {
	f := compute.FormatNamed(format)
	return Paint(format, picture.Size, func(component int, size compute.Size) grid.Grid {
		return grid.Tabulate(size, func(x, y int) float64 {
			if component > 0 && f.Model == compute.YUV {
				return float64(f.Max()+1) / 2
			}
			return picture.At(x, y) * float64(f.Max()) / 255
		})
	})
}

// Color returns the codes of one color component.
func (f Frame) Color(component int) grid.Grid {
	memory, view := f.view()
	codes, _ := grid.Read(memory, view.Color(component)) // the oracle never fails
	return codes
}

func (f Frame) view() (compute.Memory, compute.Frame) {
	memory := &oracle.Device{}
	_, bytes := compute.LayOut(f.Format, f.Size, 0, 1)
	base, _ := memory.Alloc(bytes) // the oracle never fails
	memory.Upload(base, f.Data)
	view, _ := compute.LayOut(f.Format, f.Size, base, 1)
	return memory, view
}

func (f Frame) caps() string {
	caps := "video/x-raw"
	if f.CUDACaps {
		caps += "(memory:CUDAMemory)"
	}
	caps += fmt.Sprintf(",format=%s,width=%d,height=%d,framerate=%s", f.Format.Name, f.Width, f.Height, cmp.Or(f.Rate, "25/1"))
	if f.Caps != "" {
		caps += "," + f.Caps
	}
	return caps
}

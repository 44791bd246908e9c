package compute

import "fmt"

// The largest frames that are accepted.
const (
	MaxSide   = 16384
	MaxPixels = 1 << 26
)

// CheckSize returns an error that names the limit if a frame of that size is not accepted.
func CheckSize(s Size) error {
	switch {
	case s.Width < 1 || s.Height < 1:
		return fmt.Errorf("a frame of %dx%d has no pixels", s.Width, s.Height)
	case s.Width > MaxSide || s.Height > MaxSide:
		return fmt.Errorf("a frame of %dx%d is past the limit of %d a side; scale it down", s.Width, s.Height, MaxSide)
	case s.Area() > MaxPixels:
		return fmt.Errorf("a frame of %dx%d is past the limit of %d pixels; scale it down", s.Width, s.Height, MaxPixels)
	}
	return nil
}

// Frame is a view of a whole picture in one device's memory.
type Frame struct {
	Format *Format
	Size
	Addrs      [4]Addr // of each memory plane
	Strides    [4]int
	Interlaced bool // even and odd rows are two fields
}

// Fields returns the number of pictures woven into the frame.
func (f *Frame) Fields() int {
	if f.Interlaced {
		return 2
	}
	return 1
}

// Color returns the view of one color component.
func (f *Frame) Color(index int) Plane { return f.View(f.Format.Colors[index]) }

// View returns that of any of the format's components.
func (f *Frame) View(c Component) Plane {
	plane := Plane{
		Addr: f.Addrs[c.Plane], Stride: f.Strides[c.Plane],
		Encoding: f.Format.Encoding, Step: c.Step, Shift: f.Format.Shift, Max: f.Format.Max(),
	}.Cut(c.size(f.Size))
	if plane.Encoding == Packed10 {
		plane.Shift = c.Offset
	} else {
		plane.Addr = plane.Addr.Add(c.Offset)
	}
	return plane
}

// Colors returns the views of all color components; gray leaves the last two absent.
func (f *Frame) Colors() (planes [3]Plane) {
	for i := range f.Format.Colors {
		planes[i] = f.Color(i)
	}
	return planes
}

// Bytes returns the view of one memory plane as plain bytes.
func (f *Frame) Bytes(plane int) Plane {
	return Plane{Addr: f.Addrs[plane], Stride: f.Strides[plane], Encoding: Uint8, Step: 1, Max: 255}.
		Cut(f.Format.PlaneBytes(plane, f.Size))
}

// HasOtherBits reports whether a memory plane holds more than color samples: alpha, padding, or
// the unused part of a row's last group of pixels.
func (f *Frame) HasOtherBits(plane int) bool {
	format := f.Format
	for _, c := range format.Alpha {
		if c.Plane == plane {
			return true
		}
	}
	packed422 := format.Model == YUV && format.Planes() == 1
	return format.Encoding == Packed10 || packed422 && f.Width%2 == 1
}

// LayOut places a frame's memory planes one after the other from base, with strides rounded up to
// a multiple of align. It returns the frame and the bytes that it takes.
func LayOut(format *Format, size Size, base Addr, align int) (Frame, int) {
	frame, total := Frame{Format: format, Size: size}, 0
	for plane := range format.Planes() {
		bytes := format.PlaneBytes(plane, size)
		frame.Addrs[plane], frame.Strides[plane] = base.Add(total), RoundUp(bytes.Width, align)
		total += frame.Strides[plane] * bytes.Height
	}
	return frame, total
}

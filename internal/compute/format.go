package compute

import "slices"

// Model is what a format's color components mean.
type Model int

// The color models.
const (
	Gray Model = iota
	YUV
	RGB
)

// Component says where the samples of one component lie in a frame.
type Component struct {
	Plane      int // which of the frame's memory planes holds them
	Offset     int // bytes before a row's first sample; for Packed10, samples
	Step       int // as in Plane
	SubX, SubY int // log2 of the subsampling
}

// Format describes a pixel format under its GStreamer name.
type Format struct {
	Name     string
	Model    Model
	Encoding Encoding
	Bits     int         // significant bits a sample
	Shift    int         // unused low bits
	Colors   []Component // Y, U, V or R, G, B or gray alone
	Alpha    []Component // alpha or padding, where the format has it
}

// Formats lists every pixel format that the elements accept.
var Formats = []*Format{
	{"I420", YUV, Uint8, 8, 0, planar(1, 1, 1), nil},
	{"YV12", YUV, Uint8, 8, 0, []Component{{0, 0, 1, 0, 0}, {2, 0, 1, 1, 1}, {1, 0, 1, 1, 1}}, nil},
	{"NV12", YUV, Uint8, 8, 0, semiPlanar(1, 0, 1), nil},
	{"NV21", YUV, Uint8, 8, 0, semiPlanar(1, 1, 0), nil},
	{"Y42B", YUV, Uint8, 8, 0, planar(1, 1, 0), nil},
	{"Y444", YUV, Uint8, 8, 0, planar(1, 0, 0), nil},
	{"YUY2", YUV, Uint8, 8, 0, packed422(0, 1, 3), nil},
	{"UYVY", YUV, Uint8, 8, 0, packed422(1, 0, 2), nil},
	{"v210", YUV, Packed10, 10, 0, packed422(1, 0, 2), nil},
	{"P010_10LE", YUV, Uint16LE, 10, 6, semiPlanar(2, 0, 2), nil},
	{"I420_10LE", YUV, Uint16LE, 10, 0, planar(2, 1, 1), nil},
	{"I422_10LE", YUV, Uint16LE, 10, 0, planar(2, 1, 0), nil},
	{"Y444_10LE", YUV, Uint16LE, 10, 0, planar(2, 0, 0), nil},
	{"A444_10LE", YUV, Uint16LE, 10, 0, planar(2, 0, 0), []Component{{Plane: 3, Step: 2}}},
	{"I420_12LE", YUV, Uint16LE, 12, 0, planar(2, 1, 1), nil},
	{"I422_12LE", YUV, Uint16LE, 12, 0, planar(2, 1, 0), nil},
	{"Y444_12LE", YUV, Uint16LE, 12, 0, planar(2, 0, 0), nil},
	{"P016_LE", YUV, Uint16LE, 16, 0, semiPlanar(2, 0, 2), nil},
	{"v216", YUV, Uint16LE, 16, 0, []Component{{0, 2, 4, 0, 0}, {0, 0, 8, 1, 0}, {0, 4, 8, 1, 0}}, nil},
	{"Y444_16LE", YUV, Uint16LE, 16, 0, planar(2, 0, 0), nil},
	{"RGB", RGB, Uint8, 8, 0, packed(3, 0, 1, 2), nil},
	{"BGR", RGB, Uint8, 8, 0, packed(3, 2, 1, 0), nil},
	{"RGBA", RGB, Uint8, 8, 0, packed(4, 0, 1, 2), packed(4, 3)},
	{"BGRA", RGB, Uint8, 8, 0, packed(4, 2, 1, 0), packed(4, 3)},
	{"RGBx", RGB, Uint8, 8, 0, packed(4, 0, 1, 2), packed(4, 3)},
	{"BGRx", RGB, Uint8, 8, 0, packed(4, 2, 1, 0), packed(4, 3)},
	{"ARGB64", RGB, Uint16LE, 16, 0, packed(8, 2, 4, 6), packed(8, 0)},
	{"GRAY8", Gray, Uint8, 8, 0, packed(1, 0), nil},
	{"GRAY16_LE", Gray, Uint16LE, 16, 0, packed(2, 0), nil},
	{"GRAY16_BE", Gray, Uint16BE, 16, 0, packed(2, 0), nil},
}

func planar(bytes, subX, subY int) []Component {
	return []Component{{0, 0, bytes, 0, 0}, {1, 0, bytes, subX, subY}, {2, 0, bytes, subX, subY}}
}

func semiPlanar(bytes, u, v int) []Component {
	return []Component{{0, 0, bytes, 0, 0}, {1, u, 2 * bytes, 1, 1}, {1, v, 2 * bytes, 1, 1}}
}

func packed422(y, u, v int) []Component {
	return []Component{{0, y, 2, 0, 0}, {0, u, 4, 1, 0}, {0, v, 4, 1, 0}}
}

func packed(step int, offsets ...int) []Component {
	components := make([]Component, len(offsets))
	for i, offset := range offsets {
		components[i] = Component{Offset: offset, Step: step}
	}
	return components
}

// FormatNamed returns the format with that GStreamer name, or nil.
func FormatNamed(name string) *Format {
	for _, format := range Formats {
		if format.Name == name {
			return format
		}
	}
	return nil
}

// Components returns the colors, and then the alpha.
func (f *Format) Components() []Component { return slices.Concat(f.Colors, f.Alpha) }

// Max returns the format's largest code.
func (f *Format) Max() int { return 1<<f.Bits - 1 }

// Planes returns the number of memory planes in a frame.
func (f *Format) Planes() int {
	count := 0
	for _, components := range [...][]Component{f.Colors, f.Alpha} {
		for _, c := range components {
			count = max(count, c.Plane+1)
		}
	}
	return count
}

// PlaneBytes returns the bytes in a row of a memory plane, and its rows, for a frame of that size.
func (f *Format) PlaneBytes(plane int, frame Size) Size {
	if f.Encoding == Packed10 {
		return Size{CeilDiv(frame.Width, 6) * 16, frame.Height}
	}
	var bytes Size
	for _, components := range [...][]Component{f.Colors, f.Alpha} {
		for _, c := range components {
			if c.Plane == plane {
				size := c.size(frame)
				bytes = Size{max(bytes.Width, size.Width*c.Step), size.Height}
			}
		}
	}
	return bytes
}

func (c Component) size(frame Size) Size {
	return Size{CeilDiv(frame.Width, 1<<c.SubX), CeilDiv(frame.Height, 1<<c.SubY)}
}

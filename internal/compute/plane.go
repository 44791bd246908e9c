// Package compute is the contract between the methods and the devices that run them: planes,
// pixel formats, and the operations that every device provides.
//
// go generate mirrors the job structs in C, so they reach
// both the SIMD loops and the CUDA kernels as they are.
package compute

import "unsafe"

// Addr is an address in a device's memory, never in Go's heap. Zero is no address.
type Addr uintptr

// Add returns the address that lies the given number of bytes further on.
func (a Addr) Add(bytes int) Addr { return a + Addr(bytes) }

// Pointer returns the address as a pointer, for memory that the host can reach.
func (a Addr) Pointer() unsafe.Pointer { return unsafe.Add(nil, a) }

// Encoding says how a sample is stored.
type Encoding int

// The encodings.
//
//compute:mirror
const (
	Float32 Encoding = iota
	Uint8
	Uint16LE
	Uint16BE
	Packed10 // three 10-bit samples in each little-endian 32-bit word, as in v210
)

// Plane is a view of one component of a picture. Operations read and write any encoding, and see
// samples as their stored codes. The zero Plane stands for an absent operand.
type Plane struct {
	Addr          Addr
	Stride        int // bytes from one row to the next
	Width, Height int
	Encoding      Encoding
	Step          int // bytes from one sample to the next; for Packed10, samples
	Shift         int // unused low bits; for Packed10, the index of a row's first sample
	Max           int // the largest code; unused for Float32
}

// Absent reports whether the plane is the zero Plane.
func (p Plane) Absent() bool { return p.Addr == 0 }

// Size returns the plane's width and height.
func (p Plane) Size() Size { return Size{p.Width, p.Height} }

// Cut returns the view of the plane's top left corner that has the given size.
func (p Plane) Cut(size Size) Plane {
	p.Width, p.Height = size.Width, size.Height
	return p
}

// From returns the view of the plane from that column and row on.
func (p Plane) From(x, y int) Plane {
	p.Addr, p.Width, p.Height = p.Addr.Add(y*p.Stride), p.Width-x, p.Height-y
	if p.Encoding == Packed10 {
		p.Shift += x * p.Step
	} else {
		p.Addr = p.Addr.Add(x * p.Step)
	}
	return p
}

// Field returns the view of every count-th row, starting at row index. With a count of 2 those are
// the fields of an interlaced picture.
func (p Plane) Field(index, count int) Plane {
	p.Addr = p.Addr.Add(index * p.Stride)
	p.Height = CeilDiv(p.Height-index, count)
	p.Stride *= count
	return p
}

// Size is a width and a height in samples.
type Size struct{ Width, Height int }

// Half returns the size of the next coarser cell-centered grid.
func (s Size) Half() Size { return Size{CeilDiv(s.Width, 2), CeilDiv(s.Height, 2)} }

// Area returns the number of samples.
func (s Size) Area() int { return s.Width * s.Height }

// CeilDiv returns a/b rounded up, for a ≥ 0 and b > 0.
func CeilDiv(a, b int) int { return (a + b - 1) / b }

// RoundUp returns the least multiple of b that is at least a.
func RoundUp(a, b int) int { return CeilDiv(a, b) * b }

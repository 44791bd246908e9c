package tiff

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/x448/float16"
)

// SampleFormat is the kind of number in a sample, as TIFF numbers them.
type SampleFormat int

// The kinds of number.
const (
	Unsigned SampleFormat = 1
	Signed   SampleFormat = 2
	Float    SampleFormat = 3
)

// Photometric is what the first samples of a pixel mean, as TIFF numbers it.
type Photometric int

// The meanings that can be read.
const (
	WhiteIsZero Photometric = 0
	BlackIsZero Photometric = 1
	RGB         Photometric = 2
	Palette     Photometric = 3
	CMYK        Photometric = 5
)

// The kinds of extra sample, besides 0 for a further channel.
const (
	PremultipliedAlpha = 1
	StraightAlpha      = 2
)

// Shape is what the pages of a stack share.
type Shape struct {
	Width, Height int
	Samples, Bits int
	Format        SampleFormat
	Photometric   Photometric
}

func (s Shape) String() string {
	kind := map[SampleFormat]string{Signed: " signed", Float: " floating-point"}[s.Format]
	return fmt.Sprintf("%dx%d with %dx%d%s bits a pixel", s.Width, s.Height, s.Samples, s.Bits, kind)
}

// SampleBytes returns the size of a sample in Page.Data.
func (s Shape) SampleBytes() int { return (s.Bits + 7) / 8 }

// Bytes returns the size of Page.Data.
func (s Shape) Bytes() int { return s.Width * s.Height * s.Samples * s.SampleBytes() }

// Page is one picture of a file.
type Page struct {
	Shape
	Tags
	Planar   bool        // the file holds each sample in a plane of its own
	Extra    []uint16    // the kinds of the last samples of a pixel
	Colormap [3][]uint16 // of a Palette
	Data     []byte      // pixel after pixel with no padding, in the machine's byte order
}

// Alpha returns which sample of a pixel is its alpha, or -1.
func (p *Page) Alpha() int {
	i := slices.IndexFunc(p.Extra, func(kind uint16) bool { return kind == PremultipliedAlpha || kind == StraightAlpha })
	if i < 0 {
		return -1
	}
	return p.Samples - len(p.Extra) + i
}

func (p *Page) raw(i int) uint64 {
	switch p.SampleBytes() {
	case 1:
		return uint64(p.Data[i])
	case 2:
		return uint64(binary.NativeEndian.Uint16(p.Data[2*i:]))
	case 4:
		return uint64(binary.NativeEndian.Uint32(p.Data[4*i:]))
	}
	return binary.NativeEndian.Uint64(p.Data[8*i:])
}

func (p *Page) setRaw(i int, bits uint64) {
	switch p.SampleBytes() {
	case 1:
		p.Data[i] = byte(bits)
	case 2:
		binary.NativeEndian.PutUint16(p.Data[2*i:], uint16(bits))
	case 4:
		binary.NativeEndian.PutUint32(p.Data[4*i:], uint32(bits))
	default:
		binary.NativeEndian.PutUint64(p.Data[8*i:], bits)
	}
}

// At returns sample i.
func (p *Page) At(i int) float64 {
	bits := p.raw(i)
	switch {
	case p.Format == Unsigned:
		return float64(bits)
	case p.Format == Signed:
		return float64(int64(bits<<(64-p.Bits)) >> (64 - p.Bits))
	case p.Bits == 16:
		return float64(float16.Frombits(uint16(bits)).Float32())
	case p.Bits == 32:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// Set stores the value nearest to v as sample i.
func (p *Page) Set(i int, v float64) {
	count := 2 * float64(uint64(1)<<(p.Bits-1))
	const below = 1 - 0x1p-53 // makes a power of two the next smaller number, which then truncates
	switch {
	case p.Format == Unsigned:
		p.setRaw(i, uint64(min(max(v+0.5, 0), count*below)))
	case p.Format == Signed:
		p.setRaw(i, uint64(int64(min(max(math.Round(v), -count/2), count/2*below))))
	case p.Bits == 16:
		p.setRaw(i, uint64(float16.Fromfloat32(float32(v)).Bits()))
	case p.Bits == 32:
		p.setRaw(i, uint64(math.Float32bits(float32(v))))
	default:
		p.setRaw(i, math.Float64bits(v))
	}
}

// run is a row of a strip or of a tile: count samples of Data, from first on and step apart.
type run struct{ first, step, count int }

func (p *Page) run(x, y, plane, pixels int) run {
	if p.Planar {
		return run{(y*p.Width+x)*p.Samples + plane, p.Samples, pixels}
	}
	return run{(y*p.Width + x) * p.Samples, 1, pixels * p.Samples}
}

// planes returns the planes in the file, and the bytes in a row of one that is that many pixels wide.
func (p *Page) planes(pixels int) (count, rowBytes int) {
	if p.Planar {
		return p.Samples, (pixels*p.Bits + 7) / 8
	}
	return 1, (pixels*p.Samples*p.Bits + 7) / 8
}

// unpack stores a row as libtiff gives it. Samples that are not whole bytes are packed from the high bit down.
func (p *Page) unpack(r run, row []byte) {
	size := p.SampleBytes()
	switch {
	case p.Bits%8 != 0:
		var held, bits uint64
		for i := range r.count {
			for ; bits < uint64(p.Bits); bits += 8 {
				held, row = held<<8|uint64(row[0]), row[1:]
			}
			bits -= uint64(p.Bits)
			p.setRaw(r.first+i*r.step, held>>bits&(1<<p.Bits-1))
		}
	case r.step == 1:
		copy(p.Data[r.first*size:], row[:r.count*size])
	default:
		for i := range r.count {
			copy(p.Data[(r.first+i*r.step)*size:][:size], row[i*size:])
		}
	}
}

// pack appends a row as libtiff takes it.
func (p *Page) pack(row []byte, r run) []byte {
	size := p.SampleBytes()
	switch {
	case p.Bits%8 != 0:
		var held uint64
		bits := 0
		for i := range r.count {
			held = held<<p.Bits | p.raw(r.first+i*r.step)&(1<<p.Bits-1)
			for bits += p.Bits; bits >= 8; bits -= 8 {
				row = append(row, byte(held>>(bits-8)))
			}
		}
		if bits > 0 {
			row = append(row, byte(held<<(8-bits)))
		}
	case r.step == 1:
		row = append(row, p.Data[r.first*size:][:r.count*size]...)
	default:
		for i := range r.count {
			row = append(row, p.Data[(r.first+i*r.step)*size:][:size]...)
		}
	}
	return row
}

package picture

import (
	"encoding/binary"
	"image"
	"image/color"
)

// FromImage copies a Go image into the narrowest format that loses nothing.
func FromImage(img image.Image) (*Picture, error) {
	bounds := img.Bounds()
	p, err := New(formatOf(img), bounds.Dx(), bounds.Dy())
	if err != nil {
		return nil, err
	}
	at := straightColors(img)
	for y := range p.Height {
		row := p.Row(y)
		for x := range p.Width {
			p.Format.put(row, x, at(bounds.Min.X+x, bounds.Min.Y+y))
		}
	}
	return p, nil
}

// Convert returns the picture in the format RGB, RGBA or ARGB64, or in its own.
// It returns p itself if that is p's format.
func (p *Picture) Convert(format Format) *Picture {
	if format == p.Format {
		return p
	}
	converted, _ := New(format, p.Width, p.Height) // New has accepted the size
	for y := range p.Height {
		from, to := p.Row(y), converted.Row(y)
		for x := range p.Width {
			c := p.Format.get(from, x)
			format.put(to, x, color.NRGBA64{R: c[0], G: c[1], B: c[2], A: c[3]})
		}
	}
	return converted
}

// Flatten returns the picture as it looks in front of middle gray, which hides
// neither black nor white. It returns p itself if p is opaque.
func (p *Picture) Flatten() *Picture {
	if p.Opaque() {
		return p
	}
	flat, _ := New(p.Format, p.Width, p.Height) // New has accepted the size
	for y := range p.Height {
		from, to := p.Row(y), flat.Row(y)
		for x := range p.Width {
			c := p.Format.get(from, x)
			over := func(i int) uint16 { return uint16((uint32(c[i])*uint32(c[3]) + 0x8080*uint32(0xffff-c[3])) / 0xffff) }
			p.Format.put(to, x, color.NRGBA64{R: over(0), G: over(1), B: over(2), A: 0xffff})
		}
	}
	return flat
}

func formatOf(img image.Image) Format {
	switch img := img.(type) {
	case *image.Gray:
		return Gray8
	case *image.Gray16:
		return Gray16
	case *image.RGBA64, *image.NRGBA64:
		return ARGB64
	case *image.Paletted:
		return paletteFormat(img.Palette)
	case interface{ Opaque() bool }:
		if img.Opaque() {
			return RGB
		}
	}
	return RGBA
}

func paletteFormat(palette color.Palette) Format {
	format := Gray8
	for _, entry := range palette {
		r, g, b, a := entry.RGBA()
		if a != 0xffff {
			return RGBA
		}
		if r != g || g != b {
			format = RGB
		}
	}
	return format
}

// straightColors returns a reader of img's pixels that avoids the premultiplied
// form where img has straight alpha, since that form forgets the color of
// transparent pixels.
func straightColors(img image.Image) func(x, y int) color.NRGBA64 {
	switch img := img.(type) {
	case *image.NRGBA:
		return func(x, y int) color.NRGBA64 { return widen(img.NRGBAAt(x, y)) }
	case *image.NRGBA64:
		return img.NRGBA64At
	case *image.NYCbCrA:
		return func(x, y int) color.NRGBA64 {
			c := img.NYCbCrAAt(x, y)
			r, g, b := color.YCbCrToRGB(c.Y, c.Cb, c.Cr)
			return widen(color.NRGBA{R: r, G: g, B: b, A: c.A})
		}
	case *image.Paletted:
		var palette [256]color.NRGBA64
		for i, entry := range img.Palette[:min(len(img.Palette), len(palette))] {
			palette[i] = straight(entry)
		}
		return func(x, y int) color.NRGBA64 { return palette[img.ColorIndexAt(x, y)] }
	case image.RGBA64Image:
		return func(x, y int) color.NRGBA64 {
			c := img.RGBA64At(x, y)
			if c.A == 0xffff {
				return color.NRGBA64(c)
			}
			return straight(c)
		}
	}
	return func(x, y int) color.NRGBA64 { return straight(img.At(x, y)) }
}

func straight(c color.Color) color.NRGBA64 {
	if narrow, ok := c.(color.NRGBA); ok {
		return widen(narrow)
	}
	return color.NRGBA64Model.Convert(c).(color.NRGBA64)
}

func widen(c color.NRGBA) color.NRGBA64 {
	return color.NRGBA64{R: uint16(c.R) * 0x101, G: uint16(c.G) * 0x101, B: uint16(c.B) * 0x101, A: uint16(c.A) * 0x101}
}

// put stores pixel x of a row. The gray formats take the red sample.
func (f Format) put(row []byte, x int, c color.NRGBA64) {
	switch f {
	case Gray8:
		row[x] = byte(c.R >> 8)
	case Gray16:
		binary.BigEndian.PutUint16(row[2*x:], c.R)
	case RGB:
		row[3*x], row[3*x+1], row[3*x+2] = byte(c.R>>8), byte(c.G>>8), byte(c.B>>8)
	case RGBA:
		row[4*x], row[4*x+1], row[4*x+2], row[4*x+3] = byte(c.R>>8), byte(c.G>>8), byte(c.B>>8), byte(c.A>>8)
	case ARGB64:
		for i, sample := range [4]uint16{c.A, c.R, c.G, c.B} {
			binary.NativeEndian.PutUint16(row[8*x+2*i:], sample)
		}
	}
}

// get returns pixel x of a row as 16-bit red, green, blue and alpha.
func (f Format) get(row []byte, x int) [4]uint16 {
	wide := func(i int) uint16 { return uint16(row[i]) * 0x101 }
	switch f {
	case Gray8:
		return [4]uint16{wide(x), wide(x), wide(x), 0xffff}
	case Gray16:
		v := binary.BigEndian.Uint16(row[2*x:])
		return [4]uint16{v, v, v, 0xffff}
	case RGB:
		return [4]uint16{wide(3 * x), wide(3*x + 1), wide(3*x + 2), 0xffff}
	case RGBA:
		return [4]uint16{wide(4 * x), wide(4*x + 1), wide(4*x + 2), wide(4*x + 3)}
	}
	sample := func(i int) uint16 { return binary.NativeEndian.Uint16(row[8*x+2*i:]) }
	return [4]uint16{sample(1), sample(2), sample(3), sample(0)}
}

// appendRow appends the first channels of each pixel in row y, scaled so that
// full scale is white: a byte each, or two big-endian bytes if white needs them.
func (p *Picture) appendRow(dst []byte, y, channels, white int) []byte {
	row := p.Row(y)
	for x := range p.Width {
		pixel := p.Format.get(row, x)
		for _, sample := range pixel[:channels] {
			v := (uint32(sample)*uint32(white) + 0x7fff) / 0xffff
			if white > 0xff {
				dst = append(dst, byte(v>>8))
			}
			dst = append(dst, byte(v))
		}
	}
	return dst
}

// samples returns all rows as appendRow gives them.
func (p *Picture) samples(channels, depth int) []byte {
	pix := make([]byte, 0, p.Width*p.Height*channels*depth/8)
	for y := range p.Height {
		pix = p.appendRow(pix, y, channels, 1<<depth-1)
	}
	return pix
}

// Image returns a copy of the picture as a Go image of the same depth.
func (p *Picture) Image() image.Image {
	rect := image.Rect(0, 0, p.Width, p.Height)
	switch p.Format {
	case Gray8:
		return &image.Gray{Pix: p.samples(1, 8), Stride: p.Width, Rect: rect}
	case Gray16:
		return &image.Gray16{Pix: p.samples(1, 16), Stride: 2 * p.Width, Rect: rect}
	case ARGB64:
		return &image.NRGBA64{Pix: p.samples(4, 16), Stride: 8 * p.Width, Rect: rect}
	}
	return &image.NRGBA{Pix: p.samples(4, 8), Stride: 4 * p.Width, Rect: rect}
}

package picture

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"image/color"
	"io"

	"github.com/mgvision/mgvision/internal/files/tiff"
)

func (r *Reader) openTIFF() (err error) {
	if r.stack, err = tiff.NewReader(r.file); err != nil {
		return cutShort(err)
	}
	var levels *scale // all pages share those of the first that is read
	r.pages, r.page = r.stack.Pages(), func(i int) (*Picture, error) {
		page, err := r.uprightPage(i)
		if err != nil {
			return nil, err
		}
		if levels == nil {
			levels = new(displayScale(page))
		}
		return fromTIFF(page, *levels)
	}
	return checkSize(r.stack.First.Width, r.stack.First.Height)
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutShort
	}
	return err
}

func (r *Reader) uprightPage(i int) (*tiff.Page, error) {
	page, err := r.stack.Page(i)
	if err != nil || page.Orientation < 2 || page.Orientation > 8 {
		return page, cutShort(err)
	}
	turned := *page
	turned.Orientation, turned.Data = 1, make([]byte, len(page.Data))
	if page.Orientation >= 5 {
		turned.Width, turned.Height = page.Height, page.Width
		turned.Resolution = [2]float64{page.Resolution[1], page.Resolution[0]}
	}
	rasterOf := func(p *tiff.Page) raster {
		size := p.Samples * p.SampleBytes()
		return raster{p.Data, p.Width, p.Height, p.Width * size, size}
	}
	turn(rasterOf(&turned), rasterOf(page), page.Orientation)
	return &turned, nil
}

// colors returns how many of a pixel's samples make its color.
func colors(p *tiff.Page) int {
	return cmp.Or(map[tiff.Photometric]int{tiff.RGB: 3, tiff.CMYK: 4}[p.Photometric], 1)
}

// displayScale returns the values of black and white. Floating point has 0 and 1 if it keeps to them.
func displayScale(p *tiff.Page) scale {
	if hasFixedScale(p) {
		return fixedScale(p)
	}
	low, high := valueRange(p, 0, colors(p))
	if p.Format == tiff.Float && low >= 0 && high <= 1 && high > 0.25 || low == high {
		low, high = min(low, 0), max(high, 1)
	}
	return scale{low, high}.orientedFor(p)
}

// fromTIFF returns what a page looks like.
func fromTIFF(page *tiff.Page, levels scale) (*Picture, error) {
	p, err := New(displayFormat(page), page.Width, page.Height)
	if err != nil {
		return nil, err
	}
	for y := range p.Height {
		row := p.Row(y)
		for x := range p.Width {
			p.Format.put(row, x, colorOf(page, (y*p.Width+x)*page.Samples, levels))
		}
	}
	m := &p.Metadata
	m.profile, m.tiffTags = page.Profile, tiff.Tags{Resolution: page.Resolution, ResolutionUnit: page.ResolutionUnit}
	if tiff.IsImageJ(page.Description) {
		m.tiffTags.Description = page.Description
	}
	if !hasFixedScale(page) {
		m.losses = append(m.losses, fmt.Sprintf("values from %.6g to %.6g are scaled to black and white; denoising to .tif keeps them", levels.black, levels.white))
	}
	if page.Photometric == tiff.CMYK || page.Samples > colors(page)+1 || page.Samples > colors(page) && page.Alpha() < 0 {
		m.losses = append(m.losses, "the TIFF's channels become gray or RGB; denoising to .tif keeps them")
	}
	if page.Others() {
		m.losses = append(m.losses, "the TIFF's description and tags are not all kept")
	}
	return p, nil
}

func displayFormat(page *tiff.Page) Format {
	gray, deep := colors(page) == 1, page.Bits > 8
	for i := range page.Colormap[0] {
		gray = gray && page.Colormap[0][i] == page.Colormap[1][i] && page.Colormap[0][i] == page.Colormap[2][i]
	}
	switch alpha := page.Alpha() >= 0; {
	case gray && !alpha && deep:
		return Gray16
	case gray && !alpha:
		return Gray8
	case deep:
		return ARGB64
	case alpha:
		return RGBA
	}
	return RGB
}

// colorOf returns the color of the pixel that starts at sample i.
func colorOf(page *tiff.Page, i int, levels scale) color.NRGBA64 {
	at := func(k int) uint16 { return levels.level(page.At(i + k)) }
	c := color.NRGBA64{A: 0xffff}
	switch page.Photometric {
	case tiff.Palette:
		index := int(page.At(i))
		c.R, c.G, c.B = page.Colormap[0][index], page.Colormap[1][index], page.Colormap[2][index]
	case tiff.RGB:
		c.R, c.G, c.B = at(0), at(1), at(2)
	case tiff.CMYK:
		light := func(k int) uint16 { return uint16(uint32(^at(k)) * uint32(^at(3)) / 0xffff) }
		c.R, c.G, c.B = light(0), light(1), light(2)
	default:
		c.R, c.G, c.B = at(0), at(0), at(0)
	}
	if alpha := page.Alpha(); alpha >= 0 {
		opacity := scale{0, 1}
		if page.Format != tiff.Float {
			opacity.white = float64(uint64(1)<<page.Bits - 1)
		}
		if c.A = opacity.level(page.At(i + alpha)); page.Extra[alpha-page.Samples+len(page.Extra)] == tiff.PremultipliedAlpha {
			return straight(color.RGBA64{R: min(c.R, c.A), G: min(c.G, c.A), B: min(c.B, c.A), A: c.A})
		}
	}
	return c
}

func writeTIFF(w *Writer, p *Picture) error {
	page := &tiff.Page{Tags: p.Metadata.tiffTags, Shape: tiff.Shape{
		Width: p.Width, Height: p.Height, Samples: 3, Bits: p.Format.Depth(), Format: tiff.Unsigned, Photometric: tiff.RGB,
	}}
	page.Profile = p.profile()
	if p.Format.Gray() {
		page.Samples, page.Photometric = 1, tiff.BlackIsZero
	} else if !p.Opaque() || w.pages > 1 && p.Format == RGBA { // the pages of a stack are alike
		page.Samples, page.Extra = 4, []uint16{tiff.StraightAlpha}
	}
	page.Data = p.samples(page.Samples, page.Bits)
	for i := 0; page.Bits == 16 && i < len(page.Data); i += 2 {
		binary.NativeEndian.PutUint16(page.Data[i:], binary.BigEndian.Uint16(page.Data[i:]))
	}
	if w.tiff == nil {
		w.tiff = tiff.NewWriter(w.out, tiff.Encoding{}, w.pages)
	}
	return w.tiff.Write(page)
}

// IsTIFF reports whether path's extension asks for a TIFF.
func IsTIFF(path string) bool { return fileTypes[extension(path)].name == tiffType.name }

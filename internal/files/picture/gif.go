package picture

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"io"
	"os"
	"slices"
	"time"
)

const gifMagic = "GIF8"

// IsGIF reports whether a file starts like a GIF.
func IsGIF(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(gifMagic)))) // what cannot be read is no GIF
	return string(start) == gifMagic
}

// maxGIFPixels bounds all the frames of a GIF together, since they are in memory at once.
const maxGIFPixels = 1 << 29

// animation paints the frames of a GIF over each other, as a player does.
type animation struct {
	*gif.GIF
	opaque       bool
	canvas, kept *image.NRGBA
	painted      int // frames
}

// gifFrame is where a picture came from.
type gifFrame struct {
	of    *gif.GIF
	index int
}

func (r *Reader) openGIF() error {
	size, err := gif.DecodeConfig(r.fromStart())
	if err != nil {
		return undecodable(err)
	}
	if err := checkSize(size.Width, size.Height); err != nil {
		return err
	}
	if gifPixels(r.fromStart()) > maxGIFPixels {
		return fmt.Errorf("its frames are past the limit of %d pixels in all; convert it to a video", maxGIFPixels)
	}
	decoded, err := gif.DecodeAll(r.fromStart())
	if err != nil {
		return undecodable(err)
	}
	first := decoded.Image[0]
	a := &animation{GIF: decoded}
	a.opaque = first.Opaque() && first.Rect.Size() == image.Pt(size.Width, size.Height) &&
		!slices.ContainsFunc(a.Disposal, func(d byte) bool { return d == gif.DisposalBackground || d == gif.DisposalPrevious })
	r.animation, r.pages, r.page = a, len(a.Image), a.frame
	return nil
}

// gifPixels adds up the areas of a GIF's frames without decoding them. It leaves damage for the decoder to report.
func gifPixels(r *bufio.Reader) (pixels int) {
	const extension, frame = 0x21, 0x2c
	take := func(count int) []byte {
		data := make([]byte, count)
		_, _ = io.ReadFull(r, data) // zeros end each loop
		return data
	}
	skipPalette := func(flags byte) { take(int(flags>>7) * 3 << (flags&7 + 1)) }
	skipPalette(take(13)[10])
	for kind := take(1)[0]; (kind == extension || kind == frame) && pixels <= maxGIFPixels; kind = take(1)[0] {
		if kind == frame {
			const overhead = 1 << 10 // of its palette
			place := take(9)
			pixels += int(binary.LittleEndian.Uint16(place[4:]))*int(binary.LittleEndian.Uint16(place[6:])) + overhead
			skipPalette(place[8])
		}
		take(1) // a label or a code size
		for size := take(1)[0]; size > 0; size = take(1)[0] {
			take(int(size))
		}
	}
	return pixels
}

// Animated reports whether the pages are the frames of a GIF that has several.
func (r *Reader) Animated() bool { return r.animation != nil && r.pages > 1 }

// Delay returns how long players show frame i of a GIF.
func (r *Reader) Delay(i int) time.Duration {
	if hundredths := r.animation.Delay[i]; hundredths >= 2 {
		return time.Duration(hundredths) * 10 * time.Millisecond
	}
	return 100 * time.Millisecond
}

func (a *animation) frame(i int) (*Picture, error) {
	if a.canvas == nil || i < a.painted-1 {
		a.canvas, a.painted = image.NewNRGBA(image.Rect(0, 0, a.Config.Width, a.Config.Height)), 0
	}
	for ; a.painted <= i; a.painted++ {
		a.paint(a.painted)
	}
	p := &Picture{Format: RGBA, Width: a.Config.Width, Height: a.Config.Height, Stride: a.canvas.Stride, Pix: slices.Clone(a.canvas.Pix)}
	if a.opaque {
		p = p.Convert(RGB)
	}
	p.Metadata.gif = &gifFrame{a.GIF, i}
	return p, nil
}

func (a *animation) paint(i int) {
	switch {
	case i > 0 && a.Disposal[i-1] == gif.DisposalBackground:
		draw.Draw(a.canvas, a.Image[i-1].Rect, image.Transparent, image.Point{}, draw.Src)
	case i > 0 && a.Disposal[i-1] == gif.DisposalPrevious:
		a.canvas = a.kept
	}
	if a.Disposal[i] == gif.DisposalPrevious {
		a.kept = &image.NRGBA{Pix: slices.Clone(a.canvas.Pix), Stride: a.canvas.Stride, Rect: a.canvas.Rect}
	}
	draw.Draw(a.canvas, a.Image[i].Rect, a.Image[i], a.Image[i].Rect.Min, draw.Over)
}

// writeGIF gives each pixel that the input's frame painted the nearest color of that frame's palette.
// So the place, the timing and the transparency of every frame stay.
func writeGIF(w *Writer, p *Picture) error {
	source := p.Metadata.gif
	if source == nil {
		return errors.New("a GIF is written only from a GIF, whose palette it keeps; end the name in .png")
	}
	frame := *source.of.Image[source.index]
	frame.Pix = slices.Clone(frame.Pix)
	nearest := map[color.RGBA]uint8{}
	for y := frame.Rect.Min.Y; y < frame.Rect.Max.Y; y++ {
		for x := frame.Rect.Min.X; x < frame.Rect.Max.X; x++ {
			if _, _, _, alpha := frame.At(x, y).RGBA(); alpha == 0 {
				continue
			}
			wide := p.Format.get(p.Row(y), x)
			c := color.RGBA{R: uint8(wide[0] >> 8), G: uint8(wide[1] >> 8), B: uint8(wide[2] >> 8), A: 0xff}
			index, known := nearest[c]
			if !known {
				index = nearestOpaque(frame.Palette, c)
				nearest[c] = index
			}
			frame.SetColorIndex(x, y, index)
		}
	}
	if w.gifFrames = append(w.gifFrames, &frame); w.left > 0 {
		return nil
	}
	whole := *source.of
	whole.Image = w.gifFrames
	return gif.EncodeAll(w.out, &whole)
}

func nearestOpaque(palette color.Palette, c color.RGBA) (index uint8) {
	minDistance := 1 << 30
	for i, entry := range palette {
		r, g, b, alpha := entry.RGBA()
		dr, dg, db := int(r>>8)-int(c.R), int(g>>8)-int(c.G), int(b>>8)-int(c.B)
		if distance := dr*dr + dg*dg + db*db; alpha != 0 && distance < minDistance {
			index, minDistance = uint8(i), distance
		}
	}
	return index
}

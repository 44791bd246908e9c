package picture

import (
	"bufio"
	"errors"
	"image"
	"image/color"
	"io"

	"golang.org/x/image/riff"
	"golang.org/x/image/webp"
)

// readWebPHeader reads the chunks besides the pixels. It leaves damage for the decoder to report.
func readWebPHeader(r *bufio.Reader) (h header, _ error) {
	_, chunks, err := riff.NewReader(r)
	for err == nil {
		var id riff.FourCC
		var content io.Reader
		if id, _, content, err = chunks.Next(); err != nil {
			break
		}
		switch content = io.LimitReader(content, maxMetadata); string(id[:]) {
		case "ANIM":
			return h, errors.New("an animated WebP, which cannot be read whole; convert it to a video or a GIF")
		case "ICCP":
			h.profile, err = io.ReadAll(content)
		case "XMP ":
			h.losses = []string{"the WebP's XMP is not kept"}
		case "EXIF":
			var exif []byte
			exif, err = io.ReadAll(content)
			h.takeEXIF(exif)
		}
	}
	return h, nil //nolint:nilerr // the decoder reports damage
}

// decodeWebP converts a lossy picture itself, since Go's types would take its BT.601 video levels for JPEG's full range.
func decodeWebP(r io.Reader) (image.Image, error) {
	img, err := webp.Decode(r)
	switch img := img.(type) {
	case *image.YCbCr:
		return fromVideoLevels(img), err
	case *image.NYCbCrA:
		rgb := fromVideoLevels(&img.YCbCr)
		for y := range img.Rect.Dy() {
			for x := range img.Rect.Dx() {
				rgb.Pix[rgb.PixOffset(x, y)+3] = img.A[img.AOffset(x, y)]
			}
		}
		return rgb, err
	}
	return img, err
}

func fromVideoLevels(img *image.YCbCr) *image.NRGBA {
	rgb := image.NewNRGBA(img.Rect)
	width, height := img.Rect.Dx(), img.Rect.Dy()
	level := func(v float32) uint8 { return uint8(min(max(v+0.5, 0), 255)) }
	for y := range height {
		for x := range width {
			// Each chroma sample lies amid four pixels.
			x2, y2 := min(max(x+x%2*2-1, 0), width-1), min(max(y+y%2*2-1, 0), height-1)
			chroma := func(plane []byte) float32 {
				at := func(x, y int) float32 { return float32(plane[y/2*img.CStride+x/2]) }
				return (9*at(x, y)+3*at(x2, y)+3*at(x, y2)+at(x2, y2))/16 - 128
			}
			luma, cb, cr := (float32(img.Y[img.YOffset(x, y)])-16)*255/219, chroma(img.Cb), chroma(img.Cr)
			rgb.SetNRGBA(x, y, color.NRGBA{R: level(luma + 1.596*cr), G: level(luma - 0.392*cb - 0.813*cr), B: level(luma + 2.017*cb), A: 255})
		}
	}
	return rgb
}

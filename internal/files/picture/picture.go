// Package picture reads and writes still pictures, TIFF stacks and GIFs, in pixel
// layouts that GStreamer knows. It does not import GStreamer.
package picture

import (
	"fmt"

	"github.com/mgvision/mgvision/internal/files/tiff"
)

// The largest picture that is accepted.
const (
	MaxSide   = 16384
	MaxPixels = 1 << 26
)

// Format is a pixel layout, under its GStreamer name.
type Format string

// The layouts of a Picture. Alpha is straight, never premultiplied.
const (
	Gray8  Format = "GRAY8"
	Gray16 Format = "GRAY16_BE"
	RGB    Format = "RGB"
	RGBA   Format = "RGBA"
	ARGB64 Format = "ARGB64" // 16-bit samples in the machine's byte order
)

// PixelBytes returns the size of one pixel, or 0 for an unknown format.
func (f Format) PixelBytes() int {
	switch f {
	case Gray8:
		return 1
	case Gray16:
		return 2
	case RGB:
		return 3
	case RGBA:
		return 4
	case ARGB64:
		return 8
	}
	return 0
}

// Depth returns the bits in one sample.
func (f Format) Depth() int {
	if f == Gray16 || f == ARGB64 {
		return 16
	}
	return 8
}

// Gray reports whether the format has no color.
func (f Format) Gray() bool { return f == Gray8 || f == Gray16 }

// Picture is one upright picture.
type Picture struct {
	Format        Format
	Width, Height int
	Stride        int // bytes from one row to the next
	Pix           []byte
	Metadata      Metadata
}

// Metadata is what a file says besides its pixels. A Writer stores the parts
// that its format can hold.
type Metadata struct {
	profile      []byte    // ICC color profile
	exif         []byte    // with its orientation reset
	pngChunks    []byte    // whole chunks of text, and those that describe color and pixel size
	pngText      bool      // is among them
	jfif         []byte    // the whole segment, for its pixel size
	jpegSegments []byte    // whole segments of XMP, IPTC and comments
	tiffTags     tiff.Tags // resolution, and ImageJ's description of a stack
	netpbmWhite  int       // the file's maxval; samples are scaled to full range
	gif          *gifFrame
	losses       []string // what reading has left behind
}

// New returns a picture of zeros, with rows padded to four bytes as GStreamer
// pads them.
func New(format Format, width, height int) (*Picture, error) {
	if format.PixelBytes() == 0 {
		return nil, fmt.Errorf("%q is not a picture format", format)
	}
	if err := checkSize(width, height); err != nil {
		return nil, err
	}
	stride := (width*format.PixelBytes() + 3) &^ 3
	return &Picture{Format: format, Width: width, Height: height, Stride: stride, Pix: make([]byte, stride*height)}, nil
}

// Row returns row y without its padding.
func (p *Picture) Row(y int) []byte {
	return p.Pix[y*p.Stride:][:p.Width*p.Format.PixelBytes()]
}

// Opaque reports whether no pixel is at all transparent.
func (p *Picture) Opaque() bool {
	var first, last int // the bytes of a pixel that hold its alpha
	switch p.Format {
	case RGBA:
		first, last = 3, 3
	case ARGB64:
		first, last = 0, 1
	default:
		return true
	}
	step := p.Format.PixelBytes()
	for y := range p.Height {
		row := p.Row(y)
		for i := 0; i < len(row); i += step {
			if row[i+first]&row[i+last] != 0xff {
				return false
			}
		}
	}
	return true
}

func checkSize(width, height int) error {
	switch {
	case width < 1 || height < 1:
		return fmt.Errorf("a size of %dx%d holds no pixels", width, height)
	case width > MaxSide || height > MaxSide:
		return fmt.Errorf("%dx%d is past the limit of %d pixels a side; cut it into tiles", width, height, MaxSide)
	case width*height > MaxPixels:
		return fmt.Errorf("%dx%d is past the limit of %d pixels; cut it into tiles", width, height, MaxPixels)
	}
	return nil
}

// upright applies an EXIF or TIFF orientation, 2 to 8. Any other value leaves
// the picture as it is.
func (p *Picture) upright(orientation int) (*Picture, error) {
	if orientation < 2 || orientation > 8 {
		return p, nil
	}
	width, height := p.Width, p.Height
	if orientation >= 5 {
		width, height = height, width
	}
	turned, err := New(p.Format, width, height)
	if err != nil {
		return nil, err
	}
	turned.Metadata = p.Metadata
	turn(turned.raster(), p.raster(), orientation)
	return turned, nil
}

// raster is rows of pixels of any type.
type raster struct {
	pix                              []byte
	width, height, stride, pixelSize int
}

func (p *Picture) raster() raster {
	return raster{p.Pix, p.Width, p.Height, p.Stride, p.Format.PixelBytes()}
}

func turn(dst, src raster, orientation int) {
	// A step right or down in dst is one of these steps in src.
	size := src.pixelSize
	origin, right, down := 0, size, src.stride
	if orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8 {
		origin, right = (src.width-1)*size, -right
	}
	if orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7 {
		origin, down = origin+(src.height-1)*src.stride, -down
	}
	if orientation >= 5 {
		right, down = down, right
	}
	for y := range dst.height {
		for x := range dst.width {
			copy(dst.pix[y*dst.stride+x*size:][:size], src.pix[origin+y*down+x*right:])
		}
	}
}

package tiff

// #include "libtiff.h"
import "C"

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unsafe"
)

// MaxPageBytes is the limit on one page.
const MaxPageBytes = 1 << 30

// Reader reads the full-size pages of a file, one in memory at a time. It is quickest in order.
type Reader struct {
	// First is the first page, without its Data.
	First *Page
	// Encoding is the file's.
	Encoding Encoding
	// Skipped counts thumbnails and masks.
	Skipped int

	file        *os.File
	size        int64
	handle      *C.TIFF
	directories []int // of each page
	current     int   // the directory that libtiff has read
	contiguous  int   // the pages of an ImageJ stack that has one directory for all, as it has past 4 GiB
}

// Encoding is how a file stores its numbers.
type Encoding struct{ BigEndian, BigTIFF bool }

// NewReader checks that all of a file's pages are readable and alike. Close it after use, and then the file.
func NewReader(file *os.File) (*Reader, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	r := &Reader{file: file, size: info.Size()}
	// A mapped file that shrinks would kill the process.
	if r.handle, err = open(file, "rm"); err != nil {
		return nil, damage(err)
	}
	var magic [4]byte
	if _, err = file.ReadAt(magic[:], 0); err == nil {
		r.Encoding = Encoding{BigEndian: magic[0] == 'M', BigTIFF: magic[2]|magic[3] == C.TIFF_VERSION_BIG}
		err = r.findPages()
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Close releases what libtiff holds.
func (r *Reader) Close() { closeHandle(&r.handle) }

// Pages returns the number of pages, which is at least one.
func (r *Reader) Pages() int { return max(len(r.directories), r.contiguous) }

// damage tells a directory that lies past the end from other faults.
func damage(err error) error {
	if text := err.Error(); strings.HasPrefix(text, "Can not read TIFF") || strings.HasPrefix(text, "Cannot read TIFF") {
		return io.ErrUnexpectedEOF
	}
	return fmt.Errorf("cannot be decoded (%w); export it again as a plain TIFF", err)
}

func (r *Reader) findPages() error {
	for {
		if C.mg_tiff_long(r.handle, C.TIFFTAG_SUBFILETYPE)&(C.FILETYPE_REDUCEDIMAGE|C.FILETYPE_MASK) != 0 {
			r.Skipped++
		} else if err := r.addPage(); err != nil {
			return err
		}
		if C.TIFFLastDirectory(r.handle) != 0 {
			break
		}
		if err := r.seek(r.current + 1); err != nil {
			return err
		}
	}
	if r.First == nil {
		return errors.New("no full-size page, as in a camera's raw file; export it as PNG or plain TIFF")
	}
	if images := imageJCount(r.First.Description, "images"); images > len(r.directories) {
		plain := r.short(C.TIFFTAG_COMPRESSION) == C.COMPRESSION_NONE && C.TIFFIsTiled(r.handle) == 0 && !r.First.Planar && r.First.Bits%8 == 0
		if r.current > 0 || !plain || int64(images) > r.size/int64(r.First.Bytes()) {
			return fmt.Errorf("an ImageJ stack of %d pictures that holds fewer; copy or export it again", images)
		}
		r.contiguous = images
	}
	return nil
}

func (r *Reader) addPage() error {
	p, err := r.describe()
	switch {
	case err != nil && r.First != nil:
		return fmt.Errorf("page %d: %w", len(r.directories)+1, err)
	case err != nil:
		return err
	case r.First == nil:
		r.First = p
	case p.Shape != r.First.Shape:
		return fmt.Errorf("page %d is %s, but page 1 is %s; save the pages as a folder of pictures", len(r.directories)+1, p.Shape, r.First.Shape)
	}
	r.directories = append(r.directories, r.current)
	return nil
}

func (r *Reader) seek(directory int) error {
	err := call(func() bool {
		if directory < r.current {
			r.current = directory
			return C.TIFFSetDirectory(r.handle, C.tdir_t(directory)) != 0
		}
		for r.current < directory && C.TIFFReadDirectory(r.handle) != 0 {
			r.current++
		}
		return r.current == directory
	})
	if err != nil {
		return damage(err)
	}
	return nil
}

func (r *Reader) short(tag C.uint32_t) int { return int(C.mg_tiff_short(r.handle, tag, 1)) }
func (r *Reader) long(tag C.uint32_t) int  { return int(C.mg_tiff_long(r.handle, tag)) }

// describe returns the current directory as a page without Data.
func (r *Reader) describe() (*Page, error) {
	p := &Page{Tags: readTags(r.handle), Shape: Shape{
		Width: r.long(C.TIFFTAG_IMAGEWIDTH), Height: r.long(C.TIFFTAG_IMAGELENGTH),
		Samples: r.short(C.TIFFTAG_SAMPLESPERPIXEL), Bits: r.short(C.TIFFTAG_BITSPERSAMPLE),
		Format: SampleFormat(r.short(C.TIFFTAG_SAMPLEFORMAT)), Photometric: Photometric(r.short(C.TIFFTAG_PHOTOMETRIC)),
	}}
	p.Planar = p.Samples > 1 && r.short(C.TIFFTAG_PLANARCONFIG) == C.PLANARCONFIG_SEPARATE
	if p.Photometric == C.PHOTOMETRIC_YCBCR && r.short(C.TIFFTAG_COMPRESSION) == C.COMPRESSION_JPEG && !p.Planar {
		p.Photometric = RGB
		C.mg_tiff_set_number(r.handle, C.TIFFTAG_JPEGCOLORMODE, C.JPEGCOLORMODE_RGB)
	}
	var kinds *C.uint16_t
	count := C.mg_tiff_extra_samples(r.handle, &kinds)
	p.Extra = cloneShorts(kinds, int(count))
	if err := p.check(); err != nil {
		return nil, err
	}
	if p.Photometric == Palette {
		var channels [3]*C.uint16_t
		if p.Bits > 16 || p.Format != Unsigned || C.mg_tiff_colormap(r.handle, &channels[0]) == 0 {
			return nil, damage(errors.New("it lacks its palette"))
		}
		for i, channel := range channels {
			p.Colormap[i] = cloneShorts(channel, 1<<p.Bits)
		}
	}
	return p, nil
}

func cloneShorts(values *C.uint16_t, count int) []uint16 {
	return slices.Clone(unsafe.Slice((*uint16)(values), count))
}

func (p *Page) check() error {
	colors, known := map[Photometric]int{WhiteIsZero: 1, BlackIsZero: 1, Palette: 1, RGB: 3, CMYK: 4}[p.Photometric]
	wide := p.Bits == 16 || p.Bits == 32 || p.Bits == 64
	switch {
	case !known:
		return errors.New("its colors are Lab, YCbCr, a sensor's mosaic or the like; export it as gray, RGB or CMYK")
	case p.Format < Unsigned || p.Format > Float:
		return errors.New("complex or untyped samples cannot be read; save them as integers or floating point")
	case !wide && (p.Format == Float || p.Bits > 16):
		return fmt.Errorf("samples of %d bits cannot be read; save them with 32", p.Bits)
	case p.Samples-len(p.Extra) < colors || p.Width < 1 || p.Height < 1 || p.Bits < 1:
		return damage(fmt.Errorf("it claims to be %s", p.Shape))
	case float64(p.Width)*float64(p.Height)*float64(p.Samples*p.SampleBytes()) > MaxPageBytes:
		return fmt.Errorf("%s is past the limit of 1 GiB a page; cut it into tiles", p.Shape)
	}
	return nil
}

// Page reads page i, counted from zero. A file that is cut short gives io.ErrUnexpectedEOF.
func (r *Reader) Page(i int) (*Page, error) {
	if r.contiguous > 0 {
		return r.contiguousPage(i)
	}
	if err := r.seek(r.directories[i]); err != nil {
		return nil, err
	}
	p, err := r.describe()
	if err != nil {
		return nil, err
	}
	return p, r.readData(p)
}

// readData reads the page's tiles. A strip is a tile as wide as the page.
func (r *Reader) readData(p *Page) error {
	tiled := C.TIFFIsTiled(r.handle) != 0
	width, height := p.Width, min(r.long(C.TIFFTAG_ROWSPERSTRIP), p.Height)
	if tiled {
		width, height = r.long(C.TIFFTAG_TILEWIDTH), r.long(C.TIFFTAG_TILELENGTH)
	}
	planes, rowBytes := p.planes(width)
	if width < 1 || height < 1 || rowBytes > MaxPageBytes/height {
		return damage(fmt.Errorf("its tiles are %dx%d", width, height))
	}
	p.Data = make([]byte, p.Bytes())
	tile := make([]byte, rowBytes*height)
	var index C.uint32_t
	for plane := range planes {
		for top := 0; top < p.Height; top += height {
			for left := 0; left < p.Width; left += width {
				if err := r.readTile(index, tiled, tile); err != nil {
					return err
				}
				index++
				for y := range min(height, p.Height-top) {
					p.unpack(p.run(left, top+y, plane, min(width, p.Width-left)), tile[y*rowBytes:])
				}
			}
		}
	}
	return nil
}

func (r *Reader) readTile(index C.uint32_t, tiled bool, tile []byte) error {
	err := call(func() bool {
		if tiled {
			return C.TIFFReadEncodedTile(r.handle, index, unsafe.Pointer(&tile[0]), C.tmsize_t(len(tile))) >= 0
		}
		return C.TIFFReadEncodedStrip(r.handle, index, unsafe.Pointer(&tile[0]), C.tmsize_t(len(tile))) >= 0
	})
	switch {
	case err == nil:
		return nil
	case C.TIFFGetStrileOffset(r.handle, index)+C.TIFFGetStrileByteCount(r.handle, index) > C.uint64_t(r.size):
		return io.ErrUnexpectedEOF
	}
	return damage(err)
}

func (r *Reader) contiguousPage(i int) (*Page, error) {
	p := *r.First
	if p.Data = make([]byte, p.Bytes()); i > 0 {
		p.Description, p.arrays = "", nil
	}
	if _, err := r.file.ReadAt(p.Data, int64(C.TIFFGetStrileOffset(r.handle, 0))+int64(i)*int64(len(p.Data))); err != nil {
		return nil, err
	}
	if C.TIFFIsByteSwapped(r.handle) != 0 {
		for sample := range slices.Chunk(p.Data, p.SampleBytes()) {
			slices.Reverse(sample)
		}
	}
	return &p, nil
}

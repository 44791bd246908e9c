package picture

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/image/bmp"
	"golang.org/x/image/webp"
)

// ErrNotPicture reports a file whose content is of no known picture format.
var ErrNotPicture = errors.New("not a PNG, JPEG, TIFF, PGM, PPM, BMP or WebP picture")

// A page decodes one picture of a file.
type page func() (*Picture, error)

// Reader reads the pages of one file. Only a TIFF has more than one.
type Reader struct {
	file  *os.File
	pages []page
}

// Open recognizes a picture file by its content and checks its headers, so
// that a stack that cannot be read whole is refused before any work.
func Open(path string) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	r := &Reader{file: file}
	info, err := file.Stat()
	if err == nil {
		r.pages, err = findPages(io.NewSectionReader(file, 0, info.Size()))
	}
	if err != nil {
		r.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

// Pages returns the number of pictures in the file, which is at least one.
func (r *Reader) Pages() int { return len(r.pages) }

// Page decodes picture i, counted from zero, and turns it upright.
func (r *Reader) Page(i int) (*Picture, error) {
	p, err := r.pages[i]()
	switch {
	case err == nil:
		return p, nil
	case len(r.pages) > 1:
		return nil, fmt.Errorf("%s: page %d of %d: %w", r.file.Name(), i+1, len(r.pages), err)
	}
	return nil, fmt.Errorf("%s: %w", r.file.Name(), err)
}

// Close releases the file.
func (r *Reader) Close() {
	_ = r.file.Close() // it was only read
}

// Read returns the picture in a file. It refuses a stack.
func Read(path string) (*Picture, error) {
	r, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if r.Pages() > 1 {
		return nil, fmt.Errorf("%s: a stack of %d pages, where one picture is needed; save the page on its own", path, r.Pages())
	}
	return r.Page(0)
}

// HasExtension reports whether path is named like a picture that Open reads.
func HasExtension(path string) bool {
	return CanWrite(path) || slices.Contains([]string{".bmp", ".webp"}, extension(path))
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func findPages(file *io.SectionReader) ([]page, error) {
	var head [18]byte
	if _, err := file.ReadAt(head[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	has := func(offset int, magic string) bool { return strings.HasPrefix(string(head[offset:]), magic) }
	switch {
	case has(0, pngMagic):
		return onePage(file, png.DecodeConfig, png.Decode, readPNGHeader)
	case has(0, "\xff\xd8\xff"):
		return onePage(file, jpeg.DecodeConfig, jpeg.Decode, readJPEGHeader)
	case has(0, "II*\x00"), has(0, "MM\x00*"):
		return tiffPages(file)
	case has(0, "II+\x00"), has(0, "MM\x00+"):
		return nil, errors.New("a BigTIFF file, which cannot be read; save it as ordinary TIFF files of under 4 GiB")
	case has(0, "RIFF") && has(8, "WEBP"):
		return onePage(file, webp.DecodeConfig, webp.Decode, nil)
	case has(0, "BM") && has(15, "\x00\x00\x00"):
		return onePage(file, bmp.DecodeConfig, bmp.Decode, nil)
	case head[0] == 'P' && strings.IndexByte("2356", head[1]) >= 0 && (isSpace(head[2]) || head[2] == '#'):
		return []page{func() (*Picture, error) { return decodeNetpbm(fromStart(file)) }}, nil
	}
	return nil, ErrNotPicture
}

// header is what Go's decoders leave unread.
type header struct {
	Metadata
	orientation int
}

// onePage checks a file that one of Go's decoders reads. readHeader may be nil.
func onePage(
	file *io.SectionReader,
	config func(io.Reader) (image.Config, error),
	decode func(io.Reader) (image.Image, error),
	readHeader func(*bufio.Reader) (header, error),
) ([]page, error) {
	size, err := config(fromStart(file))
	if err != nil {
		return nil, undecodable(err)
	}
	if err := checkSize(size.Width, size.Height); err != nil {
		return nil, err
	}
	var head header
	if readHeader != nil {
		if head, err = readHeader(fromStart(file)); err != nil {
			return nil, err
		}
	}
	return []page{func() (*Picture, error) { return head.finish(decode(fromStart(file))) }}, nil
}

// finish turns a decoder's result into an upright picture.
func (h header) finish(img image.Image, err error) (*Picture, error) {
	if err != nil {
		return nil, undecodable(err)
	}
	p, err := FromImage(img)
	if err != nil {
		return nil, err
	}
	p.Metadata = h.Metadata
	return p.upright(h.orientation)
}

func fromStart(file *io.SectionReader) *bufio.Reader {
	return bufio.NewReader(io.NewSectionReader(file, 0, file.Size()))
}

var errCutShort = errors.New("the file is cut short; copy or export it again")

func undecodable(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutShort
	}
	return fmt.Errorf("cannot be decoded (%w); export it again as PNG or plain TIFF", err)
}

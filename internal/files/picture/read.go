package picture

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/image/bmp"
	"golang.org/x/image/webp"

	"github.com/mgvision/mgvision/internal/files/pipe"
	"github.com/mgvision/mgvision/internal/files/tiff"
)

// ErrNotPicture reports a file whose content is of no known picture format.
var ErrNotPicture = errors.New("not a PNG, JPEG, TIFF, GIF, PGM, PPM, BMP or WebP picture")

// Reader reads the pages of one file. Only a TIFF or a GIF has more than one.
type Reader struct {
	name  string
	file  *os.File
	pages int
	page  func(i int) (*Picture, error)

	stack     *tiff.Reader // nil unless it is a TIFF
	animation *animation   // nil unless it is a GIF
}

// Open recognizes a picture file by its content and checks its headers, so
// that a stack that cannot be read whole is refused before any work.
func Open(path string) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	return newReader(path, file)
}

// OpenAny is Open for a path that may also be a pipe, whose content is kept in a temporary file.
func OpenAny(ctx context.Context, path string) (*Reader, error) {
	if !pipe.Is(path) {
		return Open(path)
	}
	source := pipe.Open(ctx, path)
	defer source.Close()
	content := bufio.NewReader(source)
	head, err := content.Peek(headBytes)
	if err == nil || errors.Is(err, io.EOF) {
		if err = ErrNotPicture; openerOf(head) != nil {
			var file *os.File
			if file, err = pipe.Spool(content); err == nil {
				return newReader(pipe.Name(path), file)
			}
		}
	}
	return nil, fmt.Errorf("%s: %w", pipe.Name(path), err)
}

func newReader(name string, file *os.File) (*Reader, error) {
	r := &Reader{name: name, file: file, pages: 1}
	if err := r.open(); err != nil {
		r.Close()
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return r, nil
}

// Name returns what messages call the file.
func (r *Reader) Name() string { return r.name }

// Pages returns the number of pictures in the file, which is at least one.
func (r *Reader) Pages() int { return r.pages }

// Page decodes picture i, counted from zero, and turns it upright. It is quickest in order.
func (r *Reader) Page(i int) (*Picture, error) {
	p, err := r.page(i)
	return p, r.explain(i, err)
}

func (r *Reader) explain(page int, err error) error {
	switch {
	case err == nil:
		return nil
	case r.pages > 1:
		return fmt.Errorf("%s: page %d of %d: %w", r.name, page+1, r.pages, err)
	}
	return fmt.Errorf("%s: %w", r.name, err)
}

// Close releases the file.
func (r *Reader) Close() {
	if r.stack != nil {
		r.stack.Close()
	}
	_ = r.file.Close() // it was only read
}

// Read returns the picture in a file or a pipe. It refuses a stack.
func Read(ctx context.Context, path string) (*Picture, error) {
	r, err := OpenAny(ctx, path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if r.Pages() > 1 {
		return nil, fmt.Errorf("%s: a stack of %d pages, where one picture is needed; save the page on its own", r.name, r.Pages())
	}
	return r.Page(0)
}

// HasExtension reports whether path is named like a picture that Open reads.
func HasExtension(path string) bool {
	return CanWrite(path) || slices.Contains([]string{".bmp", ".webp"}, extension(path))
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// headBytes tell a picture's format.
const headBytes = 18

func (r *Reader) open() error {
	head := make([]byte, headBytes)
	if _, err := r.file.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if open := openerOf(head); open != nil {
		return open(r)
	}
	return ErrNotPicture
}

// openerOf returns the function that opens a file that starts so, or nil.
func openerOf(start []byte) func(*Reader) error {
	var head [headBytes]byte
	copy(head[:], start)
	has := func(offset int, magic string) bool { return strings.HasPrefix(string(head[offset:]), magic) }
	switch {
	case has(0, pngMagic):
		return onePage(png.DecodeConfig, png.Decode, readPNGHeader)
	case has(0, "\xff\xd8\xff"):
		return onePage(jpeg.DecodeConfig, jpeg.Decode, readJPEGHeader)
	case has(0, "II*\x00"), has(0, "MM\x00*"), has(0, "II+\x00"), has(0, "MM\x00+"):
		return (*Reader).openTIFF
	case has(0, gifMagic):
		return (*Reader).openGIF
	case has(0, "RIFF") && has(8, "WEBP"):
		return onePage(webp.DecodeConfig, decodeWebP, readWebPHeader)
	case has(0, "BM") && has(15, "\x00\x00\x00"):
		return onePage(bmp.DecodeConfig, bmp.Decode, func(*bufio.Reader) (header, error) { return header{}, nil })
	case head[0] == 'P' && strings.IndexByte("2356", head[1]) >= 0 && (isSpace(head[2]) || head[2] == '#'):
		return func(r *Reader) error {
			r.page = func(int) (*Picture, error) { return decodeNetpbm(r.fromStart()) }
			return nil
		}
	}
	return nil
}

// header is what Go's decoders leave unread.
type header struct {
	Metadata
	orientation int
}

// onePage opens a file that one of Go's decoders reads.
func onePage(
	config func(io.Reader) (image.Config, error),
	decode func(io.Reader) (image.Image, error),
	readHeader func(*bufio.Reader) (header, error),
) func(*Reader) error {
	return func(r *Reader) error {
		head, err := readHeader(r.fromStart())
		if err != nil {
			return err
		}
		size, err := config(r.fromStart())
		if err != nil {
			return undecodable(err)
		}
		r.page = func(int) (*Picture, error) { return head.finish(decode(r.fromStart())) }
		return checkSize(size.Width, size.Height)
	}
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

func (r *Reader) fromStart() *bufio.Reader {
	return bufio.NewReader(io.NewSectionReader(r.file, 0, math.MaxInt64))
}

var errCutShort = errors.New("the file is cut short; copy or export it again")

func undecodable(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutShort
	}
	return fmt.Errorf("cannot be decoded (%w); export it again as PNG or plain TIFF", err)
}

// Package flowfile reads and writes fields of optical flow, and measures one
// against another. It does not import GStreamer.
package flowfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/mgvision/mgvision/internal/files/picture"
)

// Field is a grid of vectors, in pixels, x right and y down.
type Field struct {
	Width, Height int
	Vectors       []float32 // u, v pairs, row after row
}

// A Middlebury .flo file is this tag, the width and the height as int32, and
// then the vectors as float32, all little-endian.
const (
	floTag         = "PIEH"
	floHeaderBytes = 12
)

// chunk is the numbers in one read or write.
const chunk = 1 << 14

// WriteFlo writes f as a .flo file.
func WriteFlo(w io.Writer, f Field) error {
	header := binary.LittleEndian.AppendUint32([]byte(floTag), uint32(f.Width))
	return writeField(w, binary.LittleEndian.AppendUint32(header, uint32(f.Height)), f)
}

func writeField(w io.Writer, header []byte, f Field) error {
	pending := append(make([]byte, 0, len(header)+4*chunk), header...)
	for numbers := range slices.Chunk(f.Vectors, chunk) {
		for _, number := range numbers {
			pending = binary.LittleEndian.AppendUint32(pending, math.Float32bits(number))
		}
		if _, err := w.Write(pending); err != nil {
			return err
		}
		pending = pending[:0]
	}
	return nil
}

// ReadFlo reads the .flo file for pictures of that size. One of another size is
// refused from its header, so no file decides how much is allocated.
func ReadFlo(path string, width, height int) (Field, error) {
	file, err := os.Open(path)
	if err != nil {
		return Field{}, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	defer func() { _ = file.Close() }() // it was only read
	f, err := decodeFlo(file, width, height)
	if failed, ok := errors.AsType[*os.PathError](err); ok {
		err = failed.Err
	}
	if err != nil {
		return Field{}, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func decodeFlo(r io.Reader, width, height int) (Field, error) {
	if err := readFloHeader(r, width, height); err != nil {
		return Field{}, err
	}
	f := Field{Width: width, Height: height, Vectors: make([]float32, 2*width*height)}
	raw, offset := make([]byte, 4*chunk), floHeaderBytes
	for numbers := range slices.Chunk(f.Vectors, chunk) {
		n, err := io.ReadFull(r, raw[:4*len(numbers)])
		if offset += n; err != nil {
			return Field{}, cutShort(err, offset)
		}
		for i := range numbers {
			numbers[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
		}
	}
	if n, _ := io.ReadFull(r, raw[:1]); n > 0 {
		return Field{}, fmt.Errorf("damaged: it goes on past the %d bytes of a %dx%d field; copy or export it again", offset, width, height)
	}
	return f, nil
}

func readFloHeader(r io.Reader, width, height int) error {
	var header [floHeaderBytes]byte
	n, err := io.ReadFull(r, header[:])
	if tag := min(n, len(floTag)); string(header[:tag]) != floTag[:tag] {
		return fmt.Errorf("not a .flo file, which starts with %q; convert it to Middlebury's format", floTag)
	}
	if err != nil {
		return cutShort(err, n)
	}
	w, h := int(int32(binary.LittleEndian.Uint32(header[4:]))), int(int32(binary.LittleEndian.Uint32(header[8:])))
	switch {
	case w < 1 || h < 1:
		return fmt.Errorf("damaged: its header says %dx%d; copy or export it again", w, h)
	case w > picture.MaxSide || h > picture.MaxSide || w*h > picture.MaxPixels:
		return fmt.Errorf("its header says %dx%d, past the limit of %d a side and %d in all; check that it is not damaged",
			w, h, picture.MaxSide, picture.MaxPixels)
	case w != width || h != height:
		return fmt.Errorf("the field is %dx%d and the pictures are %dx%d; give the one that belongs to them", w, h, width, height)
	}
	return nil
}

func cutShort(err error, offset int) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("cut short at byte %d; copy or export it again", offset)
	}
	return err
}

package tiff

// #include "libtiff.h"
import "C"

import (
	"os"
	"unsafe"
)

// Writer appends pages to a file, compressed with Deflate.
type Writer struct {
	file     *os.File
	encoding Encoding
	pages    int
	handle   *C.TIFF
}

// NewWriter starts a file of that many pages, which is a BigTIFF also if they may not fit any other.
// It is whole after the last. Close it after use, and then the file.
func NewWriter(file *os.File, encoding Encoding, pages int) *Writer {
	return &Writer{file: file, encoding: encoding, pages: pages}
}

// Close releases what libtiff holds.
func (w *Writer) Close() { closeHandle(&w.handle) }

func (w *Writer) start(p *Page) (err error) {
	const safeBytes, directoryBytes = 4e9, 1024
	mode := "wl"
	if w.encoding.BigEndian {
		mode = "wb"
	}
	if w.encoding.BigTIFF || w.pages*(p.Bytes()+directoryBytes) > safeBytes {
		mode += "8"
	}
	w.handle, err = open(w.file, mode)
	return err
}

// Write appends a page.
func (w *Writer) Write(p *Page) error {
	const stripBytes = 1 << 20
	if w.handle == nil {
		if err := w.start(p); err != nil {
			return err
		}
	}
	planes, rowBytes := p.planes(p.Width)
	rows := min(max(stripBytes/rowBytes, 1), p.Height)
	if err := call(func() bool { return w.describe(p, rows) }); err != nil {
		return err
	}
	if err := p.write(w.handle); err != nil {
		return err
	}
	return call(func() bool {
		var strip []byte
		var index C.uint32_t
		for plane := range planes {
			for top := 0; top < p.Height; top += rows {
				strip = strip[:0]
				for y := top; y < min(top+rows, p.Height); y++ {
					strip = p.pack(strip, p.run(0, y, plane, p.Width))
				}
				if C.TIFFWriteEncodedStrip(w.handle, index, unsafe.Pointer(&strip[0]), C.tmsize_t(len(strip))) < 0 {
					return false
				}
				index++
			}
		}
		return C.TIFFWriteDirectory(w.handle) != 0
	})
}

func (w *Writer) describe(p *Page, rows int) bool {
	planar, predictor := C.PLANARCONFIG_CONTIG, C.PREDICTOR_NONE
	if p.Planar {
		planar = C.PLANARCONFIG_SEPARATE
	}
	if p.Format != Float && (p.Bits == 8 || p.Bits == 16) { // few readers know any other
		predictor = C.PREDICTOR_HORIZONTAL
	}
	for _, field := range [][2]int{
		{C.TIFFTAG_IMAGEWIDTH, p.Width},
		{C.TIFFTAG_IMAGELENGTH, p.Height},
		{C.TIFFTAG_SAMPLESPERPIXEL, p.Samples},
		{C.TIFFTAG_BITSPERSAMPLE, p.Bits},
		{C.TIFFTAG_SAMPLEFORMAT, int(p.Format)},
		{C.TIFFTAG_PHOTOMETRIC, int(p.Photometric)},
		{C.TIFFTAG_PLANARCONFIG, planar},
		{C.TIFFTAG_ROWSPERSTRIP, rows},
		{C.TIFFTAG_COMPRESSION, C.COMPRESSION_ADOBE_DEFLATE},
		{C.TIFFTAG_ZIPQUALITY, 1}, // higher levels gain little on photographs
		{C.TIFFTAG_PREDICTOR, predictor},
	} {
		if C.mg_tiff_set_number(w.handle, C.uint32_t(field[0]), C.uint32_t(field[1])) == 0 {
			return false
		}
	}
	first := func(values []uint16) *C.uint16_t { return (*C.uint16_t)(&values[0]) }
	if len(p.Extra) > 0 && C.mg_tiff_set_extra_samples(w.handle, C.uint16_t(len(p.Extra)), first(p.Extra)) == 0 {
		return false
	}
	return p.Photometric != Palette || C.mg_tiff_set_colormap(w.handle, first(p.Colormap[0]), first(p.Colormap[1]), first(p.Colormap[2])) != 0
}

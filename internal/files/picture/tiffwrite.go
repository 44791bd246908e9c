package picture

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"slices"
)

const (
	tiffHeader = "MM\x00*\x00\x00\x00\x08" // big-endian, with the first directory straight after
	stripBytes = 1 << 20

	compressionDeflate  = 8
	predictorHorizontal = 2
	photometricGray     = 1
	photometricRGB      = 2
	alphaStraight       = 2
)

// writeTIFFPage appends a directory, its long values and its strips. It exists
// because golang.org/x/image/tiff writes one page only, and color always with
// alpha.
func writeTIFFPage(w *Writer, p *Picture) error {
	var head []byte
	if w.bytes == 0 {
		head = []byte(tiffHeader)
	}
	start := w.bytes + int64(len(head))

	channels, photometric := 3, photometricRGB
	if p.Format.Gray() {
		channels, photometric = 1, photometricGray
	} else if !p.Opaque() {
		channels = 4
	}
	rows := min(max(stripBytes/p.Stride, 1), p.Height)
	var strips []byte
	var offsets, sizes []int
	for y := 0; y < p.Height; y += rows {
		strip := p.tiffStrip(y, min(y+rows, p.Height), channels)
		offsets, sizes = append(offsets, len(strips)), append(sizes, len(strip))
		strips = padded(append(strips, strip...))
	}

	fields := append([]tiffField{
		numbers(tagWidth, typeLong, p.Width),
		numbers(tagHeight, typeLong, p.Height),
		numbers(tagBitsPerSample, typeShort, slices.Repeat([]int{p.Format.Depth()}, channels)...),
		numbers(tagCompression, typeShort, compressionDeflate),
		numbers(tagPhotometric, typeShort, photometric),
		numbers(tagSamplesPerPixel, typeShort, channels),
		numbers(tagRowsPerStrip, typeLong, rows),
		numbers(tagStripByteCounts, typeLong, sizes...),
		numbers(tagPredictor, typeShort, predictorHorizontal),
	}, p.Metadata.tiffFields...)
	if channels == 4 {
		fields = append(fields, numbers(tagExtraSamples, typeShort, alphaStraight))
	}
	if icc := p.profile(); icc != nil {
		fields = append(fields, tiffField{tag: tagProfile, kind: typeUndefined, data: icc})
	}
	directory := func(next int64) []byte {
		return encodeDirectory(slices.Concat(fields, []tiffField{numbers(tagStripOffsets, typeLong, offsets...)}), start, next)
	}

	// The directory's size does not depend on the offsets in it.
	firstStrip := start + int64(len(directory(0)))
	for i := range offsets {
		offsets[i] += int(firstStrip)
	}
	w.bytes = firstStrip + int64(len(strips))
	if w.bytes > math.MaxUint32 {
		return errors.New("past TIFF's limit of 4 GiB; split the stack")
	}
	next := w.bytes
	if w.left == 0 {
		next = 0
	}
	return w.writeAll(head, directory(next), strips)
}

// tiffStrip compresses rows top to bottom-1, each sample stored as the
// difference from its left neighbor.
func (p *Picture) tiffStrip(top, bottom, channels int) []byte {
	size := p.Format.Depth() / 8
	left := size * channels
	var strip []byte
	for y := top; y < bottom; y++ {
		start := len(strip)
		strip = p.appendRow(strip, y, channels, 1<<p.Format.Depth()-1)
		for i := len(strip) - size; i >= start+left; i -= size {
			if size == 1 {
				strip[i] -= strip[i-left]
			} else {
				binary.BigEndian.PutUint16(strip[i:], binary.BigEndian.Uint16(strip[i:])-binary.BigEndian.Uint16(strip[i-left:]))
			}
		}
	}
	return deflate(strip)
}

// numbers returns a field of typeShort or typeLong.
func numbers(tag, kind uint16, values ...int) tiffField {
	f := tiffField{tag: tag, kind: kind}
	for _, v := range values {
		if kind == typeShort {
			f.data = binary.BigEndian.AppendUint16(f.data, uint16(v))
		} else {
			f.data = binary.BigEndian.AppendUint32(f.data, uint32(v))
		}
	}
	return f
}

// encodeDirectory returns a directory that will lie at offset start, followed
// by the values that do not fit in their entries. It sorts fields.
func encodeDirectory(fields []tiffField, start, next int64) []byte {
	slices.SortFunc(fields, func(a, b tiffField) int { return cmp.Compare(a.tag, b.tag) })
	order := binary.BigEndian
	valuesAt := start + int64(2+entryBytes*len(fields)+4)
	var values []byte
	dir := order.AppendUint16(nil, uint16(len(fields)))
	for _, f := range fields {
		dir = order.AppendUint16(order.AppendUint16(dir, f.tag), f.kind)
		dir = order.AppendUint32(dir, uint32(len(f.data)/typeBytes[f.kind]))
		if len(f.data) <= 4 {
			dir = append(append(dir, f.data...), make([]byte, 4-len(f.data))...)
			continue
		}
		dir = order.AppendUint32(dir, uint32(valuesAt+int64(len(values))))
		values = padded(append(values, f.data...))
	}
	return append(order.AppendUint32(dir, uint32(next)), values...)
}

// padded makes b's length even, as TIFF's offsets must be.
func padded(b []byte) []byte { return append(b, make([]byte, len(b)%2)...) }

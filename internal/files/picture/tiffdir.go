package picture

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// The TIFF tags that this package reads or writes itself.
const (
	tagSubfileType     = 254
	tagWidth           = 256
	tagHeight          = 257
	tagBitsPerSample   = 258
	tagCompression     = 259
	tagPhotometric     = 262
	tagDescription     = 270
	tagStripOffsets    = 273
	tagOrientation     = 274
	tagSamplesPerPixel = 277
	tagRowsPerStrip    = 278
	tagStripByteCounts = 279
	tagXResolution     = 282
	tagYResolution     = 283
	tagPlanar          = 284
	tagResolutionUnit  = 296
	tagPredictor       = 317
	tagExtraSamples    = 338
	tagSampleFormat    = 339
	tagProfile         = 34675
)

// The types of a TIFF field.
const (
	typeByte      = 1
	typeASCII     = 2
	typeShort     = 3
	typeLong      = 4
	typeRational  = 5
	typeUndefined = 7
)

// entryBytes is the size of a directory entry: tag, type, count, and the value
// itself or, if it takes over four bytes, its offset.
const entryBytes = 12

// typeBytes is the size of one value of each type.
var typeBytes = map[uint16]int{typeByte: 1, typeASCII: 1, typeShort: 2, typeLong: 4, typeRational: 8, typeUndefined: 1}

// tiffField is a tag with its values, which are big-endian.
type tiffField struct {
	tag, kind uint16
	data      []byte
}

// tiffFile is a TIFF file or an EXIF block, which has the same structure.
type tiffFile struct {
	*io.SectionReader
	order binary.ByteOrder
}

// tiffDirectory describes one page.
type tiffDirectory struct {
	file         tiffFile
	offset, next uint32
	entries      []byte
}

// openTIFF reads the file's header, which gives the first directory's offset.
func openTIFF(r *io.SectionReader) (file tiffFile, first uint32, err error) {
	file.SectionReader = r
	head, err := file.bytes(0, 8)
	if err != nil {
		return file, 0, err
	}
	switch string(head[:2]) {
	case "II":
		file.order = binary.LittleEndian
	case "MM":
		file.order = binary.BigEndian
	default:
		return file, 0, errors.New("no TIFF byte order")
	}
	return file, file.order.Uint32(head[4:]), nil
}

func (f tiffFile) bytes(offset, size int64) ([]byte, error) {
	if offset+size > f.Size() {
		return nil, errCutShort
	}
	data := make([]byte, size)
	_, err := f.ReadAt(data, offset)
	return data, err
}

func (f tiffFile) directory(offset uint32) (tiffDirectory, error) {
	count, err := f.bytes(int64(offset), 2)
	if err != nil {
		return tiffDirectory{}, err
	}
	size := entryBytes * int64(f.order.Uint16(count))
	body, err := f.bytes(int64(offset)+2, size+4)
	if err != nil {
		return tiffDirectory{}, err
	}
	return tiffDirectory{file: f, offset: offset, next: f.order.Uint32(body[size:]), entries: body[:size]}, nil
}

// field returns a tag's values. It has no data if the tag is absent or damaged.
func (d tiffDirectory) field(tag uint16) tiffField {
	order := d.file.order
	for entry := range slices.Chunk(d.entries, entryBytes) {
		kind := order.Uint16(entry[2:])
		size := int64(typeBytes[kind]) * int64(order.Uint32(entry[4:]))
		if order.Uint16(entry) != tag || size == 0 || size > maxMetadata {
			continue
		}
		data := slices.Clone(entry[8:][:min(size, 4)])
		if size > 4 {
			var err error
			if data, err = d.file.bytes(int64(order.Uint32(entry[8:])), size); err != nil {
				break
			}
		}
		if order == binary.LittleEndian {
			for word := range slices.Chunk(data, min(typeBytes[kind], 4)) {
				slices.Reverse(word)
			}
		}
		return tiffField{tag: tag, kind: kind, data: data}
	}
	return tiffField{}
}

// number returns a tag's first value, or 0 if it has none.
func (d tiffDirectory) number(tag uint16) int {
	switch f := d.field(tag); f.kind {
	case typeByte:
		return int(f.data[0])
	case typeShort:
		return int(binary.BigEndian.Uint16(f.data))
	case typeLong:
		return int(binary.BigEndian.Uint32(f.data))
	}
	return 0
}

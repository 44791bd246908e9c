package picture

import (
	"bytes"
	"encoding/binary"
	"slices"
)

const exifPrefix = "Exif\x00\x00"

// takeEXIF notes the orientation in an EXIF block, and keeps the block as that of an upright picture.
func (h *header) takeEXIF(block []byte) {
	const tagOrientation, entryBytes = 274, 12
	exif := slices.Clone(bytes.TrimPrefix(block, []byte(exifPrefix)))
	if h.exif != nil || len(exif) < 8 {
		return
	}
	h.exif = exif
	var order binary.ByteOrder = binary.LittleEndian
	if exif[0] == 'M' {
		order = binary.BigEndian
	}
	directory := exif[min(int64(order.Uint32(exif[4:])), int64(len(exif))):]
	if len(directory) < 2 {
		return
	}
	entries, size := directory[2:], entryBytes*int(order.Uint16(directory))
	for at := 0; at < size && at+entryBytes <= len(entries); at += entryBytes {
		if order.Uint16(entries[at:]) == tagOrientation {
			h.orientation = int(order.Uint16(entries[at+8:]))
			order.PutUint16(entries[at+8:], 1)
		}
	}
	if h.orientation > 1 && size+4 <= len(entries) {
		order.PutUint32(entries[size:], 0) // unlinks the thumbnail, which has not been turned
	}
}

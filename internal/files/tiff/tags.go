package tiff

// #include "libtiff.h"
import "C"

import (
	"bytes"
	"fmt"
	"slices"
	"unsafe"
)

// Tags is what a page says besides its samples.
type Tags struct {
	Description    string
	Profile        []byte // ICC
	Orientation    int
	Resolution     [2]float64 // pixels a unit, across and down; zero if unknown
	ResolutionUnit int

	// Lost names the tags that a Writer cannot carry over.
	Lost []string

	arrays []array
}

// array is a tag that is copied without being understood.
type array struct {
	tag    C.uint32_t
	kind   C.TIFFDataType
	count  C.uint32_t
	values []byte
}

// Text and doubles are always copied. Other types may hold offsets into the file, and these are known not to.
var selfContained = []C.uint32_t{
	C.TIFFTAG_XMLPACKET, C.TIFFTAG_RICHTIFFIPTC, C.TIFFTAG_PHOTOSHOP,
	34735,        // GeoTIFF's keys
	50838, 50839, // ImageJ's labels, ranges, look-up tables and regions
}

// These say how the samples were stored, and so nothing of the new file.
var ofStorage = []C.uint32_t{C.TIFFTAG_REFERENCEBLACKWHITE, C.TIFFTAG_YCBCRCOEFFICIENTS, C.TIFFTAG_INKSET, C.TIFFTAG_PREDICTOR}

// Others reports whether there are tags that only a TIFF holds.
func (t Tags) Others() bool {
	return t.Description != "" || len(t.Lost) > 0 || slices.ContainsFunc(t.arrays, func(a array) bool { return a.tag != C.TIFFTAG_SOFTWARE })
}

func readTags(file *C.TIFF) Tags {
	t := Tags{
		Orientation:    int(C.mg_tiff_short(file, C.TIFFTAG_ORIENTATION, 1)),
		Resolution:     [2]float64{float64(C.mg_tiff_float(file, C.TIFFTAG_XRESOLUTION)), float64(C.mg_tiff_float(file, C.TIFFTAG_YRESOLUTION))},
		ResolutionUnit: int(C.mg_tiff_short(file, C.TIFFTAG_RESOLUTIONUNIT, C.RESUNIT_INCH)),
	}
	var values unsafe.Pointer
	if C.mg_tiff_array(file, C.TIFFFindField(file, C.TIFFTAG_SUBIFD, C.TIFF_ANY), &values) > 0 {
		t.Lost = append(t.Lost, "SubIFDs")
	}
	for i := range C.TIFFGetTagListCount(file) {
		tag := C.TIFFGetTagListEntry(file, i)
		field := C.TIFFFindField(file, tag, C.TIFF_ANY)
		if field == nil || slices.Contains(ofStorage, tag) {
			continue
		}
		a := array{tag: tag, kind: C.TIFFFieldDataType(field)}
		rational := a.kind == C.TIFF_RATIONAL || a.kind == C.TIFF_SRATIONAL // which libtiff holds in another size
		if a.kind == C.TIFF_ASCII || a.kind == C.TIFF_DOUBLE || tag == C.TIFFTAG_ICCPROFILE || slices.Contains(selfContained, tag) && !rational {
			if a.count = C.mg_tiff_array(file, field, &values); a.count > 0 {
				a.values = C.GoBytes(values, C.int(a.count)*C.TIFFDataWidth(a.kind))
			}
		}
		switch {
		case a.count == 0:
			t.Lost = append(t.Lost, C.GoString(C.TIFFFieldName(field)))
		case tag == C.TIFFTAG_IMAGEDESCRIPTION:
			t.Description = string(bytes.TrimRight(a.values, "\x00"))
		case tag == C.TIFFTAG_ICCPROFILE:
			t.Profile = a.values
		default:
			t.arrays = append(t.arrays, a)
		}
	}
	return t
}

func (t Tags) write(file *C.TIFF) error {
	arrays := slices.Clone(t.arrays)
	if t.Description != "" {
		arrays = append(arrays, array{C.TIFFTAG_IMAGEDESCRIPTION, C.TIFF_ASCII, C.uint32_t(len(t.Description) + 1), []byte(t.Description + "\x00")})
	}
	if len(t.Profile) > 0 {
		arrays = append(arrays, array{C.TIFFTAG_ICCPROFILE, C.TIFF_UNDEFINED, C.uint32_t(len(t.Profile)), t.Profile})
	}
	for _, a := range arrays {
		if err := call(func() bool {
			return C.mg_tiff_set_array(file, a.tag, a.kind, a.count, unsafe.Pointer(&a.values[0])) != 0
		}); err != nil {
			return fmt.Errorf("tag %d: %w", a.tag, err)
		}
	}
	if t.Orientation > 1 {
		C.mg_tiff_set_number(file, C.TIFFTAG_ORIENTATION, C.uint32_t(t.Orientation))
	}
	if t.Resolution[0] > 0 && t.Resolution[1] > 0 {
		C.mg_tiff_set_float(file, C.TIFFTAG_XRESOLUTION, C.double(t.Resolution[0]))
		C.mg_tiff_set_float(file, C.TIFFTAG_YRESOLUTION, C.double(t.Resolution[1]))
		C.mg_tiff_set_number(file, C.TIFFTAG_RESOLUTIONUNIT, C.uint32_t(t.ResolutionUnit))
	}
	return nil
}

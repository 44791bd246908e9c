package picture

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"golang.org/x/image/tiff"
)

func tagged(fields ...tiffField) *Picture {
	p := random(RGB, 4, 4, 1)
	p.Metadata.tiffFields = fields
	return p
}

func describedAs(text string) tiffField {
	return tiffField{tag: tagDescription, kind: typeASCII, data: []byte(text + "\x00")}
}

func TestStackRoundTrip(t *testing.T) {
	// Each page takes two strips.
	stack := []*Picture{random(Gray16, 1025, 520, 1), random(Gray16, 1025, 520, 2), random(Gray16, 1025, 520, 3)}
	if !slices.EqualFunc(must(decode(encode(t, "a.tif", stack...))), stack, same) {
		t.Error("the stack changed")
	}
}

func TestLittleEndianTIFF(t *testing.T) {
	p := random(Gray16, 9, 4, 1)
	var file bytes.Buffer
	if err := tiff.Encode(&file, p.Image(), nil); err != nil {
		t.Fatal(err)
	}
	got := must(decode(file.Bytes()))[0]
	if !same(got, p) {
		t.Error("the picture changed")
	}
	if x := got.Metadata.tiffFields[0]; x.tag != tagXResolution || string(x.data) != "\x00\x00\x00\x48\x00\x00\x00\x01" {
		t.Errorf("the first field is %v; want a resolution of 72/1", x)
	}
}

func TestImageJDescriptionIsKept(t *testing.T) {
	file := encode(t, "a.tif", tagged(describedAs("ImageJ=1.54\nimages=2\nunit=nm\n")), tagged())
	if !bytes.Equal(encode(t, "a.tif", must(decode(file))...), file) {
		t.Error("the file changed")
	}
}

func TestThumbnailsAreNoPages(t *testing.T) {
	full := random(Gray8, 16, 16, 1)
	got := must(decode(encode(t, "a.tif", tagged(numbers(tagSubfileType, typeLong, 1)), full)))
	if len(got) != 1 || !same(got[0], full) {
		t.Errorf("%d pages; want the full-size one alone", len(got))
	}
}

func TestTIFFRefusals(t *testing.T) {
	loop := encode(t, "a.tif", tagged())
	binary.BigEndian.PutUint32(loop[10+entryBytes*int(loop[9]):], 8)
	two := encode(t, "a.tif", tagged(), tagged())
	for want, file := range map[string][]byte{
		"page 2 is 4x4 with 1x16 bits": encode(t, "a.tif", tagged(), random(Gray16, 4, 4, 1)),
		"page 2: signed or floating":   encode(t, "a.tif", tagged(), tagged(numbers(tagSampleFormat, typeShort, 3))),
		"separate planes":              encode(t, "a.tif", tagged(numbers(tagPlanar, typeShort, 2))),
		"ImageJ stack of 900":          encode(t, "a.tif", tagged(describedAs("ImageJ=1.54\nimages=900\n"))),
		"no full-size page":            encode(t, "a.tif", tagged(numbers(tagSubfileType, typeLong, 1))),
		"BigTIFF":                      []byte("II+\x00\x08\x00\x00\x00"),
		"loop":                         loop,
		"cut short":                    two[:len(two)/2+20],
	} {
		_, err := decode(file)
		wantError(t, err, want)
	}
}

func FuzzTIFF(f *testing.F) {
	f.Add(encode(f, "a.tif", tagged(describedAs("ImageJ=1\nimages=2"), numbers(tagOrientation, typeShort, 6)), tagged()))
	f.Add(encode(f, "a.tif", random(ARGB64, 2, 2, 1)))
	f.Fuzz(checkDecode)
}

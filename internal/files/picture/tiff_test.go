package picture

import (
	"bytes"
	"slices"
	"testing"

	"golang.org/x/image/tiff"
)

func describedAs(text string) *Picture {
	p := random(RGB, 4, 4, 1)
	p.Metadata.tiffTags.Description = text
	return p
}

func TestStackRoundTrip(t *testing.T) {
	stack := []*Picture{random(Gray16, 1025, 520, 1), random(Gray16, 1025, 520, 2), random(Gray16, 1025, 520, 3)}
	if !slices.EqualFunc(must(decode(encode(t, "a.tif", stack...))), stack, same) {
		t.Error("the stack changed")
	}
}

func TestAnotherEncodersTIFF(t *testing.T) {
	p := random(Gray16, 9, 4, 1)
	var file bytes.Buffer
	if err := tiff.Encode(&file, p.Image(), nil); err != nil {
		t.Fatal(err)
	}
	got := must(decode(file.Bytes()))[0]
	if !same(got, p) {
		t.Error("the picture changed")
	}
	if resolution := got.Metadata.tiffTags.Resolution; resolution != [2]float64{72, 72} {
		t.Errorf("the resolution is %v; want 72", resolution)
	}
}

func TestImageJDescriptionIsKept(t *testing.T) {
	file := encode(t, "a.tif", describedAs("ImageJ=1.54\nimages=2\nunit=nm\n"), describedAs(""))
	if !bytes.Equal(encode(t, "a.tif", must(decode(file))...), file) {
		t.Error("the file changed")
	}
}

func TestTIFFRefusals(t *testing.T) {
	plain := describedAs("")
	two := encode(t, "a.tif", plain, plain)
	for want, file := range map[string][]byte{
		"page 2 is 4x4": encode(t, "a.tif", plain, random(Gray16, 4, 4, 1)),
		"cut short":     two[:len(two)/2+20],
	} {
		_, err := decode(file)
		wantError(t, err, want)
	}
}

func FuzzTIFF(f *testing.F) {
	f.Add(encode(f, "a.tif", describedAs("ImageJ=1\nimages=2"), describedAs("")))
	f.Add(encode(f, "a.tif", random(ARGB64, 2, 2, 1)))
	f.Fuzz(checkDecode)
}

package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/bmp"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// random returns a picture of random samples; its alpha includes zero.
func random(format Format, width, height int, seed byte) *Picture {
	p := must(New(format, width, height))
	source := rand.NewChaCha8([32]byte{seed})
	for y := range height {
		must(source.Read(p.Row(y)))
	}
	format.put(p.Row(0), 0, color.NRGBA64{R: 0x1212, G: 0x3434, B: 0x5656})
	return p
}

func encode(t testing.TB, name string, pages ...*Picture) []byte {
	t.Helper()
	file := must(os.Create(filepath.Join(t.TempDir(), name)))
	defer file.Close()
	w := must(NewWriter(file, name, len(pages)))
	defer w.Close()
	for _, p := range pages {
		if err := w.Write(p); err != nil {
			t.Fatal(err)
		}
	}
	return must(os.ReadFile(file.Name()))
}

func decode(data []byte) ([]*Picture, error) {
	file := must(os.CreateTemp("", "picture"))
	defer os.Remove(file.Name())
	defer file.Close()
	must(file.Write(data))
	reader, err := Open(file.Name())
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	var pictures []*Picture
	for i := range reader.Pages() {
		p, err := reader.Page(i)
		if err != nil {
			return nil, err
		}
		pictures = append(pictures, p)
	}
	return pictures, nil
}

func same(a, b *Picture) bool {
	return a.Format == b.Format && a.Width == b.Width && a.Height == b.Height && bytes.Equal(a.Pix, b.Pix)
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v; want one with %q", err, want)
	}
}

func TestLosslessRoundTrips(t *testing.T) {
	all := []Format{Gray8, Gray16, RGB, RGBA, ARGB64}
	for name, formats := range map[string][]Format{"a.png": all, "a.TIFF": all, "a.pgm": all[:2], "a.pnm": all[:3]} {
		for _, format := range formats {
			for _, size := range []image.Point{{1, 1}, {13, 7}} {
				p := random(format, size.X, size.Y, 1)
				if got := must(decode(encode(t, name, p))); !same(got[0], p) {
					t.Errorf("%s, %s, %v: the picture changed", name, format, size)
				}
			}
		}
	}
}

func TestPalettes(t *testing.T) {
	for _, c := range []struct {
		entry color.Color
		want  []byte
	}{
		{color.Gray{Y: 9}, []byte{9}},
		{color.RGBA{R: 1, G: 2, B: 3, A: 255}, []byte{1, 2, 3}},
		{color.NRGBA{R: 200, G: 100, B: 50, A: 1}, []byte{200, 100, 50, 1}},
	} {
		var file bytes.Buffer
		if err := png.Encode(&file, image.NewPaletted(image.Rect(0, 0, 1, 1), color.Palette{c.entry})); err != nil {
			t.Fatal(err)
		}
		if got := must(decode(file.Bytes()))[0].Row(0); !bytes.Equal(got, c.want) {
			t.Errorf("entry %v gave %v, want %v", c.entry, got, c.want)
		}
	}
}

func TestContentDecidesTheFormat(t *testing.T) {
	p := random(RGB, 5, 3, 1)
	var file bytes.Buffer
	if err := bmp.Encode(&file, p.Image()); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "really a bitmap.jpg")
	if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	if !same(must(Read(t.Context(), path)), p) {
		t.Error("the picture changed")
	}
	_, err := decode([]byte("BMW and other words of a text file"))
	wantError(t, err, ErrNotPicture.Error())
}

func TestOrientations(t *testing.T) {
	stored := &Picture{Format: Gray8, Width: 3, Height: 2, Stride: 4, Pix: []byte("abc.def.")}
	for orientation, want := range []string{
		"abc def", "abc def", "cba fed", "fed cba", "def abc", "ad be cf", "da eb fc", "fc eb da", "cf be ad", "abc def",
	} {
		p := must(stored.upright(orientation))
		var rows []string
		for y := range p.Height {
			rows = append(rows, string(p.Row(y)))
		}
		if got := strings.Join(rows, " "); got != want {
			t.Errorf("orientation %d gave %q, want %q", orientation, got, want)
		}
	}
}

// withEXIF returns a JPEG file with an orientation added, little-endian.
func withEXIF(file []byte, orientation byte) []byte {
	exif := exifPrefix + "II*\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00" + string(orientation) + "\x00\x00\x00\x00\x00\x00\x00"
	return slices.Concat(file[:2], []byte{0xff, markerEXIF, 0, byte(len(exif) + 2)}, []byte(exif), file[2:])
}

func TestFilesAreTurnedUpright(t *testing.T) {
	p := random(RGB, 16, 8, 1)
	plain := encode(t, "a.jpg", p)
	if !same(must(decode(withEXIF(plain, 6)))[0], must(must(decode(plain))[0].upright(6))) {
		t.Error("the JPEG's orientation was not applied")
	}
	p.Metadata.tiffTags.Orientation = 8
	if !same(must(decode(encode(t, "a.tif", p)))[0], must(p.upright(8))) {
		t.Error("the TIFF's orientation was not applied")
	}
}

func TestEXIFIsKeptWithItsOrientationReset(t *testing.T) {
	turned := must(decode(withEXIF(encode(t, "a.jpg", random(RGB, 16, 8, 1)), 6)))[0]
	for _, name := range []string{"a.jpg", "a.png"} {
		file := encode(t, name, turned)
		if got := must(decode(file))[0]; got.Width != 8 || !bytes.Contains(file, []byte("\x12\x01\x03\x00\x01\x00\x00\x00\x01")) {
			t.Errorf("%s is %d wide, with the EXIF %q", name, got.Width, got.Metadata.exif)
		}
	}
	if losses := must(NewWriter(nil, "a.ppm", 1)).Losses(turned); len(losses) != 1 {
		t.Errorf("a PPM loses %q; want the EXIF", losses)
	}
}

func TestProfileSurvivesWhereItFits(t *testing.T) {
	profile := random(Gray8, 400, 200, 2).Pix // needs two JPEG segments
	copy(profile[16:], "RGB ")
	for _, name := range []string{"a.png", "a.jpg", "a.tif"} {
		for format, want := range map[Format][]byte{RGB: profile, Gray8: nil} {
			p := random(format, 8, 8, 1)
			p.Metadata.profile = profile
			if got := must(decode(encode(t, name, p)))[0].Metadata.profile; !bytes.Equal(got, want) {
				t.Errorf("%s, %s: a profile of %d bytes, want %d", name, format, len(got), len(want))
			}
		}
	}
}

func TestPNGHeaders(t *testing.T) {
	file := encode(t, "a.png", random(Gray8, 4, 4, 1))
	with := func(name, data string) []byte {
		return slices.Concat(file[:33], appendChunk(nil, name, []byte(data)), file[33:])
	}
	gamma := with("gAMA", "\x00\x00\xb1\x8f")
	if !bytes.Equal(encode(t, "a.png", must(decode(gamma))...), gamma) {
		t.Error("the gamma was not kept")
	}
	_, err := decode(with("acTL", "\x00\x00\x00\x02\x00\x00\x00\x00"))
	wantError(t, err, "animated")
	_, err = decode(file[:len(file)-20])
	wantError(t, err, "again")
	_, err = decode(appendChunk([]byte(pngMagic), "IHDR", []byte("\x00\x00\x40\x00\x00\x00\x40\x00\x08\x00\x00\x00\x00")))
	wantError(t, err, "16384x16384 is past the limit of 67108864 pixels")
}

func TestWriterSaysWhatItCannotHold(t *testing.T) {
	deep := random(ARGB64, 4, 4, 1)
	for name, want := range map[string]int{"a.jpg": 2, "a.ppm": 1, "a.png": 0} {
		if got := must(NewWriter(nil, name, 1)).Losses(deep); len(got) != want {
			t.Errorf("%s: %q; want %d losses", name, got, want)
		}
	}
	wantError(t, must(NewWriter(nil, "a.pgm", 1)).Write(deep), "no color")
	_, err := NewWriter(nil, "a.png", 3)
	wantError(t, err, "the stack has 3")
	_, err = NewWriter(nil, "a.xyz", 1)
	wantError(t, err, Extensions)
}

func TestLostProfileAndTextAreSaid(t *testing.T) {
	file := encode(t, "a.png", random(RGB, 4, 4, 1))
	p := must(decode(slices.Concat(file[:33], appendChunk(nil, "tEXt", []byte("Author\x00A")), file[33:])))[0]
	for _, c := range []struct {
		space, name string
		want        int
	}{{"RGB ", "a.png", 0}, {"RGB ", "a.jpg", 1}, {"RGB ", "a.ppm", 2}, {"CMYK", "a.png", 1}} {
		p.Metadata.profile = append(make([]byte, 16), c.space...)
		if got := must(NewWriter(nil, c.name, 1)).Losses(p); len(got) != c.want {
			t.Errorf("%v: the losses are %q", c, got)
		}
	}
}

func TestPublicOddFiles(t *testing.T) {
	data := os.Getenv("MGVISION_DATA")
	if data == "" {
		t.Skip("MGVISION_DATA does not name the folder of public test data")
	}
	paths := must(filepath.Glob(filepath.Join(data, "odd", "*", "*.[pj][np]g")))
	if len(paths) == 0 {
		t.Fatalf("no pictures under %s/odd", data)
	}
	for _, path := range paths {
		p := must(Read(t.Context(), path))
		if strings.Contains(path, "Landscape") && p.Width < p.Height {
			t.Errorf("%s is not upright", path)
		}
		if again := must(decode(encode(t, "a.tif", p)))[0]; !bytes.Equal(again.samples(4, 16), p.samples(4, 16)) {
			t.Errorf("%s changed on its way through a TIFF", path)
		}
	}
}

// FuzzHeaders covers the parsers of PNG chunks, JPEG segments and EXIF.
func FuzzHeaders(f *testing.F) {
	p := random(RGB, 2, 2, 1)
	p.Metadata.profile = []byte("0123456789abcdefRGB and more")
	f.Add(encode(f, "a.png", p))
	f.Add(withEXIF(encode(f, "a.jpg", p), 6))
	f.Fuzz(checkDecode)
}

// checkDecode requires that whatever decodes can be written and read again.
func checkDecode(t *testing.T, data []byte) {
	pictures, err := decode(data)
	if err != nil {
		return
	}
	for _, p := range pictures {
		again, err := decode(encode(t, "a.tif", p))
		if err != nil && !strings.Contains(err.Error(), "ImageJ") {
			t.Fatalf("a %s picture cannot be read again: %v", p.Format, err)
		}
		if err == nil && !bytes.Equal(again[0].samples(4, 16), p.samples(4, 16)) {
			t.Fatalf("a %s picture changed", p.Format)
		}
	}
}

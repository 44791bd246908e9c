package flowfile

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A field of two vectors in a row, and its bytes.
var pair = Field{Width: 2, Height: 1, Vectors: []float32{1, -2, 0.5, 0}}

const (
	pairBytes = "\x00\x00\x80\x3f\x00\x00\x00\xc0\x00\x00\x00\x3f\x00\x00\x00\x00"
	pairFlo   = "PIEH\x02\x00\x00\x00\x01\x00\x00\x00" + pairBytes
)

var damaged = map[string]string{
	"":                                     "cut short at byte 0",
	"PIE":                                  "cut short at byte 3",
	pairFlo[:12]:                           "cut short at byte 12",
	pairFlo[:27]:                           "cut short at byte 27",
	pairFlo + "\x00":                       "goes on past the 28 bytes",
	"HEIP" + pairFlo[4:]:                   "not a .flo file",
	"PIEH\x00\x00\x00\x00\x01\x00\x00\x00": "header says 0x1",
	"PIEH\xfe\xff\xff\xff\xff\xff\xff\xff": "header says -2x-1",
	"PIEH\xff\xff\xff\x7f\xff\xff\xff\x7f": "past the limit",
	"PIEH\x00\x40\x00\x00\x00\x40\x00\x00": "past the limit",
	"PIEH\x01\x00\x00\x00\x02\x00\x00\x00" + pairBytes: "the field is 1x2 and the pictures are 2x1",
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestFloLayout(t *testing.T) {
	var file strings.Builder
	must(t, WriteFlo(&file, pair))
	if file.String() != pairFlo {
		t.Errorf("wrote %q", file.String())
	}
}

func TestFloOfSeveralChunksComesBack(t *testing.T) {
	want := Field{Width: 211, Height: 97, Vectors: make([]float32, 2*211*97)}
	for i := range want.Vectors {
		want.Vectors[i] = float32(i) / 7
	}
	var file bytes.Buffer
	must(t, WriteFlo(&file, want))
	got, err := decodeFlo(&file, want.Width, want.Height)
	if err != nil || !slices.Equal(got.Vectors, want.Vectors) {
		t.Errorf("the vectors changed, or %v", err)
	}
}

func TestDamagedFlo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.flo")
	for content, want := range damaged {
		must(t, os.WriteFile(path, []byte(content), 0o600))
		if _, err := ReadFlo(path, 2, 1); err == nil || !strings.HasPrefix(err.Error(), path+": ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v; want %q", content, err, want)
		}
	}
}

// Whatever is accepted is written back byte for byte.
func FuzzFlo(f *testing.F) {
	f.Add([]byte(pairFlo), uint8(2), uint8(1))
	for content := range damaged {
		f.Add([]byte(content), uint8(2), uint8(1))
	}
	f.Fuzz(func(t *testing.T, content []byte, width, height uint8) {
		field, err := decodeFlo(bytes.NewReader(content), int(width), int(height))
		if err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Errorf("%q is not one line", err)
			}
			return
		}
		var again bytes.Buffer
		must(t, WriteFlo(&again, field))
		if !bytes.Equal(again.Bytes(), content) {
			t.Errorf("%q came back as %q", content, again.Bytes())
		}
	})
}

func wantNpy(t *testing.T, got, shape, data string) {
	t.Helper()
	header := "\x93NUMPY\x01\x00v\x00{'descr': '<f4', 'fortran_order': False, 'shape': " + shape + ", }"
	if want := header + strings.Repeat(" ", 127-len(header)) + "\n" + data; got != want {
		t.Errorf("wrote %q, want %q", got, want)
	}
}

func TestNpyLayout(t *testing.T) {
	var file strings.Builder
	must(t, WriteNpy(&file, pair))
	wantNpy(t, file.String(), "(1, 2, 2)", pairBytes)
}

func TestStackGrowsAndKeepsItsSize(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "a.npy"))
	must(t, err)
	stack := NewStack(file)
	for range 11 {
		must(t, stack.Add(pair))
	}
	if err := stack.Add(Field{Width: 1, Height: 2, Vectors: pair.Vectors}); err == nil || !strings.Contains(err.Error(), "field 11 is 1x2") {
		t.Errorf("a field of another size gave %v", err)
	}
	must(t, file.Close())
	content, err := os.ReadFile(file.Name())
	must(t, err)
	wantNpy(t, string(content), "(11, 1, 2, 2)", strings.Repeat(pairBytes, 11))
}

func TestCompare(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	coarse := Field{Width: 2, Height: 1, Vectors: []float32{1, 0, 3, -4}}
	truth := Field{Width: 3, Height: 2, Vectors: []float32{
		0, 1 /* 60° off */, 0, 0 /* 45° off */, 3, -4,
		nan, 0, 0, -1.1e9, inf, 0,
	}}
	got := Compare(coarse, 2, truth)
	if got.Known != 3 || math.Abs(got.Endpoint-(math.Sqrt2+1)/3) > 1e-12 || math.Abs(got.Angular-35) > 1e-12 {
		t.Errorf("got %+v", got)
	}
}

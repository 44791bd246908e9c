package pipelines_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/mgvision/mgvision/internal/files/tiff"
	"github.com/mgvision/mgvision/pipelines"
)

// grainyPage has samples around level, with that much noise.
func grainyPage(shape tiff.Shape, level, noise float64, seed uint64) *tiff.Page {
	random := rand.New(rand.NewPCG(seed, 2))
	shape.Width, shape.Height = 67, 48
	page := &tiff.Page{Shape: shape, Data: make([]byte, shape.Bytes())}
	for i := range shape.Width * shape.Height * shape.Samples {
		page.Set(i, level+noise*random.NormFloat64())
	}
	return page
}

// denoiseTIFF returns what Denoise makes of a file of those pages.
func denoiseTIFF(t *testing.T, encoding tiff.Encoding, properties map[string]string, pages ...*tiff.Page) (denoised []*tiff.Page) {
	t.Helper()
	t.Chdir(t.TempDir())
	in := must(os.Create("in.tif"))
	writer := tiff.NewWriter(in, encoding, len(pages))
	for _, page := range pages {
		check(t, writer.Write(page))
	}
	writer.Close()
	check(t, in.Close())
	check(t, pipelines.Denoise(t.Context(), "in.tif", "out.tif", pipelines.DenoiseOptions{Properties: properties}))
	out := must(os.Open("out.tif"))
	defer out.Close()
	reader := must(tiff.NewReader(out))
	defer reader.Close()
	if reader.Encoding != encoding || reader.Pages() != len(pages) || reader.First.Shape != pages[0].Shape {
		t.Fatalf("%d pages of %v as %v; want %d of %v as %v", reader.Pages(), reader.First.Shape, reader.Encoding, len(pages), pages[0].Shape, encoding)
	}
	for i := range pages {
		denoised = append(denoised, must(reader.Page(i)))
	}
	return denoised
}

// distance is the root mean square of the samples' distances from level. NaN does not count.
func distance(page *tiff.Page, level float64) (sum float64) {
	count := page.Width * page.Height * page.Samples
	for i := range count {
		if d := page.At(i) - level; !math.IsNaN(d) {
			sum += d * d
		}
	}
	return math.Sqrt(sum / float64(count))
}

func TestTIFFKeepsItsTypeAndScale(t *testing.T) {
	for i, c := range []struct {
		shape        tiff.Shape
		level, noise float64
	}{
		{tiff.Shape{Samples: 1, Bits: 32, Format: tiff.Float, Photometric: tiff.BlackIsZero}, 3e-6, 1e-7},
		{tiff.Shape{Samples: 3, Bits: 64, Format: tiff.Float, Photometric: tiff.RGB}, 1e6, 2},
		{tiff.Shape{Samples: 1, Bits: 16, Format: tiff.Float, Photometric: tiff.BlackIsZero}, 0.5, 0.02},
		{tiff.Shape{Samples: 1, Bits: 16, Format: tiff.Signed, Photometric: tiff.BlackIsZero}, -1000, 30},
		{tiff.Shape{Samples: 1, Bits: 32, Format: tiff.Unsigned, Photometric: tiff.BlackIsZero}, 3e9, 1e4},
		{tiff.Shape{Samples: 1, Bits: 12, Format: tiff.Unsigned, Photometric: tiff.WhiteIsZero}, 2000, 80},
		{tiff.Shape{Samples: 4, Bits: 8, Format: tiff.Unsigned, Photometric: tiff.CMYK}, 100, 8},
	} {
		page := grainyPage(c.shape, c.level, c.noise, 1)
		if page.Planar = i%2 == 1 && c.shape.Samples > 1; c.shape.Format == tiff.Float {
			page.Set(5, math.NaN())
		}
		encoding := tiff.Encoding{BigEndian: i%2 == 0, BigTIFF: i%3 == 0}
		if got := denoiseTIFF(t, encoding, map[string]string{"strength": "0"}, page)[0]; !bytes.Equal(got.Data, page.Data) {
			t.Errorf("%v: changed at no strength", page.Shape)
		}
		got := denoiseTIFF(t, encoding, nil, page)[0]
		if left := distance(got, c.level); left > c.noise/2 || math.IsNaN(got.At(5)) != math.IsNaN(page.At(5)) {
			t.Errorf("%v: %g of the noise's %g is left, and sample 5 is %g", page.Shape, left, c.noise, got.At(5))
		}
	}
}

func TestChannelsOfAStackHaveTheirOwnHistories(t *testing.T) {
	shape := tiff.Shape{Samples: 1, Bits: 16, Format: tiff.Unsigned, Photometric: tiff.BlackIsZero}
	for _, description := range []string{
		"ImageJ=1.54\nimages=8\nchannels=2\nframes=4\nhyperstack=true\n",
		`<OME><Image><Pixels DimensionOrder="XYCZT" SizeC="2" SizeZ="1" SizeT="4"/></Image></OME>`,
		`{"shape": [4, 2, 48, 67], "axes": "TCYX"}`,
	} {
		var both, second []*tiff.Page
		for i := range uint64(4) {
			second = append(second, grainyPage(shape, 21000, 1500, 10+i))
			both = append(both, grainyPage(shape, 20000, 1500, i), second[i])
		}
		both[0].Description = description
		got, want := denoiseTIFF(t, tiff.Encoding{}, nil, both...), denoiseTIFF(t, tiff.Encoding{}, nil, second...)
		if got[0].Description != description || !bytes.Equal(got[7].Data, want[3].Data) {
			t.Errorf("%s: described as %q, or the second channel differs from that channel alone", description, got[0].Description)
		}
	}
}

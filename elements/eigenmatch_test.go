package elements

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
	"github.com/mgvision/mgvision/internal/vision/area"
)

func TestKnownPicturesGetTheirLabelAndOthersNone(t *testing.T) {
	model := trained(t, area.Whole,
		lesson{"pan", []gsttest.Frame{gray(scene('a', 0)), gray(scene('a', 2)), gray(scene('a', 4))}},
		lesson{"één, alone", scenes("b")}, lesson{"twins", scenes("ccc")}, lesson{"gray", []gsttest.Frame{gray(ct.Flat(small, 128))}})
	eachMatcher(t, model, func(t *testing.T, launch string) {
		h := gsttest.New(t, launch)
		for name, c := range map[string]struct {
			picture     grid.Grid
			label, view string
		}{
			"between two views": {scene('a', 3.7), "pan", "view 2"},
			"dimmed and noisy":  {ct.Noisy(ct.Scaled(scene('b', 0), 0.5), 5, 1), "één, alone", "view 0"},
			"a duplicate":       {scene('c', 0.2), "twins", "view 0"},
			"gray":              {ct.Flat(small, 126), "gray", "view 0"},
			"a stranger":        {picture: scene('x', 0)},
			"black":             {picture: ct.Flat(small, 0)},
			"noise":             {picture: ct.Noisy(ct.Flat(small, 128), 60, 1)},
		} {
			m := matchOf(t, h, gray(c.picture))
			if m.Label != c.label || c.label != "" && m.View != c.view || m.Nearest == "" || !(m.Error > 0 && m.Margin > 0) ||
				math.IsInf(m.Error+m.Margin, 0) || m.Nearest == "pan" && len(m.Coefficients) != 2 || !m.Fresh || m.Regions != nil {
				t.Errorf("%s: got %+v", name, m)
			}
		}
	})
}

func TestEveryFormatGivesTheLabel(t *testing.T) {
	eachMatcher(t, knowing(t, "ab"), func(t *testing.T, launch string) {
		h := gsttest.New(t, launch)
		for _, format := range compute.Formats {
			if m := matchOf(t, h, gsttest.Picture(format.Name, scene('b', 0))); m.Label != "b" || m.Error > 0.001 {
				t.Errorf("%s: got %+v", format.Name, m)
			}
		}
	})
}

func TestInterlacedFramesAreMatchedByOneField(t *testing.T) {
	top, bottom := scene('a', 0), scene('b', 0)
	woven := gray(top.Map(func(x, y int, value float64) float64 { return []float64{value, bottom.At(x, y)}[y%2] }))
	woven.Caps, woven.Flags = "interlace-mode=mixed", gsttest.Interlaced
	line := gray(ct.Flat(ct.Size(8, 1), 0))
	line.Caps = "interlace-mode=interleaved"
	eachMatcher(t, knowing(t, "ab"), func(t *testing.T, launch string) {
		wantLetters(t, gsttest.New(t, launch), []gsttest.Frame{woven, line}, "a?")
	})
}

func TestASlateFromRGBIsRecognizedAfterH264(t *testing.T) {
	const source = "videotestsrc num-buffers=1 pattern=%s ! video/x-raw,format=RGB,width=320,height=180 ! "
	patterns := []string{"smpte", "smpte100", "colors", "black", "white"}
	var lessons []lesson
	for _, pattern := range patterns {
		file := filepath.Join(t.TempDir(), "slate")
		if _, err := gsttest.Play(fmt.Sprintf(source+"filesink location=%q", pattern, file)); err != nil {
			t.Fatal(err)
		}
		slate, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		lessons = append(lessons, lesson{pattern, []gsttest.Frame{{Format: compute.FormatNamed("RGB"), Size: ct.Size(320, 180), Data: slate}}})
	}
	eachMatcher(t, trained(t, area.Whole, lessons...), func(t *testing.T, launch string) {
		for _, caps := range []string{"width=640,height=360,colorimetry=bt709", "width=176,height=144,colorimetry=bt601"} {
			for _, pattern := range append(patterns, "gamut") {
				bus, err := gsttest.Play(fmt.Sprintf(source+"videoconvert ! videoscale add-borders=false ! video/x-raw,format=I420,%s ! "+
					"x264enc speed-preset=ultrafast pass=qual quantizer=30 ! decodebin ! %s ! fakesink", pattern, caps, launch))
				if err != nil {
					t.Fatal(err)
				}
				want := pattern
				if !slices.Contains(patterns, pattern) {
					want = ""
				}
				if got := bus.Messages("eigenmatch"); len(got) != 1 || got[0]["label"] != want {
					t.Errorf("%s at %s: got %v", pattern, caps, got)
				}
			}
		}
	})
}

func TestThreshold(t *testing.T) {
	h, stranger := gsttest.New(t, onCPU(knowing(t, "ab"))), scenes("x")[0]
	m := matchOf(t, h, stranger)
	for threshold, want := range map[float64]string{1.01 * m.Error: m.Nearest, 0.99 * m.Error: "?", -1: "?"} {
		h.Set("eigenmatch", "threshold", fmt.Sprint(threshold))
		wantLetters(t, h, scenes("x"), want)
	}
	h.Set("eigenmatch", "threshold", "0")
	wantLetters(t, h, []gsttest.Frame{gray(scene('a', 0.5))}, "?")
}

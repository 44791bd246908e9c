package elements

import (
	"bytes"
	"image"
	"slices"
	"sync"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/eigen"
	"github.com/mgvision/mgvision/internal/vision/search"
)

var (
	cupBox, hatBox = image.Rect(10, 12, 70, 52), image.Rect(110, 70, 170, 110)

	learnedThings sync.Once
	things        *eigen.Model
)

// searchModel returns the path of a model of the two things that showing shows.
func searchModel(t *testing.T) string {
	r := ct.New(t)
	learnedThings.Do(func() {
		trainer := search.NewTrainer(r.Device, area.Whole)
		defer trainer.Close()
		for i, label := range []string{"cup", "hat"} {
			r.Must(trainer.Add(label, label+".png", ct.Crop(11+i, ct.Size(60, 40)), 1))
		}
		var err error
		things, _, err = trainer.Finish(func() error { return nil })
		r.Must(err)
	})
	return saved(r, things)
}

// showing returns a frame with a cup in the first box and a hat in the second, if there are such.
func showing(format string, boxes ...image.Rectangle) gsttest.Frame {
	g := ct.Panned(1, ct.Size(192, 128), 0, 0)
	for i, box := range boxes {
		g = ct.WithThing(g, 11+i, box, 0)
	}
	return gsttest.Picture(format, g)
}

func TestFindsAreInTheMetasAndTheMessages(t *testing.T) {
	eachMatcher(t, searchModel(t), func(t *testing.T, launch string) {
		h := gsttest.New(t, launch+"hold-time=80000000")
		if m := matchOf(t, h, showing("I420")); m.Label != "" || len(m.Regions) > 0 || m.ID != 0 || !m.Box.Empty() {
			t.Errorf("got %+v", m)
		}
		for n := range 3 {
			box := cupBox.Add(image.Pt(4*n, n))
			if m := matchOf(t, h, showing("I420", box)); m.Label != "cup" || m.ID != 1 || ct.Overlap(m.Box, box) < 0.8 || len(m.Regions) != 1 {
				t.Errorf("frame %d: got %+v", n, m)
			}
		}
		both := showing("I420", cupBox.Add(image.Pt(12, 3)), hatBox)
		regions := h.PushAll([]gsttest.Frame{both, both, both})[2].Regions
		hat := slices.IndexFunc(regions, func(r gsttest.Region) bool { return r.Type == "hat" })
		if len(regions) != 2 || hat < 0 || ct.Overlap(hatBox, image.Rect(0, 0, regions[hat].Width, regions[hat].Height).Add(image.Pt(regions[hat].X, regions[hat].Y))) < 0.8 {
			t.Errorf("the regions are %v", regions)
		}
		var counts []int
		for _, m := range h.Messages("eigenmatch") {
			counts = append(counts, len(m["regions"].(gsttest.Fields)))
		}
		if !slices.Equal(counts, []int{0, 1, 2}) || h.Messages("eigenmatch")[1]["box"] == nil {
			t.Errorf("the messages are %v", h.Messages("eigenmatch"))
		}
	})
}

func TestEveryFormatIsSearched(t *testing.T) {
	h := gsttest.New(t, onCPU(searchModel(t)))
	for _, format := range compute.Formats {
		if m := matchOf(t, h, showing(format.Name, cupBox)); m.Label != "cup" || ct.Overlap(m.Box, cupBox) < 0.8 {
			t.Errorf("%s: got %+v", format.Name, m)
		}
	}
}

func TestOnlyMotionIsSearchedAndWhatStopsIsStillFollowed(t *testing.T) {
	h, still := gsttest.New(t, onCPU(searchModel(t))+"roi-type=motion"), showing("GRAY8", cupBox, hatBox)
	moving := still
	moving.Regions = []gsttest.Region{{Type: "motion", X: 120, Y: 80, Width: 20, Height: 20}}
	for i, c := range []struct {
		frame gsttest.Frame
		finds int
	}{{still, 0}, {moving, 1}, {still, 1}} {
		if m := matchOf(t, h, c.frame); len(m.Regions) != c.finds || c.finds > 0 && m.Label != "hat" {
			t.Errorf("frame %d: got %+v", i, m)
		}
	}
}

func TestBoxesAreDrawnOnlyWhenAsked(t *testing.T) {
	eachMatcher(t, searchModel(t), func(t *testing.T, launch string) {
		h, in := gsttest.New(t, launch), showing("GRAY8", cupBox)
		if !bytes.Equal(h.Push(in).Data, in.Data) {
			t.Error("the picture has changed")
		}
		h.Set("eigenmatch", "output", "boxes")
		before, after, drawn := in.Color(0), h.Push(in).Color(0), image.Rectangle{}
		for i := range in.Area() {
			if x, y := i%in.Width, i/in.Width; before.At(x, y) != after.At(x, y) {
				drawn = drawn.Union(image.Rect(x, y, x+1, y+1))
			}
		}
		if !cupBox.Inset(2).In(drawn) || drawn.Overlaps(hatBox) {
			t.Errorf("it drew on %v", drawn)
		}
	})
}

func TestSizesThatCannotBeSearchedAreExplained(t *testing.T) {
	launch := onCPU(searchModel(t))
	_, err := gsttest.Play("videotestsrc num-buffers=1 ! " + launch + "min-size=0.5 max-size=0.2 ! fakesink")
	wantError(t, err, "min-size 0.5 is above max-size 0.2")
	h := gsttest.New(t, launch+"region=0,0,0.05,0.05")
	h.PushAll([]gsttest.Frame{showing("GRAY8"), showing("GRAY8")})
	wantWarning(t, h, `"cup" cannot be found`)
}

func TestSizesMayCrossWhilePlaying(t *testing.T) {
	h, frame := gsttest.New(t, onCPU(searchModel(t))+"min-size=0.25 max-size=0.4"), showing("GRAY8", cupBox)
	h.Set("eigenmatch", "min-size", "0.7")
	wantLetters(t, h, []gsttest.Frame{frame, frame}, "cupcup")
	wantWarning(t, h, "min-size 0.7 is above max-size 0.4")
	h.Set("eigenmatch", "max-size", "0.9")
	wantLetters(t, h, []gsttest.Frame{frame}, "?")
}

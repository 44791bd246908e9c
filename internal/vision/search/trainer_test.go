package search

import (
	"errors"
	"image"
	"image/color"
	"math"
	"strings"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
	"github.com/mgvision/mgvision/internal/vision/area"
)

// emblem returns the alpha of a ring beside a cross, at fractions of its 3:2 box.
func emblem(u, v float64) float64 {
	x, y := 3*u-1, 2*v-1
	ring := 0.12 - math.Abs(math.Hypot(x, y)-0.85)
	cross := min(0.12-min(math.Abs(x-1.4), math.Abs(y+0.2)), 0.6-math.Abs(x-1.4), 0.8-math.Abs(y))
	return min(max(0.5+20*max(ring, cross), 0), 1)
}

// logo returns a white emblem in a wide transparent border.
func logo(opacity float64) image.Image {
	picture := image.NewNRGBA(image.Rect(0, 0, 300, 300))
	for i := range 150 * 100 {
		x, y := i%150, i/150
		picture.SetNRGBA(20+x, 170+y, color.NRGBA{255, 255, 255, uint8(255 * opacity * emblem(float64(x)/150, float64(y)/100))})
	}
	return picture
}

func branded(g grid.Grid, box image.Rectangle, opacity float64) grid.Grid {
	return g.Map(func(x, y int, value float64) float64 {
		return value + (255-value)*opacity*emblem(float64(x-box.Min.X)/float64(box.Dx()), float64(y-box.Min.Y)/float64(box.Dy()))
	})
}

func TestALogoIsLearnedAndFoundAtAnyOpacity(t *testing.T) {
	for _, saved := range []float64{1, 0.3} {
		r := ct.New(t)
		trainer := NewTrainer(r.Device, area.Whole)
		r.Must(trainer.Add("logo", "logo.png", logo(saved), 1))
		model, report := finish(r, trainer)
		t.Cleanup(model.Release)
		if rates := report.Rates[0]; !rates.Logo || rates.With < 50 || rates.Found < rates.With*7/10 || rates.False > 2 || rates.Without < 30 {
			t.Errorf("the report is %+v", rates)
		}
		s := open(t, model)
		s.want(s.see(ground), "logo")
		for box, opacity := range map[image.Rectangle]float64{at(250, 10, 32): 0.5, at(10, 150, 70): 0.4, at(40, 30, 160): 1} {
			s.Reset()
			s.want(s.see(branded(ground, box, opacity)), "logo", box)
		}
	}
}

func TestABackgroundRefusesItsLookAlikes(t *testing.T) {
	box := at(100, 100, 40)
	thing := ct.WithThing(ground, cup, box, 0)
	alike := ct.WithThing(thing, stranger, image.Rect(100, 100, 114, 140), 0)
	plain := openThings(t)
	plain.want(plain.see(alike), "cup", box)

	r := ct.New(t)
	trainer := NewTrainer(r.Device, area.Whole)
	r.Must(trainer.Add("cup", "cup.png", ct.Crop(cup, ct.Size(60, 40)), 1))
	for name, g := range map[string]grid.Grid{"ground.png": ground, "alike.png": alike} {
		r.Must(trainer.AddBackground(name, r.Gray("GRAY8", g), compute.Colorimetry{}, 1))
	}
	model, report := finish(r, trainer)
	t.Cleanup(model.Release)
	// A threshold from the ground alone would have let the look-alike through, and the report says so.
	if rates := report.Rates[0]; rates.Closest != "alike.png" || rates.Without != 2 || rates.False != 1 || rates.With != 0 {
		t.Errorf("the report is %+v", rates)
	}
	s := open(t, model)
	s.want(s.see(alike), "cup")
	s.want(s.see(thing), "cup", box)
}

func TestCropsOfUnrelatedThingsAreReportedAsNotFound(t *testing.T) {
	r := ct.New(t)
	trainer := NewTrainer(r.Device, area.Whole)
	for i := range 4 {
		r.Must(trainer.Add("alike", "", ct.Crop(cup, ct.Size(30+30*i, 20+20*i)), 1))
	}
	for i := range 4 {
		r.Must(trainer.Add("unlike", "", ct.Crop(20+i, ct.Size(60, 40)), 1))
	}
	model, report := finish(r, trainer)
	model.Release()
	if alike, unlike := report.Rates[0], report.Rates[1]; alike.With != 4 || alike.Found != 4 || unlike.With != 4 || unlike.Found != 0 {
		t.Errorf("the report is %+v", report.Rates)
	}
}

func TestUnfitExamplesAreRefusedWithTheWayOut(t *testing.T) {
	r := ct.New(t)
	trainer := NewTrainer(r.Device, area.Whole)
	defer trainer.Close()
	for want, picture := range map[string]image.Image{
		"give at least 12 a side": ct.Crop(cup, ct.Size(40, 11)),
		"too narrow":              ct.Crop(cup, ct.Size(400, 20)),
		"too flat":                image.NewGray(image.Rect(0, 0, 50, 50)),
		"wholly transparent":      image.NewNRGBA(image.Rect(0, 0, 50, 50)),
	} {
		if err := trainer.Add("cup", "bad.png", picture, 1); !errors.As(err, &UnfitError{}) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	r.Must(trainer.Add("cup", "wide.png", ct.Crop(cup, ct.Size(90, 30)), 1))
	r.Must(trainer.Add("cup", "tall.png", ct.Crop(cup, ct.Size(30, 90)), 1))
	if _, _, err := trainer.Finish(nil); !errors.As(err, &ShapeError{}) || !strings.Contains(err.Error(), "tall.png is 30x90, and wide.png is 90x30") {
		t.Errorf("got %v", err)
	}
}

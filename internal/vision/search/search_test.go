package search

import (
	"image"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/eigen"
)

// The seeds of two things that are learned at 60x40 pixels, and of one that is not.
const (
	cup = iota + 11
	hat
	stranger
)

var (
	frameSize = ct.Size(320, 240)
	ground    = ct.Panned(1, frameSize, 0, 0)

	learned sync.Once
	things  *eigen.Model
)

func at(x, y, height int) image.Rectangle { return image.Rect(x, y, x+height*3/2, y+height) }

func finish(r *ct.Rig, t *Trainer) (*eigen.Model, eigen.Report) {
	defer t.Close()
	model, report, err := t.Finish(func() error { return nil })
	r.Must(err)
	return model, report
}

// stream searches the frames of one video.
type stream struct {
	*ct.Rig
	*Searcher
	settings Settings
}

func open(t testing.TB, model *eigen.Model) *stream {
	r := ct.New(t)
	s, err := New(model.Labels, r.Device)
	r.Must(err)
	t.Cleanup(s.Close)
	return &stream{r, s, Defaults()}
}

func openThings(t testing.TB) *stream {
	learned.Do(func() {
		r := ct.New(t)
		trainer := NewTrainer(r.Device, area.Whole)
		r.Must(trainer.Add("cup", "cup.png", ct.Crop(cup, ct.Size(60, 40)), 1))
		r.Must(trainer.Add("hat", "hat.png", ct.Crop(hat, ct.Size(60, 40)), 1))
		things, _ = finish(r, trainer)
	})
	return open(t, things)
}

func (s *stream) see(g grid.Grid) []Find {
	s.Must(s.Process(s.Gray("GRAY8", g), compute.Colorimetry{}, s.settings))
	return s.Finds()
}

// want fails unless the finds are those boxes, in any order, and returns their ids.
func (s *stream) want(finds []Find, label string, boxes ...image.Rectangle) (ids []int) {
	s.Helper()
	finds = slices.DeleteFunc(slices.Clone(finds), func(f Find) bool { return f.Label != label })
	for _, box := range boxes {
		if i := slices.IndexFunc(finds, func(f Find) bool { return ct.Overlap(f.Box, box) > 0.7 }); i >= 0 {
			ids = append(ids, finds[i].ID)
		}
	}
	if len(ids) != len(boxes) || len(finds) != len(boxes) {
		s.Fatalf("got %+v, want %s at %v", finds, label, boxes)
	}
	return ids
}

func TestAThingIsFoundAtAnyPlaceAndSize(t *testing.T) {
	s := openThings(t)
	for _, box := range []image.Rectangle{at(0, 0, 40), at(260, 200, 40), at(131, 77, 30), at(53, 150, 47), at(200, 20, 55)} {
		s.Reset()
		finds := s.see(ct.Noisy(ct.WithThing(ground, cup, box, 0), 4, 1))
		if s.want(finds, "cup", box); len(finds) != 1 || finds[0].View != "cup.png" || finds[0].Margin <= 0 {
			t.Errorf("got %+v", finds)
		}
	}
}

func TestTwelveBitsInSixteenAreSearched(t *testing.T) {
	s, box := openThings(t), at(53, 150, 47)
	s.Must(s.Process(s.Gray("GRAY16_LE", ct.Scaled(ct.WithThing(ground, cup, box, 0), 8)), compute.Colorimetry{}, s.settings))
	s.want(s.Finds(), "cup", box)
}

func TestNothingIsFoundWhereItIsNot(t *testing.T) {
	s, thing := openThings(t), ct.WithThing(ground, cup, at(100, 100, 40), 0)
	for name, g := range map[string]grid.Grid{
		"ground": ground, "black": ct.Flat(frameSize, 0), "noise": ct.Noisy(ct.Flat(frameSize, 128), 40, 1),
		"a stranger": ct.WithThing(ground, stranger, at(100, 100, 40), 0),
		"a negative": thing.Map(func(_, _ int, v float64) float64 { return 255 - v }),
	} {
		if finds := s.see(g); len(finds) > 0 || s.Best().Label != "" {
			t.Errorf("%s: got %+v", name, finds)
		}
	}
}

func TestEveryCopyOfEveryLabelIsFoundOnce(t *testing.T) {
	s, g := openThings(t), ground
	var boxes [2][]image.Rectangle
	for i := range 20 {
		box := at(i%4*80, i/4*48, 34+i%3*6)
		g, boxes[i%5/4] = ct.WithThing(g, cup+i%5/4, box, 0), append(boxes[i%5/4], box)
	}
	first := s.see(g)
	ids := append(s.want(first, "cup", boxes[0]...), s.want(first, "hat", boxes[1]...)...)
	second := s.see(g)
	if again := append(s.want(second, "cup", boxes[0]...), s.want(second, "hat", boxes[1]...)...); !slices.Equal(ids, again) {
		t.Errorf("the ids %v became %v", ids, again)
	}
}

func TestSettingsBoundTheSearch(t *testing.T) {
	left, right, large := at(20, 20, 40), at(240, 30, 40), at(80, 110, 110)
	g := ct.WithThing(ct.WithThing(ct.WithThing(ground, cup, left, 0), cup, right, 0), cup, large, 0)
	for name, c := range map[string]struct {
		change func(*Settings)
		want   []image.Rectangle
	}{
		"the crops' sizes": {func(*Settings) {}, []image.Rectangle{left, right}},
		"larger":           {func(s *Settings) { s.MinSize = 0.4 }, []image.Rectangle{large}},
		"up to large":      {func(s *Settings) { s.MaxSize = 0.5 }, []image.Rectangle{left, right, large}},
		"a region":         {func(s *Settings) { s.Region = area.Rect{Left: 0.5, Right: 1, Bottom: 0.5} }, []image.Rectangle{right}},
		"near a part":      {func(s *Settings) { s.OnlyNear, s.Near = true, []image.Rectangle{at(30, 30, 10)} }, []image.Rectangle{left}},
		"near nothing":     {func(s *Settings) { s.OnlyNear = true }, nil},
		"no error":         {func(s *Settings) { s.Threshold = 0 }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := openThings(t)
			c.change(&s.settings)
			s.want(s.see(g), "cup", c.want...)
		})
	}
}

func TestPixelsNeedNotBeSquare(t *testing.T) {
	s, wide := openThings(t), ct.WithThing(ground, cup, at(100, 100, 48), 0)
	s.settings.PixelShape = 2
	squeezed := grid.Tabulate(ct.Size(160, 240), func(x, y int) float64 { return (wide.At(2*x, y) + wide.At(2*x+1, y)) / 2 })
	s.want(s.see(squeezed), "cup", image.Rect(50, 100, 86, 148))
}

func TestFramesTooSmallForALabelAreToldApart(t *testing.T) {
	s := openThings(t)
	for _, size := range []compute.Size{ct.Size(1, 1), ct.Size(300, 3), ct.Size(20, 200)} {
		if finds := s.see(ct.Panned(1, size, 0, 0)); len(finds) > 0 || !slices.Equal(s.Unfit(), []string{"cup", "hat"}) {
			t.Errorf("%v: got %+v, and %v unfit", size, finds, s.Unfit())
		}
	}
}

func TestAThingKeepsItsID(t *testing.T) {
	const frames = 40
	for name, scene := range map[string]func(box image.Rectangle, progress float64) grid.Grid{
		"through a turn": func(box image.Rectangle, p float64) grid.Grid { return ct.WithThing(ground, cup, box, 0.7*p) },
		"into shadow": func(box image.Rectangle, p float64) grid.Grid {
			return ct.WithThing(ground, cup, box, 0).Map(func(x, _ int, v float64) float64 { return v * (1 - 0.85*p*float64(x)/320) })
		},
		"behind a post": func(box image.Rectangle, _ float64) grid.Grid {
			return ct.WithThing(ct.WithThing(ground, cup, box, 0), stranger, image.Rect(170, 80, 194, 170), 0)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := openThings(t)
			for n := range frames {
				box := at(30+5*n, 100+int(10*math.Sin(float64(n)/5)), 40+n/4)
				if ids := s.want(s.see(ct.Noisy(scene(box, float64(n)/frames), 3, n)), "cup", box); ids[0] != 1 {
					t.Fatalf("frame %d has the id %d", n, ids[0])
				}
			}
		})
	}
}

func TestAThingThatGoesIsLostAtOnceAndSoonForgotten(t *testing.T) {
	s, box := openThings(t), at(100, 100, 40)
	with := ct.WithThing(ground, cup, box, 0)
	for _, c := range []struct{ absent, id int }{{0, 1}, {10, 1}, {60, 2}} {
		for range c.absent {
			s.want(s.see(ground), "cup")
		}
		for range 5 {
			if ids := s.want(s.see(with), "cup", box); ids[0] != c.id {
				t.Fatalf("after %d frames without it, the id is %d", c.absent, ids[0])
			}
		}
	}
}

func TestTheRestIsSearchedWhileOneIsFollowed(t *testing.T) {
	s, first, second := openThings(t), at(40, 40, 40), at(900, 500, 50)
	one := ct.WithThing(ct.Panned(1, ct.Size(1280, 720), 0, 0), cup, first, 0)
	s.want(s.see(one), "cup", first)
	if len(s.rounds) < 2 {
		t.Fatalf("the search takes %d frames", len(s.rounds))
	}
	both := ct.WithThing(one, hat, second, 0)
	for range s.rounds {
		s.want(s.see(both), "cup", first)
	}
	s.want(s.Finds(), "hat", second)
}

func TestAStoredModelStillFinds(t *testing.T) {
	model, err := eigen.Load("../eigen/testdata/version2-search.eigen")
	ct.New(t).Must(err)
	t.Cleanup(model.Release)
	s, box := open(t, model), at(100, 60, 44)
	s.want(s.see(ct.WithThing(ground, cup, box, 0)), "cup", box)
}

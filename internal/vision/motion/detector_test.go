package motion

import (
	"fmt"
	"image"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/flow"
)

var (
	size  = ct.Size(320, 240)
	yard  = ct.Panned(1, size, 0, 0)
	plain = ct.Flat(size, 120)
)

func zones(t *testing.T, text string) []area.Zone {
	parsed, err := area.ParseZones(text, true)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// take is a clip and how to watch it.
type take struct {
	frames  int
	picture func(n int) grid.Grid
	sigma   float64
	step    time.Duration // 40 ms if 0
	change  func(*Settings)
}

type outcome struct {
	story  string // such as "+left -left"
	events []Event
	boxes  map[int][]image.Rectangle // by frame
}

// watch runs a take with the fast preset and with the default one.
func watch(t *testing.T, c take, check func(got outcome) bool) {
	t.Helper()
	r, s := ct.New(t), Defaults()
	if s.Zones = zones(t, "left:0,0,0.5,1;right:0.5,0,1,1"); c.change != nil {
		c.change(&s)
	}
	var frames []*compute.Frame
	for n := range c.frames {
		frames = append(frames, r.Gray("GRAY8", ct.Noisy(c.picture(n), c.sigma, n)))
	}
	for _, preset := range []flow.Preset{flow.Fast, flow.Balanced} {
		tracker, err := flow.NewTracker(r.Device, frames[0].Format, size)
		r.Must(err)
		var d Detector
		var thumbnail flow.Thumbnail
		got := outcome{boxes: map[int][]image.Rectangle{}}
		for n, frame := range frames {
			r.Must(tracker.Process(frame, flow.Settings{Preset: preset, GradientWeight: -1, Smoothness: -1}))
			r.Must(tracker.Fetch(&thumbnail, Cells))
			r.Must(r.Device.Wait())
			events, boxes := d.Step(&thumbnail, tracker.Summarize(), max(c.step, 40*time.Millisecond), s)
			for _, e := range events {
				got.events, got.story = append(got.events, e), strings.TrimSpace(fmt.Sprint(got.story, map[bool]string{true: " +", false: " -"}[e.Active], e.Zone))
			}
			if len(boxes) > 0 {
				got.boxes[n] = append([]image.Rectangle(nil), boxes...)
			}
		}
		if tracker.Close(); !check(got) {
			t.Errorf("preset %d: %+v", preset, got)
		}
	}
}

// walk crosses the ground from x = 20 to 260 in that many frames, and then stands.
func walk(ground grid.Grid, frames int) func(n int) grid.Grid {
	return func(n int) grid.Grid { return ct.Pasted(ground, 2, 20+240*min(n, frames)/frames, 90, 48) }
}

func TestTheSameWalkAtAnyRateOnAnyGround(t *testing.T) {
	for name, c := range map[string]take{
		"25 a second":     {frames: 70, picture: walk(yard, 40), sigma: 3},
		"1 a second":      {frames: 12, picture: walk(yard, 10), sigma: 3, step: time.Second},
		"a blank wall":    {frames: 60, picture: walk(plain, 30), sigma: 2},
		"at dusk":         {frames: 60, picture: func(n int) grid.Grid { return ct.Scaled(walk(yard, 30)(n), 0.3) }, sigma: 5},
		"repeated frames": {frames: 70, picture: func(n int) grid.Grid { return walk(yard, 14)(n / 3) }},
		"a shaking camera": {frames: 60, sigma: 3, picture: func(n int) grid.Grid {
			return shaken(walk(yard, 30)(n), n)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			watch(t, c, func(got outcome) bool {
				return (got.story == "+left +right -left -right" || got.story == "+left -left +right -right") && math.Abs(got.events[0].Direction-90) < 15
			})
		})
	}
}

func shaken(g grid.Grid, n int) grid.Grid {
	dx, dy, turn := 4*math.Sin(2.1*float64(n)), 3*math.Cos(1.3*float64(n)), 0.006*math.Sin(float64(n))
	return g.Map(func(x, y int, _ float64) float64 {
		return g.Cubic(float64(x)+dx+turn*float64(y-120), float64(y)+dy-turn*float64(x-160))
	})
}

func TestFiguresAndBoxes(t *testing.T) {
	rising := func(n int) grid.Grid { return ct.Pasted(yard, 2, 40, 170-8*n, 48) }
	watch(t, take{frames: 8, picture: rising, sigma: 2}, func(got outcome) bool {
		if got.story != "+left" || len(got.boxes[7]) != 1 {
			return false
		}
		e, box, object := got.events[0], got.boxes[7][0], image.Rect(40, 114, 88, 162)
		return math.Cos(e.Direction*math.Pi/180) > 0.98 && math.Abs(e.Speed/(8.0/320*25)-1) < 0.3 && e.Area > 0.03 && e.Area < 0.1 &&
			object.Inset(9).In(box) && box.In(object.Inset(-17))
	})
}

func TestWhatRaisesNothing(t *testing.T) {
	lit := func(gains ...float64) func(int) grid.Grid {
		return func(n int) grid.Grid { return ct.Scaled(yard, gains[min(max(n-4, 0), len(gains)-1)]) }
	}
	from := func(first, last int, odd grid.Grid) func(int) grid.Grid {
		return func(n int) grid.Grid { return map[bool]grid.Grid{true: odd, false: yard}[n >= first && n <= last] }
	}
	for name, c := range map[string]take{
		"a step of light": {picture: lit(0.3, 1), sigma: 3},
		"a ramp of light": {picture: lit(0.3, 0.55, 0.8, 1.1, 1.4), sigma: 3},
		"a lamp fading in": {sigma: 3, picture: func(n int) grid.Grid {
			return yard.Map(func(x, y int, value float64) float64 {
				return value * (0.4 + 0.08*float64(min(n, 8))*math.Exp(-math.Pow(math.Hypot(float64(x-90), float64(y-100))/70, 2)))
			})
		}},
		"infrared": {sigma: 5, picture: from(5, 99, yard.Map(func(x, y int, value float64) float64 {
			return 128 + (value-128)*(ct.Landscape(5, float64(x)/4, float64(y)/4)-110)/60
		}))},
		"night":           {picture: lit(0.06), sigma: 8},
		"noise alone":     {picture: func(int) grid.Grid { return plain }, sigma: 15},
		"heavy noise":     {picture: lit(1), sigma: 25},
		"a shaking pole":  {picture: func(n int) grid.Grid { return shaken(yard, n) }, sigma: 3},
		"a pan":           {picture: func(n int) grid.Grid { return ct.Panned(1, size, 9.3*float64(n), 0) }, sigma: 3},
		"a smeared frame": {picture: from(5, 5, yard.Map(func(x, y int, _ float64) float64 { return yard.At(x, min(y, 150)) })), sigma: 3},
		"a torn frame":    {picture: from(5, 5, ct.Pasted(yard, 1, 6, 4, 120)), sigma: 3},
		"an ignored walk": {picture: walk(yard, 30), sigma: 3, change: func(s *Settings) { s.Ignore = zones(t, "0,0.3,1,0.7") }},
		"a small walker":  {picture: walk(yard, 30), sigma: 3, change: func(s *Settings) { s.MinArea = 0.1 }},
	} {
		t.Run(name, func(t *testing.T) {
			c.frames = 16
			watch(t, c, func(got outcome) bool { return got.story == "" && len(got.boxes) == 0 })
		})
	}
}

func TestSensitivityDecidesOnACreep(t *testing.T) {
	creep := func(n int) grid.Grid {
		return yard.Map(func(x, y int, value float64) float64 {
			if x > 40 && x < 120 && y > 80 && y < 160 {
				return ct.Landscape(2, float64(x)-0.4*float64(n), float64(y))
			}
			return value
		})
	}
	for sensitivity, want := range map[float64]string{0: "", 1: "+left"} {
		c := take{frames: 8, picture: creep, sigma: 1, change: func(s *Settings) { s.Sensitivity = sensitivity }}
		watch(t, c, func(got outcome) bool { return got.story == want })
	}
}

func TestATripwireThinnerThanACell(t *testing.T) {
	c := take{frames: 16, picture: walk(yard, 30), sigma: 3, change: func(s *Settings) { s.Zones = zones(t, "wire:0.3,0.4,0.301,0.55") }}
	watch(t, c, func(got outcome) bool { return got.story == "+wire" })
}

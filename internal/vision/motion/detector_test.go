package motion

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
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
	story     string // such as "+left -left"
	events    []Event
	objects   map[int][]Object // by frame
	ids       map[int]bool
	crossings []Crossing
	cuts      int
	blind     []string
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
		var picture flow.Picture
		got := outcome{objects: map[int][]Object{}, ids: map[int]bool{}}
		for n, frame := range frames {
			r.Must(tracker.Process(frame, flow.Settings{Preset: preset, GradientWeight: -1, Smoothness: -1}))
			r.Must(errors.Join(tracker.Fetch(&thumbnail, Cells), tracker.FetchPicture(&picture, Cells), r.Device.Wait()))
			result := d.Step(&thumbnail, &picture, tracker.Summarize(), cmp.Or(c.step, 40*time.Millisecond), s)
			got.crossings, got.blind = append(got.crossings, result.Crossings...), append(got.blind, result.Blind...)
			if tracker.Summarize().Cut {
				got.cuts++
			}
			for _, e := range result.Events {
				got.events, got.story = append(got.events, e), strings.TrimSpace(fmt.Sprint(got.story, map[bool]string{true: " +", false: " -"}[e.Active], e.Zone))
			}
			for _, o := range result.Objects {
				got.objects[n], got.ids[o.ID] = append(got.objects[n], o), true
			}
		}
		if tracker.Close(); !check(got) {
			t.Errorf("preset %d: %q, the ids %v, %d cuts, %+v, %+v", preset, got.story, got.ids, got.cuts, got.crossings, got.events)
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
		"at dusk":         {frames: 70, picture: func(n int) grid.Grid { return ct.Scaled(walk(yard, 30)(n), 0.3) }, sigma: 5},
		"60 a second":     {frames: 146, picture: walk(yard, 70), sigma: 3, step: time.Second / 60},
		"repeated frames": {frames: 80, picture: func(n int) grid.Grid { return walk(yard, 14)(n / 3) }},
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
	rising := func(n int) grid.Grid { return ct.Pasted(yard, 2, 40, 250-8*n, 48) }
	watch(t, take{frames: 18, picture: rising, sigma: 2}, func(got outcome) bool {
		if got.story != "+left" || len(got.objects[17]) != 1 {
			return false
		}
		e, box, object := got.events[0], got.objects[17][0].Box, image.Rect(40, 114, 88, 162)
		return math.Cos(e.Direction*math.Pi/180) > 0.98 && math.Abs(e.Speed/(8.0/320*25)-1) < 0.3 && e.Area > 0.01 && e.Area < 0.1 &&
			object.Inset(6).In(box) && box.In(object.Inset(-7)) && e.Object == got.objects[17][0].ID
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
			watch(t, c, func(got outcome) bool { return got.story == "" && len(got.ids) == 0 })
		})
	}
}

// gliding returns the yard with a textured square whose left side is at any fraction of a pixel.
func gliding(left float64, top, side int) grid.Grid {
	return yard.Map(func(x, y int, value float64) float64 {
		if y < top || y >= top+side {
			return value
		}
		cover := min(max(min(float64(x+1)-left, left+float64(side-x)), 0), 1)
		return value + cover*(ct.Landscape(2, 3*(float64(x)-left), float64(3*y))*0.6-value)
	})
}

func TestSensitivityDecidesOnAShortMove(t *testing.T) {
	shift := func(n int) grid.Grid { return gliding(60+float64(min(max(n-5, 0), 11)), 80, 60) }
	for sensitivity, want := range map[float64]string{0: "", 1: "+left"} {
		c := take{frames: 20, picture: shift, sigma: 1, change: func(s *Settings) { s.Sensitivity = sensitivity }}
		watch(t, c, func(got outcome) bool { return got.story == want })
	}
}

func TestAZoneMayHaveItsOwnSensitivity(t *testing.T) {
	shift := func(n int) grid.Grid { return gliding(60+float64(min(max(n-5, 0), 11)), 80, 60) }
	for _, c := range []struct {
		all  float64
		own  area.Value
		want string
	}{{0, area.Value{Name: "left", Number: 1}, "+left"}, {1, area.Value{Name: "left"}, ""}, {0, area.Value{Name: "right", Number: 1}, ""}} {
		change := func(s *Settings) { s.Sensitivity, s.ZoneSensitivity = c.all, []area.Value{c.own} }
		watch(t, take{frames: 20, picture: shift, sigma: 1, change: change}, func(got outcome) bool { return got.story == c.want })
	}
}

func TestSomeoneFarOffWhoCreepsIsCaught(t *testing.T) {
	creep := func(n int) grid.Grid { return gliding(34+0.15*float64(n), 100, 18) } // 2 pixels a second
	watch(t, take{frames: 130, picture: creep, sigma: 2, step: 75 * time.Millisecond}, func(got outcome) bool {
		return got.story == "+left" && len(got.ids) == 1
	})
}

func TestWeatherRaisesNothing(t *testing.T) {
	for name, picture := range map[string]func(n int) grid.Grid{
		"rain in infrared": func(n int) grid.Grid {
			wet, random := ct.Scaled(yard, 0.35), rand.New(rand.NewPCG(1, uint64(n)))
			for range 120 {
				x, y, bright := random.IntN(size.Width-8), random.IntN(size.Height-40), 80+140*random.Float64()
				for k := range 15 + random.IntN(25) {
					wet.Values[(y+k)*size.Width+x+k/6] += bright
				}
			}
			return wet
		},
		"snow": func(n int) grid.Grid {
			snowy, random := ct.Scaled(yard, 0.7), rand.New(rand.NewPCG(1, 1))
			for range 150 {
				x, y := random.IntN(size.Width-3), (random.IntN(size.Height)+n*(2+random.IntN(4)))%(size.Height-3)
				for k := range 9 {
					snowy.Values[(y+k/3)*size.Width+x+k%3] = 240
				}
			}
			return snowy
		},
		"headlights": func(n int) grid.Grid {
			wall := yard.Map(func(_, _ int, value float64) float64 { return 40 + value/8 })
			return wall.Map(func(x, y int, value float64) float64 {
				return value * (1 + 2.5*math.Exp(-math.Pow(math.Hypot(float64(x+150-8*n), 1.5*float64(y-120))/55, 4)))
			})
		},
		"a cloud's shadow": func(n int) grid.Grid {
			return yard.Map(func(x, y int, value float64) float64 {
				return value * (0.75 + 0.25*math.Tanh(float64(x+y/2+60-6*n)/25))
			})
		},
		"swaying leaves": func(n int) grid.Grid {
			return yard.Map(func(x, y int, _ float64) float64 {
				return yard.Cubic(float64(x)+4*max(1-float64(y)/100, 0)*math.Sin(0.35*float64(n)+float64(x)/30), float64(y))
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			watch(t, take{frames: 60, picture: picture, sigma: 2}, func(got outcome) bool { return got.story == "" && got.cuts == 0 })
		})
	}
}

func TestRunningWaterIsSoonLearnt(t *testing.T) {
	river := func(n int) grid.Grid {
		return yard.Map(func(x, y int, value float64) float64 {
			if y < 160 {
				return value
			}
			return 70 + 0.4*ct.Landscape(3, float64(2*x-4*n), float64(4*y))
		})
	}
	watch(t, take{frames: 100, picture: river, sigma: 2}, func(got outcome) bool {
		return strings.Count(got.story, "+") == strings.Count(got.story, "-") && len(got.objects[99]) == 0
	})
}

func TestALorryIsNotAPan(t *testing.T) {
	lorry := func(n int) grid.Grid {
		return yard.Map(func(x, y int, value float64) float64 {
			if x -= 8*n - 320; x < 0 || x >= 290 || y < 20 || y >= 220 {
				return value
			}
			return ct.Landscape(2, float64(x), float64(y))
		})
	}
	watch(t, take{frames: 80, picture: lorry, sigma: 3}, func(got outcome) bool {
		return strings.HasPrefix(got.story, "+left +right") && len(got.ids) == 1 &&
			math.Abs(got.events[0].Direction-90) < 15 && math.Abs(got.objects[50][0].Direction-90) < 15
	})
}

func TestAVisitorWhoKeepsShiftingIsOneEvent(t *testing.T) {
	visit := func(n int) grid.Grid {
		return gliding(4*float64(min(n, 25)-10)+1.5*math.Sin(float64(max(n-25, 0))/4), 90, 48)
	}
	watch(t, take{frames: 150, picture: visit, sigma: 2}, func(got outcome) bool { return got.story == "+left" && len(got.ids) == 1 })
}

func TestAZoneUnderIgnoreIsNamed(t *testing.T) {
	c := take{frames: 2, picture: walk(yard, 30), change: func(s *Settings) { s.Ignore = zones(t, "0.4,0,1,1") }}
	watch(t, c, func(got outcome) bool { return slices.Equal(got.blind, []string{"right"}) })
}

func TestATripwireThinnerThanACell(t *testing.T) {
	c := take{frames: 16, picture: walk(yard, 30), sigma: 3, change: func(s *Settings) { s.Zones = zones(t, "wire:0.3,0.4,0.301,0.55") }}
	watch(t, c, func(got outcome) bool { return got.story == "+wire" })
}

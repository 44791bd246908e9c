package elements

// Faults that users of similar filters report, where no test of one element or method covers all that they can affect.

import (
	"bytes"
	"math"
	"reflect"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/mgvision/mgvision/elements/internal/flowresult"
	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
	"github.com/mgvision/mgvision/internal/vision/area"
)

// painted returns a frame whose components all hold those codes.
func painted(format string, size compute.Size, code func(x, y int) float64) gsttest.Frame {
	return gsttest.Paint(format, size, func(_ int, size compute.Size) grid.Grid { return grid.Tabulate(size, code) })
}

// kept returns the share of the first component's samples that have passed unchanged.
func kept(in, out gsttest.Frame) float64 {
	before := in.Color(0)
	return 1 - ct.Mean(out.Color(0).Map(func(x, y int, code float64) float64 { return min(math.Abs(code-before.At(x, y)), 1) }))
}

func TestFieldsAndTenBitLevelsSurvive(t *testing.T) {
	ramp := painted("I422_10LE", ct.Size(640, 16), func(x, _ int) float64 { return float64(200 + x) })
	woven := painted("v210", small, func(_, y int) float64 { return float64(200 + y%2*600) })
	woven.Caps = "interlace-mode=interleaved"
	topFirst := woven
	topFirst.Flags = gsttest.TopFirst
	for _, backend := range backends {
		for launch, minimum := range map[string]float64{"mgdenoise sigma=1": 0.98, "mgflow output=arrows": 0.9} {
			for i, in := range []gsttest.Frame{ramp, woven, topFirst} {
				if got := kept(in, gsttest.New(t, launch+" backend="+backend).PushAll([]gsttest.Frame{in, in})[1]); got < minimum {
					t.Errorf("%s on %s keeps %.2f of picture %d", launch, backend, got, i)
				}
			}
		}
	}
}

func TestTheLastColumnDoesNotReachTheFirst(t *testing.T) {
	size := ct.Size(256, 64) // the rows have no padding
	var black, edged []gsttest.Frame
	for n := range 3 {
		black = append(black, gray(ct.Flat(size, 0)))
		edged = append(edged, painted("GRAY8", size, func(x, y int) float64 { return float64(x / 255 * (255 - (y+2*n)/8%2*100)) }))
	}
	for _, backend := range backends {
		for _, launch := range []string{"mgdenoise sigma=25", "mgflow output=arrows max-motion=2"} {
			last := func(frames []gsttest.Frame) grid.Grid {
				return gsttest.New(t, launch+" backend="+backend).PushAll(frames)[2].Color(0)
			}
			got, want := last(edged), last(black)
			for y := range size.Height {
				if got.At(0, y) != want.At(0, y) {
					t.Fatalf("%s on %s: row %d starts with %v", launch, backend, y, got.At(0, y))
				}
			}
		}
	}
	eachMatcher(t, slatesModel, func(t *testing.T, launch string) {
		h := gsttest.New(t, launch+"region=0,0,0.5,1")
		if got, want := matchOf(t, h, edged[0]), matchOf(t, h, black[0]); !reflect.DeepEqual(got, want) {
			t.Errorf("the left half gives %+v, not %+v", got, want)
		}
	})
}

func TestNoElementMakesSDIsReservedCodes(t *testing.T) {
	var frames []gsttest.Frame
	for n := range 3 {
		texture := ct.Panned(1, small, 5*float64(n), 0)
		frames = append(frames, painted("v210", small, func(x, y int) float64 { return 4 + 1015*math.Floor(min(texture.At(x, y)/128, 1)) }))
	}
	for _, backend := range backends {
		for _, launch := range []string{"mgdenoise sigma=100 strength=4", "mgflow output=color max-motion=1", "mgflow output=arrows"} {
			for _, out := range gsttest.New(t, launch+" backend="+backend).PushAll(frames) {
				if codes := slices.Concat(out.Color(0).Values, out.Color(1).Values, out.Color(2).Values); slices.Min(codes) < 4 || slices.Max(codes) > 1019 {
					t.Errorf("%s on %s gives codes from %v to %v", launch, backend, slices.Min(codes), slices.Max(codes))
				}
			}
		}
	}
}

func TestACutIsAFreshStart(t *testing.T) {
	shot := func(seed int) (frames []gsttest.Frame) {
		for n := range 3 {
			frames = append(frames, gsttest.Picture("I420", ct.Noisy(terrain(medium, seed, 2*n, 0), 6, 9*seed+n)))
		}
		return frames
	}
	eachFactory(t, "cpu", func(t *testing.T, s subject) {
		want := gsttest.New(t, s.launch).PushAll(shot(2))
		delete(want[0].Metas, flowresult.Meta.Name) // which says scene-cut
		sameResults(t, "after a cut", gsttest.New(t, s.launch).PushAll(slices.Concat(shot(1), shot(2)))[3:], want)
	})
}

func TestARepeatedFrameCountsOnceInDenoising(t *testing.T) {
	for _, backend := range backends {
		h, frames := gsttest.New(t, "mgdenoise backend="+backend), clip("NV12", small, 2)
		first, sigma := h.PushAll(frames)[1], h.Stats("mgdenoise")["sigma"]
		for range 3 {
			if out := h.Push(frames[1]); !bytes.Equal(out.Data, first.Data) || h.Stats("mgdenoise")["sigma"] != sigma {
				t.Errorf("on %s a repeat changed the picture, or sigma from %v to %v", backend, sigma, h.Stats("mgdenoise")["sigma"])
			}
		}
	}
}

func TestTheSameVisitGivesTheSameEvents(t *testing.T) {
	at := func(rate string, step time.Duration) []gsttest.Frame {
		frames := visit(20)
		for i := range frames {
			frames[i].Rate, frames[i].Time = rate, time.Duration(i)*step
		}
		return frames
	}
	for name, frames := range map[string][]gsttest.Frame{
		"25 a second": at("25/1", gsttest.FrameTime), "1 a second": at("1/1", time.Second), "no rate": at("0/1", 70*time.Millisecond),
		"no rate and one timestamp": at("0/1", 0),
		"12 bits in 16":             changed(visit(20), func(f *gsttest.Frame) { *f = gsttest.Picture("GRAY16_LE", ct.Scaled(f.Color(0), 1.0/16)) }),
	} {
		h := gsttest.New(t, "mgflow backend=cpu hold-time=120000000"+halves)
		if h.PushAll(frames); !regexp.MustCompile(`^\+left\d+ -left\d+$`).MatchString(story(h)) {
			t.Errorf("%s: got %q", name, story(h))
		}
	}
}

func TestTwelveBitsInSixteenAreToldApart(t *testing.T) {
	dim := func(letter rune, dx float64) gsttest.Frame {
		return gsttest.Picture("GRAY16_LE", ct.Scaled(scene(letter, dx), 1.0/16))
	}
	model := trained(t, area.Whole, lesson{"a", []gsttest.Frame{dim('a', 0), dim('a', 2)}}, lesson{"b", []gsttest.Frame{dim('b', 0), dim('b', 2)}})
	wantLetters(t, gsttest.New(t, onCPU(model)), []gsttest.Frame{dim('a', 1), dim('b', 1)}, "ab")
}

func TestLightNoiseAndABrokenFramePostNothing(t *testing.T) {
	view := scene('a', 0)
	lit := func(gain float64) grid.Grid { return ct.Scaled(view, gain) }
	smeared := view.Map(func(x, y int, _ float64) float64 { return view.At(x, min(y, 20)) })
	matcher := onCPU(knowing(t, "ab"))
	for name, pictures := range map[string][]grid.Grid{
		"a step of light": {lit(0.4), lit(0.4), lit(1)},
		"a ramp of light": {lit(0.4), lit(0.4), lit(0.6), lit(0.8), lit(1)},
		"night":           {lit(0.03)},
		"a smeared frame": {view, view, smeared, view},
	} {
		h := gsttest.New(t, "mgdenoise backend=cpu ! mgflow backend=cpu"+halves+"! "+matcher)
		for n := range 12 {
			in := gray(ct.Noisy(pictures[min(n, len(pictures)-1)], 3, n))
			in.Flags = gsttest.Discont
			h.Push(in)
		}
		if story(h) != "" || len(h.Messages("eigenmatch")) != 1 {
			t.Errorf("%s: the motion is %q, and the labels are %v", name, story(h), h.Messages("eigenmatch"))
		}
	}
}

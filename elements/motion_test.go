package elements

import (
	"fmt"
	"image"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

const halves = ` zones="left:0,0,0.5,1;right:0.5,0,1,1" `

// visit shows an object that enters the left half for ten frames, and then stands.
func visit(count int) (frames []gsttest.Frame) {
	ground := ct.Panned(1, ct.Size(192, 128), 0, 0)
	for n := range count {
		frames = append(frames, gsttest.Picture("NV12", ct.Noisy(ct.Pasted(ground, 2, 4*min(n, 10)-36, 40, 40), 2, n)))
	}
	return frames
}

// story lists the events so far, each with the number of its frame.
func story(h *gsttest.Harness) string {
	var parts []string
	for _, m := range h.Messages("mgflow-motion") {
		sign := map[any]string{true: "+", false: "-"}[m["active"]]
		parts = append(parts, fmt.Sprint(sign, m["zone"], int64(m["timestamp"].(uint64))/int64(gsttest.FrameTime)))
	}
	return strings.Join(parts, " ")
}

func TestMotionMessagesAndObjects(t *testing.T) {
	eachBackend(t, func(t *testing.T, mgflow string) {
		h, frames := gsttest.New(t, mgflow+halves+"hold-time=120000000"), visit(20)
		h.PushAll(frames[:9])
		held := h.Hold(frames[9])
		h.PushAll(frames[10:])
		starts := h.Messages("mgflow-motion")
		if !regexp.MustCompile(`^\+left[3-7] -left1[3-7]$`).MatchString(story(h)) {
			t.Fatalf("got %q", story(h))
		}
		if m := starts[0]; len(m) != 11 || math.Abs(m["direction"].(float64)-90) > 10 || m["speed"].(float64) < 0.3 {
			t.Errorf("got %v", m)
		}
		f, regions := mustReadFlow(t, held), held.Frame().Regions
		if len(f.Objects) != 1 || len(regions) != 1 || f.ReferenceTimestamp != gst.ClockTime(8*gsttest.FrameTime) {
			t.Fatalf("the objects are %v, the regions %v, and the reference is at %v", f.Objects, regions, f.ReferenceTimestamp)
		}
		o, r, truth := f.Objects[0], regions[0], image.Rect(0, 40, 40, 80)
		if o.ID != starts[0]["object"] || !o.Box.In(truth.Inset(-6)) || !truth.Inset(6).In(o.Box) ||
			r.Type != "motion" || image.Rect(r.X, r.Y, r.X+r.Width, r.Y+r.Height) != o.Box {
			t.Errorf("the object is %+v, and its region %+v", o, r)
		}
	})
}

func TestStillFramesAreSkippedAndAVisitIsNot(t *testing.T) {
	eachBackend(t, func(t *testing.T, mgflow string) {
		h, ground := gsttest.New(t, mgflow+halves+"skip-still=true zone-sensitivity=door:1"), ct.Panned(1, ct.Size(192, 128), 0, 0)
		var references []int
		for n := range 30 {
			held := h.Hold(gsttest.Picture("NV12", ct.Noisy(ground, 2, 100+n)))
			if reference := mustReadFlow(t, held).ReferenceTimestamp; reference != gst.ClockTimeNone {
				references = append(references, int(reference/gst.ClockTime(gsttest.FrameTime)), n)
			}
		}
		if h.PushAll(visit(10)); !slices.Equal(references, []int{0, 13, 13, 26}) || !regexp.MustCompile(`^\+left3[1-7]$`).MatchString(story(h)) {
			t.Errorf("the flow spanned the frames %v, and the events are %q", references, story(h))
		}
		wantWarning(t, h, "names door, and there is no such zone")
	})
}

func TestAnOpenEventAlwaysEnds(t *testing.T) {
	frames := visit(18)
	rest := func(h *gsttest.Harness, first time.Duration) {
		after := changed(frames[10:], func(f *gsttest.Frame) { f.Time = map[bool]time.Duration{true: first, false: gsttest.Next}[first < 0] })
		after[0].Time = first
		h.PushAll(after)
	}
	for name, then := range map[string]func(*gsttest.Harness){
		"time jumps back":  func(h *gsttest.Harness) { rest(h, 0) },
		"no timestamps":    func(h *gsttest.Harness) { rest(h, gsttest.NoTime) },
		"a flush":          func(h *gsttest.Harness) { h.Flush(); h.Push(frames[10]) },
		"the stream ends":  func(h *gsttest.Harness) { h.End(); _, _ = h.TryPush(frames[10]) },
		"a resize":         func(h *gsttest.Harness) { h.PushAll(clip("NV12", small, 1)) },
		"the zone goes":    func(h *gsttest.Harness) { h.Set("mgflow", "zones", "other:0.9,0.9,1,1"); h.Push(frames[10]) },
		"all the zones go": func(h *gsttest.Harness) { h.Set("mgflow", "zones", ""); h.Push(frames[10]) },
	} {
		h := gsttest.New(t, "mgflow backend=cpu hold-time=120000000"+halves)
		h.PushAll(changed(frames[:10], func(f *gsttest.Frame) { f.Flags = gsttest.Discont }))
		if then(h); !regexp.MustCompile(`^\+left\d -left\S+$`).MatchString(story(h)) {
			t.Errorf("%s: got %q", name, story(h))
		}
	}
}

func TestALineNeedsNoZones(t *testing.T) {
	var frames []gsttest.Frame
	for n := range 30 {
		frames = append(frames, gsttest.Picture("I420", ct.Noisy(ct.Pasted(ct.Panned(1, ct.Size(192, 128), 0, 0), 2, 80, 4*n-36, 36), 2, n)))
	}
	h := gsttest.New(t, `mgflow backend=cpu lines="down:0,0.5 1,0.5;up:1,0.5 0,0.5;aside:0.8,0.5 1,0.5"`)
	h.PushAll(frames)
	var got []string
	for _, m := range h.Messages("mgflow-crossing") {
		got = append(got, fmt.Sprint(m["line"], " ", m["forward"], " ", m["forward-count"], m["backward-count"]))
	}
	if want := []string{"down true 1 0", "up false 0 1"}; !slices.Equal(got, want) || story(h) != "" {
		t.Errorf("got %q, and the events %q", got, story(h))
	}
}

func TestAnAlarmStartsAfterItsTimeAndEndsWithTheStream(t *testing.T) {
	eachBackend(t, func(t *testing.T, mgflow string) {
		h, frames := gsttest.New(t, mgflow+" alarms=freeze+black alarm-time=200000000"), visit(3)
		h.PushAll(slices.Concat(frames, slices.Repeat(frames[2:], 3)))
		early := len(h.Messages("mgflow-alarm"))
		h.PushAll(slices.Repeat(frames[2:], 4))
		h.End()
		_, _ = h.TryPush(frames[0]) // reads the bus
		if m := h.Messages("mgflow-alarm"); early > 0 || len(m) != 2 || m[0]["alarm"] != "freeze" || m[0]["active"] != true || m[1]["active"] != false {
			t.Errorf("got %v, of which %d early", m, early)
		}
	})
}

func TestObjectsAreDrawnInEveryFormat(t *testing.T) {
	for _, format := range compute.Formats {
		frames := pan(format.Name, medium, 1, 0, 0, 2)
		out := gsttest.New(t, `mgflow backend=cpu output=objects lines="road:0,0.6 1,0.6"`+halves).PushAll(frames)[1]
		before := frames[1].Color(0)
		inked := ct.Mean(out.Color(0).Map(func(x, y int, code float64) float64 { return min(math.Abs(code-before.At(x, y)), 1) }))
		if inked < 0.02 || inked > 0.4 {
			t.Errorf("%s: the drawing covers %.2f of the picture", format.Name, inked)
		}
	}
}

func TestAZoneThatIsWhollyIgnoredIsNamed(t *testing.T) {
	h := gsttest.New(t, "mgflow backend=cpu ignore=0,0,0.6,1"+halves)
	if h.PushAll(visit(10)); story(h) != "" || len(h.Warnings) != 1 || !strings.Contains(h.Warnings[0], "zone left") {
		t.Errorf("got %q, and the warnings %q", story(h), h.Warnings)
	}
}

func TestBadZonesArePointedAt(t *testing.T) {
	_, err := gsttest.Play(`videotestsrc num-buffers=1 ! mgflow zones="a:0,0,1,1;b:0,0,640,1" ! fakesink`)
	wantError(t, err, "zones: zone 2", "640 is outside")
	for lines, cause := range map[string]string{"a:0,0": "two different points", "a:0.5,0.5 0.5,0.5": "two different points", "a:0,0 1,1;a:1,0 0,1": "an earlier line"} {
		_, err = gsttest.Play(`videotestsrc num-buffers=1 ! mgflow lines="` + lines + `" ! fakesink`)
		wantError(t, err, "lines: line", cause)
	}

	h, frames := gsttest.New(t, "mgflow backend=cpu"+halves), visit(10)
	h.Push(frames[0])
	h.Set("mgflow", "ignore", "0,0,1")
	if h.PushAll(frames[1:]); !strings.HasPrefix(story(h), "+left") || len(h.Warnings) != 1 || !strings.Contains(h.Warnings[0], "ignore: zone 1") {
		t.Errorf("got %q, and the warnings %q", story(h), h.Warnings)
	}
}

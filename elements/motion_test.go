package elements

import (
	"fmt"
	"strings"
	"testing"
	"time"

	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

const halves = ` zones="left:0,0,0.5,1;right:0.5,0,1,1" `

// visit shows an object that moves right for six frames in the left half, and then stands.
func visit(count int) (frames []gsttest.Frame) {
	ground := ct.Panned(1, ct.Size(192, 128), 0, 0)
	for n := range count {
		frames = append(frames, gsttest.Picture("NV12", ct.Noisy(ct.Pasted(ground, 2, 8+4*min(n, 6), 40, 40), 2, n)))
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

func TestMotionMessagesAndRegions(t *testing.T) {
	eachBackend(t, func(t *testing.T, mgflow string) {
		h := gsttest.New(t, mgflow+halves+"hold-time=120000000")
		out := h.PushAll(visit(11))
		if story(h) != "+left3 -left9" {
			t.Fatalf("got %q", story(h))
		}
		if m := h.Messages("mgflow-motion")[0]; len(m) != 9 || m["direction"].(float64) < 80 || m["direction"].(float64) > 100 || m["speed"].(float64) < 0.3 {
			t.Errorf("got %v", m)
		}
		if r := out[6].Regions; len(r) != 1 || r[0].Type != "motion" || r[0].X < 16 || r[0].X > 40 || r[0].Width < 32 || len(out[10].Regions) > 0 {
			t.Errorf("the regions are %v, and at the end %v", r, out[10].Regions)
		}
	})
}

func TestAnOpenEventAlwaysEnds(t *testing.T) {
	frames := visit(12)
	rest := func(h *gsttest.Harness, first time.Duration) {
		after := changed(frames[7:], func(f *gsttest.Frame) { f.Time = map[bool]time.Duration{true: first, false: gsttest.Next}[first < 0] })
		after[0].Time = first
		h.PushAll(after)
	}
	for name, then := range map[string]func(*gsttest.Harness){
		"time jumps back":  func(h *gsttest.Harness) { rest(h, 0) },
		"no timestamps":    func(h *gsttest.Harness) { rest(h, gsttest.NoTime) },
		"a flush":          func(h *gsttest.Harness) { h.Flush(); rest(h, gsttest.Next) },
		"the stream ends":  func(h *gsttest.Harness) { h.End(); _, _ = h.TryPush(frames[7]) },
		"a resize":         func(h *gsttest.Harness) { h.PushAll(clip("NV12", small, 1)) },
		"the zone goes":    func(h *gsttest.Harness) { h.Set("mgflow", "zones", "other:0.9,0.9,1,1"); h.Push(frames[7]) },
		"all the zones go": func(h *gsttest.Harness) { h.Set("mgflow", "zones", ""); h.Push(frames[7]) },
	} {
		h := gsttest.New(t, "mgflow backend=cpu hold-time=120000000"+halves)
		h.PushAll(changed(frames[:7], func(f *gsttest.Frame) { f.Flags = gsttest.Discont }))
		if then(h); !strings.HasPrefix(story(h), "+left3 -left") || len(h.Messages("mgflow-motion")) != 2 {
			t.Errorf("%s: got %q", name, story(h))
		}
	}
}

func TestBadZonesArePointedAt(t *testing.T) {
	_, err := gsttest.Play(`videotestsrc num-buffers=1 ! mgflow zones="a:0,0,1,1;b:0,0,640,1" ! fakesink`)
	wantError(t, err, "zones: zone 2", "640 is outside")

	h, frames := gsttest.New(t, "mgflow backend=cpu"+halves), visit(5)
	h.Push(frames[0])
	h.Set("mgflow", "ignore", "0,0,1")
	if h.PushAll(frames[1:]); story(h) != "+left3" || len(h.Warnings) != 1 || !strings.Contains(h.Warnings[0], "ignore: zone 1") {
		t.Errorf("got %q, and the warnings %q", story(h), h.Warnings)
	}
}

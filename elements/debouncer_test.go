package elements

import (
	"reflect"
	"testing"
	"time"

	"github.com/mgvision/mgvision/elements/internal/matching"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

// posts returns, for each frame, the label that was posted with it, or a dot.
func posts(h *gsttest.Harness, frames []gsttest.Frame) (got string) {
	for _, frame := range frames {
		before := len(h.Messages("eigenmatch"))
		h.Push(frame)
		if all := h.Messages("eigenmatch"); len(all) == before {
			got += "."
		} else {
			got += letterOf(&Match{Label: all[before]["label"].(string), Fresh: all[before]["fresh"].(bool)})
		}
	}
	return got
}

func TestChangesThatLastArePosted(t *testing.T) {
	const (
		shown = "aabbbbabbbbbbaxaxxxxxx"
		held  = "a..........b........?."
	)
	launch := onCPU(knowing(t, "ab"))
	each := func(step time.Duration) func(int) time.Duration {
		return func(i int) time.Duration { return time.Duration(i) * step }
	}
	none := func(int) time.Duration { return gsttest.NoTime }
	for name, c := range map[string]struct {
		options, rate string
		time          func(frame int) time.Duration
		want          string
	}{
		"25 frames a second":  {"", "", each(gsttest.FrameTime), held},
		"no timestamps":       {"", "", none, held},
		"one timestamp":       {"", "", each(0), held},
		"time jumping back":   {"", "", func(i int) time.Duration { return time.Duration(i%3) * gsttest.FrameTime }, held},
		"only timestamps":     {"", "0/1", each(50 * time.Millisecond), held},
		"only a rate":         {"hold-time=5000000000", "1/1", none, held},
		"no sign of time":     {"hold-time=160000000", "0/1", none, held},
		"1 frame a second":    {"", "1/1", each(time.Second), "a.b...ab.....a?a?....."},
		"no hold":             {"hold-time=0", "", each(gsttest.FrameTime), "a.b...ab.....a?a?....."},
		"the longest hold":    {"hold-time=9223372036854775807", "", each(time.Hour), "a....................."},
		"a glitch that stays": {"interval=5", "", each(gsttest.FrameTime), "a.........b..........."},
	} {
		frames := scenes(shown)
		for i := range frames {
			frames[i].Time, frames[i].Rate = c.time(i), c.rate
		}
		if got := posts(gsttest.New(t, launch+c.options), frames); got != c.want {
			t.Errorf("%s: for\n%s, got\n%s, want\n%s", name, shown, got, c.want)
		}
	}
}

func TestTheFirstResultOfEachStreamIsPosted(t *testing.T) {
	h := gsttest.New(t, onCPU(knowing(t, "ab")))
	frames := scenes("ab")
	frames[0].Time = time.Second
	want := nameless(h.Push(frames[0]).Metas[matching.Meta.Name])
	for _, name := range []string{"timestamp", "stream-time", "running-time"} {
		want[name] = uint64(time.Second)
	}
	if want["duration"] = uint64(gsttest.FrameTime); !reflect.DeepEqual(h.Messages("eigenmatch"), []gsttest.Fields{want}) {
		t.Errorf("got %v, want %v", h.Messages("eigenmatch"), want)
	}
	if got := posts(h, []gsttest.Frame{gsttest.Picture("RGB", scene('a', 0))}); got != "." {
		t.Errorf("a new format posted %s", got)
	}
	for _, interrupt := range []func(){h.Flush, h.StartStream, h.Restart} {
		interrupt()
		if got := posts(h, frames); got != "a." {
			t.Errorf("got %s", got)
		}
	}
}

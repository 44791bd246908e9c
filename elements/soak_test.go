package elements

import (
	"fmt"
	"maps"
	"testing"

	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

// staysFlat runs a pipeline a few times to warm up, then many times, and fails if the process grows.
func staysFlat(t *testing.T, launch string, runs, frames int) {
	play := func(runs, frames int) {
		for range runs {
			_, err := gsttest.Play(fmt.Sprintf(
				"videotestsrc pattern=ball num-buffers=%d ! video/x-raw,format=I420,width=16,height=12 ! %s ! fakesink", frames, launch))
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	play(max(runs/10, 1), max(frames/10, 2))
	resident, threads := gsttest.Usage(t)
	play(runs, frames)
	if r, n := gsttest.Usage(t); r > resident+4<<20 || n > threads+4 {
		t.Errorf("from %d kB and %d threads to %d kB and %d", resident>>10, threads, r>>10, n)
	}
}

func TestALongStreamStaysFlat(t *testing.T) {
	eachFactory(t, "cpu", func(t *testing.T, s subject) { staysFlat(t, s.launch, 1, 25_000**effort) })
}

func TestManyPipelinesLeaveNothingBehind(t *testing.T) {
	eachFactory(t, "cpu", func(t *testing.T, s subject) { staysFlat(t, s.launch, 500**effort, 2) })
}

func TestTheLeakTracerFindsNothing(t *testing.T) {
	if !gsttest.Alone(t, "GST_TRACERS=leaks") {
		return
	}
	work := func() { // with no streaming thread, whose task would outlive its pipeline for a moment
		eachElement(t, func(t *testing.T, s subject) {
			h := gsttest.New(t, s.launch+" ! videoconvert ! videoscale ! capsfilter caps=video/x-raw,format=RGB,width=50")
			frames := changed(visit(5), func(f *gsttest.Frame) { f.Ancillary, f.Regions = true, sideBySide("a").Regions })
			h.Push(frames[0])
			for name, value := range busySettings[s.factory] {
				h.Set(s.factory, name, value)
			}
			h.PushAll(frames[1:])
			h.Stats(s.factory)
			h.OfferedPool()
			h.Flush()
			h.Hold(clip("v210", small, 1)[0])
			h.Restart()
			if s.backend == "cuda" {
				gsttest.New(t, s.launch).PushAll(changed(frames[:2], func(f *gsttest.Frame) { f.CUDACaps = true }))
			}
			frames[0].Layout = gsttest.Short
			_, err := h.TryPush(frames[0])
			wantError(t, err, "smaller than the caps")
		})
	}
	work() // GStreamer keeps some things for good
	before := gsttest.LiveObjects(t)
	work()
	if after := gsttest.LiveObjects(t); !maps.Equal(after, before) {
		t.Errorf("from %v to %v", before, after)
	}
	held := gsttest.New(t, "identity").Hold(visit(1)[0])
	if gsttest.LiveObjects(t)["GstBuffer"] != before["GstBuffer"]+1 {
		t.Errorf("the tracer does not see the buffer %v", held)
	}
}

// busySettings give each element the most to post and to attach.
var busySettings = map[string]map[string]string{
	"mgdenoise":  {"noise-model": "poisson"},
	"mgflow":     {"zones": "all:0,0,1,1", "lines": "gate:0.05,0 0.05,1", "alarms": "freeze+black+tamper", "hold-time": "0"},
	"eigenmatch": {"roi-type": "face", "hold-time": "0", "model": slatesModel, "region": "a warning"},
}

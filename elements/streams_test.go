package elements

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

var small = ct.Size(98, 66)

func TestEveryFormatAtAwkwardSizes(t *testing.T) {
	eachElement(t, func(t *testing.T, s subject) {
		for i, format := range compute.Formats {
			h, sizes := gsttest.New(t, s.launch), []compute.Size{ct.Size(1, 1), ct.Size(10, 10), ct.Size(65, 63), ct.Size(1920, 8)}
			if s.backend == "cuda" && *effort == 1 { // the emulator is slow
				sizes = sizes[i%len(sizes):][:1]
			}
			for _, size := range sizes {
				for _, out := range h.PushAll(clip(format.Name, size, 2)) {
					if out.Format != format || out.Size != size {
						t.Errorf("%s %v came out as %s", format.Name, size, out.Caps)
					}
				}
			}
		}
	})
}

func TestLayoutDoesNotMatter(t *testing.T) {
	eachElement(t, func(t *testing.T, s subject) {
		for _, format := range []string{"I420", "NV12", "v210", "RGB", "A444_10LE"} {
			frames := clip(format, ct.Size(48, 34), 3)
			want := gsttest.New(t, s.launch).PushAll(frames)
			for _, layout := range []gsttest.Layout{gsttest.Padded, gsttest.Separate} {
				got := gsttest.New(t, s.launch).PushAll(changed(frames, func(f *gsttest.Frame) { f.Layout = layout }))
				sameResults(t, fmt.Sprint(format, " in layout ", layout), got, want)
			}
		}
	})
}

func TestHistoryEndsWithTheStream(t *testing.T) {
	eachElement(t, func(t *testing.T, s subject) {
		frames := clip("I420", ct.Size(160, 120), 6)
		want := gsttest.New(t, s.launch).PushAll(frames[3:])
		for name, interrupt := range map[string]func(*gsttest.Harness, *gsttest.Frame){
			"a resize and back": func(h *gsttest.Harness, _ *gsttest.Frame) { h.PushAll(clip("I420", ct.Size(352, 288), 1)) },
			"a flush":           func(h *gsttest.Harness, _ *gsttest.Frame) { h.Flush() },
			"a new stream":      func(h *gsttest.Harness, _ *gsttest.Frame) { h.StartStream() },
			"time going back":   func(_ *gsttest.Harness, next *gsttest.Frame) { next.Time = 0 },
		} {
			h, after := gsttest.New(t, s.launch), slices.Clone(frames[3:])
			h.PushAll(frames[:3])
			interrupt(h, &after[0])
			sameResults(t, "after "+name, h.PushAll(after), want)
		}
	})
}

func TestHistoryOutlastsDiscont(t *testing.T) {
	eachElement(t, func(t *testing.T, s subject) {
		frames := clip("GRAY8", small, 4)
		got := gsttest.New(t, s.launch).PushAll(changed(frames, func(f *gsttest.Frame) { f.Flags = gsttest.Discont }))
		sameResults(t, "with DISCONT", got, gsttest.New(t, s.launch).PushAll(frames))
	})
}

func TestTimesFlagsAndMetasPass(t *testing.T) {
	eachElement(t, func(t *testing.T, s subject) {
		if s.factory == "mgframerate" { // which makes its own times, and takes no fields
			return
		}
		h, in := gsttest.New(t, s.launch), clip("UYVY", small, 1)[0]
		in.Caps, in.Ancillary = "interlace-mode=mixed,colorimetry=bt2100-pq,content-light-level=(string)1000:400", true
		in.Regions = []gsttest.Region{{Type: "face", X: 1, Y: 2, Width: 30, Height: 40}}
		in.Flags = gsttest.Discont | gsttest.Gap | gsttest.Interlaced | gsttest.TopFirst
		for _, in.Time = range []time.Duration{0, 9 * time.Second, gsttest.NoTime, time.Second} {
			out := h.Push(in)
			if out.Time != in.Time || out.Flags != in.Flags || slices.Equal(out.Regions, in.Regions) == s.queues {
				t.Errorf("time %v, flags %x, regions %v", out.Time, out.Flags, out.Regions)
			}
			for _, api := range []string{"GstVideoTimeCodeMetaAPI", "GstVideoCaptionMetaAPI", "GstVideoAFDMetaAPI"} {
				if _, kept := out.Metas[api]; !kept {
					t.Errorf("%s is lost", api)
				}
			}
			if !strings.Contains(out.Caps, "bt2100-pq") || !strings.Contains(out.Caps, "1000:400") {
				t.Errorf("the caps became %s", out.Caps)
			}
			if s.readsOnly && !out.Shared {
				t.Error("the pixels were copied")
			}
		}
		if latency := h.Latency(); latency != 0 {
			t.Errorf("reports a latency of %v", latency)
		}
	})
}

func TestLateFramesAreDroppedOnlyWithQoS(t *testing.T) {
	eachElement(t, func(t *testing.T, s subject) {
		for _, qos := range []bool{false, true} {
			h := gsttest.New(t, fmt.Sprint(s.launch, " qos=", qos))
			for i, in := range clip("GRAY8", small, 4) {
				_, err := h.TryPush(in)
				if late := i == 1 || i == 2; (err != nil) != (late && qos) {
					t.Errorf("qos=%v, frame %d: %v", qos, i, err)
				}
				h.ReportLate(5 * gsttest.FrameTime / 2)
			}
		}
	})
}

func TestAStreamOfOneFrame(t *testing.T) {
	eachElement(t, func(t *testing.T, s subject) {
		if _, err := gsttest.Play("videotestsrc num-buffers=1 ! " + s.launch + " ! identity error-after=2 ! fakesink"); err != nil {
			t.Fatal(err)
		}
	})
}

// A file of raw frames with no parser comes in a segment of bytes.
func TestAStreamWithoutTime(t *testing.T) {
	eachElement(t, func(t *testing.T, s subject) {
		const source = "fakesrc num-buffers=2 sizetype=fixed sizemax=64 filltype=zero ! video/x-raw,format=GRAY8,width=8,height=8,framerate=0/1 ! "
		if _, err := gsttest.Play(source + s.launch + " ! fakesink"); err != nil {
			t.Fatal(err)
		}
	})
}

func TestAControlledValueAppliesToItsOwnFrame(t *testing.T) {
	h, frames := gsttest.New(t, "mgdenoise backend=cpu"), clip("I420", small, 4)
	strengths := []float64{0, 1, 0, 2}
	h.Control("mgdenoise", "strength", strengths...)
	for i, out := range h.PushAll(frames) {
		if out.Shared != (strengths[i] == 0) {
			t.Errorf("at a strength of %v, untouched is %v", strengths[i], out.Shared)
		}
	}
	h = gsttest.New(t, onCPU(knowing(t, "a")))
	h.Control("eigenmatch", "threshold", 0, 100, -1)
	h.Control("eigenmatch", "interval", 1, 1, 2, 1)
	wantLetters(t, h, scenes("xxxx"), "?aA?")
}

func TestSixteenAtOnceEqualOneThread(t *testing.T) {
	eachElement(t, func(t *testing.T, s subject) {
		frames := clip("I420", ct.Size(320, 240), 4) // enough tiles for every thread
		if s.backend == "cuda" {
			frames = clip("I420", ct.Size(32, 24), 2)
		}
		want := gsttest.New(t, s.launch+" n-threads=1").PushAll(frames)
		var instances sync.WaitGroup
		for i := range 16 {
			h := gsttest.New(t, fmt.Sprintf("%s n-threads=%d", s.launch, i))
			instances.Go(func() { sameResults(t, fmt.Sprint("instance ", i), h.PushAll(frames), want) })
		}
		instances.Wait()
	})
}

func TestStats(t *testing.T) {
	eachElement(t, func(t *testing.T, s subject) {
		h := gsttest.New(t, s.launch)
		h.PushAll(clip("GRAY8", small, 3))
		stats := h.Stats(s.factory)
		mean, worst := stats["mean-time"].(uint64), stats["worst-time"].(uint64)
		if stats["backend"] != s.backend || stats["frames"] != uint64(3) || mean == 0 || worst < mean {
			t.Errorf("got %v", stats)
		}
	})
}

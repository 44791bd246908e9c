package elements

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/mgvision/mgvision/elements/internal/base"
	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

// repeater is the least element of the queued mode: it delays frames, and repeats or drops them to change the rate.
type repeater struct {
	held     []*base.HeldFrame
	next     uint64 // timestamp
	duration uint64
}

var registerRepeater = sync.OnceValue(func() error {
	return (&base.Class[int]{
		Name: "repeater", LongName: "Repeater", Classification: "Filter", Description: "Delays and repeats",
		Properties:  []base.Property[int]{base.Integer("delay", "Frames", 0, 100, func(s *int) *int { return s })},
		Delay:       func(s *int) int { return *s },
		ChangesRate: true,
		Open:        func(compute.Device, gstbridge.VideoFormat) (base.Processor[int], error) { return &repeater{}, nil },
	}).Register(nil)
})

func (r *repeater) Process(f *base.Frame, _ *int) error {
	if r.duration == 0 {
		r.next = f.Timing.Timestamp
	}
	n, d := f.Element.OutputRate()
	r.held, r.duration = append(r.held, f.Hold()), uint64(d)*1e9/uint64(n)
	return nil
}

func (r *repeater) Next(delay *int, draining bool) (base.Output, bool) {
	for len(r.held) > *delay || draining && len(r.held) > 0 {
		if first := r.held[0]; r.next < first.Timing.Timestamp+first.Timing.Duration {
			return base.Output{Source: first, Timestamp: r.next, Duration: r.duration}, true
		}
		r.held[0].Release()
		r.held = r.held[1:]
	}
	return base.Output{}, false
}

func (r *repeater) Render(f *base.Frame, _ *int) error {
	for plane := range f.Out.Format.Planes() {
		f.Device.Copy(compute.Copy{Out: f.Out.Bytes(plane), In: r.held[0].Bytes(plane)})
	}
	r.next += r.duration
	return nil
}

func (*repeater) Publish(_ *base.Frame, _ *int, stats []base.Stat) ([]base.Stat, error) {
	return stats, nil
}
func (r *repeater) Reset() { *r = repeater{} }
func (*repeater) Close()   {}

// eachQueue gives the test a function that starts the element with that delay and output rate, in each kind of memory.
func eachQueue(t *testing.T, test func(t *testing.T, start func(delay, rate int) *gsttest.Harness)) {
	if err := registerRepeater(); err != nil {
		t.Fatal(err)
	}
	for name, chain := range placements("repeater delay=%d") {
		t.Run(name, func(t *testing.T) {
			leaksNothing(t)
			test(t, func(delay, rate int) *gsttest.Harness {
				return gsttest.New(t, fmt.Sprintf(chain+" ! capsfilter caps=video/x-raw,framerate=%d/1", delay, rate))
			})
		})
	}
}

// wantFrames fails unless the frames are those of the input with these indexes.
func wantFrames(t *testing.T, got, in []gsttest.Frame, want ...int) {
	t.Helper()
	var indexes []int
	for _, f := range got {
		indexes = append(indexes, slices.IndexFunc(in, func(g gsttest.Frame) bool { return bytes.Equal(f.Data, g.Data) }))
	}
	if !slices.Equal(indexes, want) {
		t.Errorf("got the frames %v, want %v", indexes, want)
	}
}

func submitAll(h *gsttest.Harness, frames []gsttest.Frame) (out []gsttest.Frame) {
	for _, f := range frames {
		out = append(out, h.Submit(f)...)
	}
	return out
}

func TestQueueHoldsBackAndDrainsOnCPUAndGPU(t *testing.T) {
	eachQueue(t, func(t *testing.T, start func(int, int) *gsttest.Harness) {
		in, h := clip("NV12", small, 5), start(2, 25)
		wantFrames(t, submitAll(h, in[:2]), in)
		if got := h.Latency(); got != 2*gsttest.FrameTime {
			t.Errorf("the latency is %v", got)
		}
		wantFrames(t, submitAll(h, in[2:]), in, 0, 1, 2)
		h.End()
		wantFrames(t, h.Pending(), in, 3, 4)
	})
}

func TestQueueChangesTheRateOnCPUAndGPU(t *testing.T) {
	eachQueue(t, func(t *testing.T, start func(int, int) *gsttest.Harness) {
		in := changed(clip("NV12", small, 6), func(f *gsttest.Frame) { f.Ancillary = true })
		wantFrames(t, submitAll(start(0, 10), in), in, 0, 2, 5)
		out := submitAll(start(0, 50), in[:2])
		wantFrames(t, out, in, 0, 0, 1, 1)
		for i, f := range out {
			_, caption := f.Metas["GstVideoCaptionMetaAPI"]
			_, timecode := f.Metas["GstVideoTimeCodeMetaAPI"]
			if f.Time != time.Duration(i)*gsttest.FrameTime/2 || caption != (i%2 == 0) || timecode != caption {
				t.Errorf("frame %d is at %v, with %v", i, f.Time, f.Metas)
			}
		}
	})
}

func TestQueueLosesFramesOnlyToAFlushOnCPUAndGPU(t *testing.T) {
	eachQueue(t, func(t *testing.T, start func(int, int) *gsttest.Harness) {
		in, h := append(clip("NV12", small, 5), clip("NV12", ct.Size(64, 48), 1)...), start(2, 25)
		submitAll(h, in[:2])
		h.Flush()
		wantFrames(t, submitAll(h, in[2:4]), in)
		in[4].Time = 0
		wantFrames(t, h.Submit(in[4]), in, 2, 3) // time goes backward
		wantFrames(t, h.Submit(in[5]), in, 4)    // the size changes
		h.End()
		wantFrames(t, h.Pending(), in, 5)
	})
}

func TestQueueKeepsTagsInTheirPlaceOnCPUAndGPU(t *testing.T) {
	eachQueue(t, func(t *testing.T, start func(int, int) *gsttest.Harness) {
		in, h := clip("NV12", small, 8), start(2, 25)
		wantTitles := func(want ...string) {
			t.Helper()
			if got := h.Titles(); !slices.Equal(got, want) {
				t.Errorf("got the titles %q, want %q", got, want)
			}
		}
		submitAll(h, in[:2])
		h.Entitle("third")
		wantFrames(t, submitAll(h, in[2:4]), in, 0, 1)
		wantTitles()
		wantFrames(t, h.Submit(in[4]), in, 2)
		wantTitles("third")

		h.Entitle("flushed")
		h.Flush()
		wantFrames(t, submitAll(h, in[5:]), in, 5)
		wantTitles("flushed")

		h.Entitle("last")
		wantTitles()
		h.End()
		wantTitles("last")

		h = start(0, 25)
		h.Submit(in[0])
		h.Entitle("at once")
		wantTitles("at once")
		h.Set("repeater", "delay", "2")
		h.Submit(in[1])
		h.Entitle("freed by the stop")
		wantTitles()
	})
}

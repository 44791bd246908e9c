package elements

import (
	"strings"
	"testing"

	"github.com/mgvision/mgvision/elements/internal/base"
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got %v, want an error with %q", err, part)
		}
	}
}

func TestShortBufferIsAnError(t *testing.T) {
	eachElement(t, func(t *testing.T, s subject) {
		in := clip("I420", small, 1)[0]
		in.Layout = gsttest.Short
		_, err := gsttest.New(t, s.launch).TryPush(in)
		wantError(t, err, "98x66 I420", "smaller than the caps")
	})
}

const cudaCaps = "video/x-raw(memory:CUDAMemory)"

// withoutCUDA tests a process in which CUDA cannot be used, for that cause.
func withoutCUDA(t *testing.T, cause string, warns bool) {
	eachElementOn(t, "auto", func(t *testing.T, s subject) {
		frames := clip("I420", small, 2)
		_, err := gsttest.New(t, s.on("cuda").launch).TryPush(frames[0])
		wantError(t, err, "backend=cuda", cause)

		h := gsttest.New(t, s.launch)
		if h.Accepts(cudaCaps) {
			t.Error("CUDA memory is offered")
		}
		sameResults(t, "on the CPU", h.PushAll(frames), gsttest.New(t, s.on("cpu").launch).PushAll(frames))
		if warns {
			wantWarning(t, h, cause)
		} else if len(h.Warnings) > 0 {
			t.Errorf("warned: %q", h.Warnings)
		}
	})
}

func wantWarning(t *testing.T, h *gsttest.Harness, cause string) {
	t.Helper()
	if len(h.Warnings) != 1 || !strings.Contains(h.Warnings[0], cause) {
		t.Errorf("got %q, want one warning with %q", h.Warnings, cause)
	}
}

// panicker issues work, and then panics.
type panicker struct {
	base.Processor[struct{}]
	closed *bool
}

func (p *panicker) Process(f *base.Frame, _ *struct{}) error {
	f.Device.Copy(compute.Copy{Out: f.Out.Bytes(0), In: f.In.Bytes(0)})
	panic("out of cheese")
}

func (*panicker) Reset()   {}
func (p *panicker) Close() { *p.closed = true }

func TestPanicBecomesABusErrorAfterTheCleanUp(t *testing.T) {
	var closed bool
	faulty := &base.Class[struct{}]{
		Name: "faulty", LongName: "Faulty", Classification: "Filter", Description: "Panics",
		Writes: func(*struct{}) bool { return true },
		Open: func(compute.Device, gstbridge.VideoFormat) (base.Processor[struct{}], error) {
			return &panicker{closed: &closed}, nil
		},
	}
	if err := faulty.Register(nil); err != nil {
		t.Fatal(err)
	}
	for name, chain := range placements("faulty") {
		t.Run(name, func(t *testing.T) {
			leaksNothing(t)
			closed = false
			_, err := gsttest.New(t, chain).TryPush(clip("NV12", small, 1)[0])
			wantError(t, err, "internal error", "out of cheese")
			if !closed {
				t.Error("the processor is still open")
			}
		})
	}
}

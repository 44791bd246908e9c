package elements

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mgvision/mgvision/elements/internal/flowresult"
	"github.com/mgvision/mgvision/elements/internal/matching"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
	"github.com/mgvision/mgvision/internal/vision/area"
)

const (
	hdCaps  = "width=1920,height=1080,framerate=25/1,interlace-mode=interleaved,field-order=top-field-first"
	hdrCaps = "colorimetry=bt2100-pq,content-light-level=(string)1000:400," +
		"mastering-display-info=(string)35400:14600:8500:39850:6550:2300:15635:16450:10000000:1"
	hdPan = 4 // pixels a frame
)

// studio is 1080i from a source like a capture card, through all three elements.
type studio struct {
	*gsttest.Pipeline
	t       *testing.T
	records map[string]func() []string
}

// eachStudio tests both of SDI's formats. The source's picture is color bars with a patch of noise.
func eachStudio(t *testing.T, source string, test func(*testing.T, studio)) {
	model := barsModel(t, "bars")
	for _, format := range []string{"v210", "UYVY"} {
		t.Run(format, func(t *testing.T) {
			s := studio{t: t, records: map[string]func() []string{}, Pipeline: gsttest.Parse(t, fmt.Sprintf(
				`videotestsrc name=card %s ! video/x-raw,format=%s,%s,%s ! queue name=before max-size-buffers=1 !
				mgdenoise name=denoise backend=cpu preset=fast ! mgflow name=flow backend=cpu preset=fast grid-size=8 !
				eigenmatch name=match backend=cpu model=%q threshold=0.5 ! appsink name=out max-buffers=1`,
				source, format, hdCaps, hdrCaps, model))}
			s.Stamp("card")
			for _, name := range []string{"before", "denoise", "flow", "match"} {
				s.records[name] = s.Record(name)
			}
			s.Start()
			test(t, s)
			if len(s.Warnings) > 0 {
				t.Errorf("warned of %q", s.Warnings)
			}
			s.Close()
			s.wantAllIntact()
		})
	}
}

// barsModel returns the path of a model that has that label for color bars.
func barsModel(t *testing.T, label string) string {
	p := gsttest.Parse(t, "videotestsrc ! video/x-raw,format=GRAY8,width=480,height=270 ! appsink name=out max-buffers=1").Start()
	defer p.Close()
	return trained(t, area.Whole, lesson{label, []gsttest.Frame{p.Pull()}})
}

// wantAllIntact compares the frames at each of our source pads with those that went in.
func (s studio) wantAllIntact() {
	in := s.records["before"]()
	for _, part := range []string{"interleaved", "bt2100-pq", "1000:400", "35400:14600", "timecode 10:", "caption ", "AFD 0:", "AFD 1:"} {
		if !strings.Contains(in[0], part) {
			s.t.Errorf("the source lacks %s: %s", part, in[0])
		}
	}
	for _, name := range []string{"denoise", "flow", "match"} {
		out := s.records[name]()
		if len(out) == 0 {
			s.t.Errorf("nothing left %s", name)
		}
		for _, line := range out {
			if !slices.Contains(in, line) {
				s.t.Fatalf("%s gave\n%s\nof frames like\n%s", name, line, in[0])
			}
		}
	}
}

// pullUntil returns the first frame that is as wanted, of those that may already be under way and one more.
func (s studio) pullUntil(what string, wanted func(gsttest.Frame) bool) gsttest.Frame {
	s.t.Helper()
	for range 4 {
		if f := s.Pull(); wanted(f) {
			return f
		}
	}
	s.t.Fatalf("no frame came %s", what)
	return gsttest.Frame{}
}

func hasPredecessor(f gsttest.Frame) bool {
	return slices.Max(f.Metas[flowresult.Meta.Name]["confidence"].([]byte)) > 0
}

func TestBroadcastLive(t *testing.T) {
	eachStudio(t, fmt.Sprint("is-live=true horizontal-speed=", -hdPan), func(t *testing.T, s studio) {
		first := s.Pull()
		for n := range 3 {
			f := s.Pull()
			if want := first.Time + time.Duration(n+1)*gsttest.FrameTime; f.Time != want {
				t.Errorf("a frame came at %v, and not %v", f.Time, want)
			}
			if x := f.Metas[flowresult.Meta.Name]["global-x"].(float64); math.Abs(x-hdPan) > 1 { // bars have few edges to go by
				t.Errorf("a pan of %d pixels measures %.2f", hdPan, x)
			}
			if match := f.Metas[matching.Meta.Name]; match["label"] != "bars" {
				t.Errorf("the bars match as %v", match)
			}
		}

		_, wantMin, wantMax := s.Latency("before")
		for _, name := range []string{"denoise", "flow", "match"} {
			if live, minimum, maximum := s.Latency(name); !live || minimum != wantMin || maximum != wantMax || minimum == 0 {
				t.Errorf("after %s: live is %v, with a latency of %v to %v, not %v to %v", name, live, minimum, maximum, wantMin, wantMax)
			}
		}

		s.Flush("card")
		s.pullUntil("without history after the flush", func(f gsttest.Frame) bool { return !hasPredecessor(f) })
		if !hasPredecessor(s.Pull()) {
			t.Error("motion is not measured after the flush")
		}
	})
}

func TestBroadcastPropertiesChangeOnAir(t *testing.T) {
	// The picture stands still, so frames differ only by what the elements do.
	eachStudio(t, "is-live=true pattern=smpte75", func(t *testing.T, s studio) {
		s.Set("denoise", "strength", "0")
		s.Set("match", "threshold", "1000")
		plain := gsttest.Parse(t, "videotestsrc pattern=smpte75 ! "+s.Pull().Caps+" ! appsink name=out max-buffers=1").Start().Pull()
		untouched := func(f gsttest.Frame) bool { return bytes.Equal(f.Data, plain.Data) }
		touched := func(f gsttest.Frame) bool { return !untouched(f) }
		s.pullUntil("untouched", untouched)

		s.Set("flow", "output", "color")
		s.pullUntil("painted", touched)
		s.Set("flow", "output", "video")
		s.Set("flow", "grid-size", "4")
		s.pullUntil("on the finer grid", func(f gsttest.Frame) bool { return untouched(f) && f.Metas[flowresult.Meta.Name]["width"] == 1920/4 })

		s.Set("denoise", "sigma", "30")
		s.Set("denoise", "strength", "1")
		s.Set("match", "model", barsModel(t, "test card"))
		s.pullUntil("denoised, with the new model's label", func(f gsttest.Frame) bool {
			return touched(f) && f.Metas[matching.Meta.Name]["label"] == "test card"
		})

		in, out := s.records["before"](), s.records["match"]()
		if n := min(len(in), len(out)); !slices.Equal(in[:n], out[:n]) {
			t.Error("a frame was lost or repeated")
		}
	})
}

func TestBroadcastSeeks(t *testing.T) {
	eachStudio(t, fmt.Sprint("horizontal-speed=", -hdPan), func(t *testing.T, s studio) {
		s.Pull()
		for _, to := range []time.Duration{time.Minute, time.Second} {
			s.Seek(to)
			if f := s.Pull(); f.Time != to || hasPredecessor(f) {
				t.Errorf("after a seek to %v, the frame is at %v; it has motion: %v", to, f.Time, hasPredecessor(f))
			}
			if !hasPredecessor(s.Pull()) {
				t.Errorf("motion is not measured after a seek to %v", to)
			}
			posted := s.Messages("eigenmatch")
			if last := posted[len(posted)-1]; last["stream-time"] != uint64(to) || last["running-time"] != uint64(0) {
				t.Errorf("after a seek to %v, the last message is %v", to, last)
			}
		}
		if cuts := s.Messages("mgflow-cut"); len(cuts) > 0 {
			t.Errorf("seeks count as cuts: %v", cuts)
		}
	})
}

package elements

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

func atRate(chain, rate string) string {
	return chain + " ! capsfilter caps=video/x-raw,framerate=" + rate
}

func TestMadeFramesLieOnTheirWay(t *testing.T) {
	for _, c := range []struct {
		options, rate string
		step, count   int
	}{{"", "30/1", 5, 12}, {"preset=fast", "75/1", 2, 30}, {"preset=best", "15/1", 10, 6}, {"rate=0.5", "25/1", 3, 20}} {
		out := throughAll(t, atRate("mgframerate backend=cpu "+c.options, c.rate), pan("GRAY8", medium, 1, 6, 0, 10))
		if len(out) != c.count {
			t.Errorf("%+v: %d frames", c, len(out))
		}
		for n := 0; n < len(out) && n*c.step <= 54; n++ {
			if psnr := ct.PSNR(out[n].Color(0), terrain(medium, 1, n*c.step, 0)); psnr < 38 {
				t.Errorf("%+v: frame %d has %.1f dB", c, n, psnr)
			}
		}
	}
}

func TestFramesAreMadeInEveryFormatOnCPUAndGPU(t *testing.T) {
	for name, chain := range placements("mgframerate") {
		formats := []*compute.Format{compute.FormatNamed("NV12"), compute.FormatNamed("RGBA")}
		if name == "cpu" {
			formats = compute.Formats
		}
		for _, format := range formats {
			t.Run(name+"/"+format.Name, func(t *testing.T) {
				leaksNothing(t)
				all := pan(format.Name, ct.Size(96, 64), 1, 2, 0, 3)
				out := throughAll(t, atRate(chain, "50/1"), []gsttest.Frame{all[0], all[2]})
				if len(out) != 4 || !bytes.Equal(out[2].Data, all[2].Data) {
					t.Fatalf("%d frames, or an input was changed", len(out))
				}
				for c := range format.Colors {
					if miss := ct.RMS(out[1].Color(c), all[1].Color(c)) * 255 / float64(format.Max()); miss > 2 {
						t.Errorf("component %d is off by %.1f", c, miss)
					}
				}
			})
		}
	}
}

func TestCutsAndGapsAreRepeated(t *testing.T) {
	gap := pan("GRAY8", medium, 1, 4, 0, 2)
	gap[1].Time = time.Second
	for name, in := range map[string][]gsttest.Frame{"cut": slices.Concat(pan("GRAY8", medium, 1, 0, 0, 1), pan("GRAY8", medium, 2, 0, 0, 1)), "gap": gap} {
		out := throughAll(t, atRate("mgframerate backend=cpu", "50/1"), in)
		want := slices.Repeat([]int{0}, map[string]int{"cut": 2, "gap": 50}[name])
		wantFrames(t, out, in, append(want, 1, 1)...)
	}
}

func TestACaptionOverAPanStaysWhole(t *testing.T) {
	captioned := func(dx int) grid.Grid {
		return terrain(medium, 1, dx, 0).Map(func(x, y int, value float64) float64 {
			if y >= 60 && y < 80 && x >= 50 && x < 150 && (x%10 < 3 || y%9 < 2) {
				return 250
			}
			return value
		})
	}
	var in []gsttest.Frame
	for n := -10; n <= 1; n++ {
		in = append(in, gsttest.Picture("GRAY8", captioned(8*n)))
	}
	made, dimmed, all := throughAll(t, atRate("mgframerate backend=cpu", "50/1"), in)[21].Color(0), 0, 0
	captioned(4).Map(func(x, y int, value float64) float64 {
		if value == 250 {
			if all++; made.At(x, y) < 225 {
				dimmed++
			}
		}
		return 0
	})
	if dimmed > all/100 {
		t.Errorf("%d of the caption's %d pixels are dimmed", dimmed, all)
	}
}

func TestMadeFramesDoubleNoMetas(t *testing.T) {
	in := changed(pan("I420", small, 1, 2, 0, 3), func(f *gsttest.Frame) {
		f.Ancillary, f.Regions = true, []gsttest.Region{{Type: "face", Width: 9, Height: 9}}
	})
	for n, f := range throughAll(t, atRate("mgframerate backend=cpu", "50/1"), in)[:5] {
		_, caption := f.Metas["GstVideoCaptionMetaAPI"]
		if original := n%2 == 0; caption != original || (len(f.Regions) > 0) != original {
			t.Errorf("frame %d has %v and %v", n, f.Metas, f.Regions)
		}
	}
}

func TestFramerateRefusesFields(t *testing.T) {
	in := clip("I420", small, 1)[0]
	in.Caps = "interlace-mode=interleaved"
	_, err := gsttest.New(t, "mgframerate backend=cpu").TryPush(in)
	wantError(t, err, "put deinterlace before")
}

func TestASeekIsInTheOutputsTime(t *testing.T) {
	const source = "videotestsrc ! video/x-raw,format=GRAY8,width=32,height=32,framerate=25/1 ! "
	p := gsttest.Parse(t, source+"mgframerate backend=cpu rate=0.25 ! appsink name=out sync=false max-buffers=1")
	p.Start().Pull()
	p.Seek(time.Minute)
	if first, second := p.Pull().Time, p.Pull().Time; first != time.Minute || second != time.Minute+gsttest.FrameTime {
		t.Errorf("frames came at %v and %v", first, second)
	}
}

func TestThePositionIsInTheOutputsTime(t *testing.T) {
	p, err := gst.NewPipelineFromString("videotestsrc ! video/x-raw,format=GRAY8,width=32,height=32,framerate=25/1 ! " +
		"mgframerate name=e backend=cpu rate=0.25 ! fakesink")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = p.SetState(gst.StateNull) }()
	e, err := p.GetElementByName("e")
	if err != nil || p.SetState(gst.StatePaused) != nil {
		t.Fatal("it does not start", err)
	}
	p.GetState(gst.StatePaused, gst.ClockTimeNone)
	p.SeekTime(time.Minute, gst.SeekFlagFlush|gst.SeekFlagAccurate)
	p.GetState(gst.StatePaused, gst.ClockTimeNone)
	if _, at := e.QueryPosition(gst.FormatTime); (time.Duration(at) - time.Minute).Abs() > time.Second {
		t.Errorf("the position is %v", time.Duration(at))
	}
}

func TestFramesThatDownstreamRefusedAreNotOwed(t *testing.T) {
	h := gsttest.New(t, atRate("mgframerate backend=cpu", "100/1")+" ! identity eos-after=2")
	in := pan("GRAY8", small, 1, 2, 0, 3)
	submitAll(h, in[:2])
	if out := h.Submit(in[2]); len(out) != 4 || out[0].Time <= gsttest.FrameTime {
		t.Errorf("%d frames followed", len(out))
	}
}

package elements

import (
	"bytes"
	"math"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

func TestDenoiseEveryPresetAndSmoother(t *testing.T) {
	clean := ct.Shapes(ct.Size(160, 120))
	for _, options := range []string{"", "preset=fast", "preset=best", "smoother=jacobi", "smoother=asynchronous", "cycles=2", "sigma=15"} {
		h := gsttest.New(t, "mgdenoise backend=cpu temporal=false "+options)
		out := h.Push(gsttest.Picture("NV12", ct.Noisy(clean, 15, 1)))
		if rms, sigma := ct.RMS(out.Color(0), clean), h.Stats("mgdenoise")["sigma"].(float64); rms > 7.5 || math.Abs(sigma-15) > 1.5 {
			t.Errorf("%q left %.1f of a noise of 15, which it took for %.1f", options, rms, sigma)
		}
	}
}

func TestDenoiseStrengthChangesWhilePlaying(t *testing.T) {
	h := gsttest.New(t, "mgdenoise backend=cpu strength=0")
	for i, in := range clip("v210", small, 6) {
		idle := i/2%2 == 0
		h.Set("mgdenoise", "strength", map[bool]string{true: "0", false: "1"}[idle])
		if out := h.Push(in); bytes.Equal(out.Data, in.Data) != idle || idle && !out.Shared {
			t.Errorf("frame %d: idle %v, unchanged %v, shared %v", i, idle, bytes.Equal(out.Data, in.Data), out.Shared)
		}
	}
}

func TestDenoiseFollowsEachBuffersInterlacing(t *testing.T) {
	in := gsttest.Paint("I422_10LE", small, func(_ int, size compute.Size) grid.Grid {
		return grid.Tabulate(size, func(_, y int) float64 { return float64(200 + y%2*600) })
	})
	for _, c := range []struct {
		caps  string
		flags gsttest.Flags
		apart bool
	}{
		{"interlace-mode=interleaved", 0, true},
		{"interlace-mode=mixed", gsttest.Interlaced | gsttest.TopFirst, true},
		{"interlace-mode=mixed", 0, false},
		{"", 0, false},
	} {
		in.Caps, in.Flags = c.caps, c.flags
		if out := gsttest.New(t, "mgdenoise backend=cpu sigma=50").Push(in); bytes.Equal(out.Data, in.Data) != c.apart {
			t.Errorf("%q with flags %x: fields kept apart is %v", c.caps, c.flags, !c.apart)
		}
	}
}

func TestDenoiseStatsDescribeTheNoise(t *testing.T) {
	clean := grid.Tabulate(ct.Size(256, 192), func(x, _ int) float64 { return 20 + 0.8*float64(x) })
	h := gsttest.New(t, "mgdenoise backend=cpu")
	for n := range 5 { // shot noise, smeared across
		white := ct.Noisy(ct.Flat(clean.Size, 0), 0.5, n)
		h.Push(gsttest.Picture("GRAY8", clean.Map(func(x, y int, level float64) float64 {
			return level + math.Sqrt(level/2)*(white.At(x, y)+white.At(x+1, y))
		})))
	}
	stats := h.Stats("mgdenoise")
	sigma := func(name string) float64 { return stats["sigma"+name].(float64) }
	if math.Abs(sigma("-dark")/2.8-1) > 0.25 || math.Abs(sigma("-bright")/6.9-1) > 0.25 ||
		sigma("-low") < sigma("-middle") || sigma("-middle") < sigma("") || sigma("") < sigma("-high") {
		t.Errorf("%v", stats)
	}
}

func TestDenoiseShowsThatItRemovesNothingAtNoStrength(t *testing.T) {
	out := gsttest.New(t, "mgdenoise backend=cpu strength=0 output=removed").Push(clip("I420", small, 1)[0])
	if rms := ct.RMS(out.Color(0), ct.Flat(small, 128)); rms != 0 {
		t.Errorf("the picture is %g from middle gray", rms)
	}
}

func TestZeroCyclesAreRefused(t *testing.T) {
	_, err := gsttest.Play("videotestsrc num-buffers=1 ! mgdenoise cycles=0 ! fakesink")
	wantError(t, err, "cycles cannot be 0", "strength=0")
}

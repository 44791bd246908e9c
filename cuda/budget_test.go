//go:build cuda

package cuda

import (
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
	"github.com/mgvision/mgvision/internal/vision/denoise"
	"github.com/mgvision/mgvision/internal/vision/flow"
)

var fullHD = ct.Size(1920, 1080)

func noisyFrame(r *ct.Rig, size compute.Size, seed int) *compute.Frame {
	return r.Frame("NV12", size, func(i int, size compute.Size) grid.Grid { return ct.Noisy(ct.Shapes(size), 12, 3*seed+i) })
}

// withinBudget fails unless a frame in the middle of a stream takes at most that many launches and
// waits, no allocation, and no pixels across the bus.
func withinBudget(t *testing.T, d Device, size compute.Size, launches, waits int, process func(*compute.Frame) error) {
	t.Helper()
	r := ct.On(t, d)
	var before Work
	for n := range 3 {
		frame := noisyFrame(r, size, n)
		r.Must(d.Wait())
		before = d.Work()
		r.Must(process(frame))
		r.Must(d.Wait())
	}
	after := d.Work()
	got := Work{after.Launches - before.Launches, after.Blocks - before.Blocks, after.Waits - before.Waits, after.Allocations - before.Allocations,
		after.BytesUp - before.BytesUp, after.BytesDown - before.BytesDown}
	if t.Logf("%+v", got); got.Launches > launches || got.Waits > waits || got.Allocations > 0 || got.BytesUp+got.BytesDown > 128<<10 {
		t.Error("that is over the budget")
	}
}

func TestSpatialBudget(t *testing.T) {
	for name, c := range map[string]struct {
		size compute.Size
		denoise.Settings
	}{
		"balanced": {fullHD, denoise.Settings{Strength: 1, Preset: denoise.Balanced}},
		// The launches do not depend on the size, and the emulator takes long over a large one.
		"best":   {ct.Size(192, 108), denoise.Settings{Strength: 1, Preset: denoise.Best}},
		"strong": {ct.Size(192, 108), denoise.Settings{Strength: 16, Preset: denoise.Balanced}},
	} {
		t.Run(name, func(t *testing.T) {
			d := open(t, 0)
			denoiser, err := denoise.New(d, compute.FormatNamed("NV12"), c.size)
			if err != nil {
				t.Fatal(err)
			}
			out := ct.On(t, d).Frame("NV12", c.size, nil)
			c.ChromaStrength, c.Sigma, c.Model = 1, -1, denoise.Auto
			withinBudget(t, d, c.size, 60, 2, func(in *compute.Frame) error { return denoiser.Process(out, in, c.Settings) })
		})
	}
}

func TestCoarseGridsAgreeWithTheCPU(t *testing.T) {
	for _, smoother := range []compute.Smoother{compute.RedBlack, compute.Jacobi} {
		var results []grid.Grid
		for _, r := range []*ct.Rig{ct.New(t), ct.On(t, open(t, 0))} {
			in, out := noisyFrame(r, ct.Size(251, 143), 0), r.Frame("NV12", ct.Size(251, 143), nil)
			denoiser, err := denoise.New(r.Device, in.Format, in.Size)
			r.Must(err)
			r.Must(denoiser.Process(out, in, denoise.Settings{Strength: 20, Sigma: 12, Smoother: smoother}))
			results = append(results, r.Read(out.Color(0)))
			denoiser.Close()
		}
		if rms := ct.RMS(results[0], results[1]); rms > 0.2 {
			t.Errorf("smoother %d: the devices differ by %.2f", smoother, rms)
		}
	}
}

func TestFlowBudget(t *testing.T) {
	d := open(t, 0)
	tracker, err := flow.NewTracker(d, compute.FormatNamed("NV12"), fullHD)
	if err != nil {
		t.Fatal(err)
	}
	r := ct.On(t, d)
	vectors, confidence := compute.Interleaved(r.Arena.Bytes(8*fullHD.Area()), 8*fullHD.Width, fullHD), r.Frame("GRAY8", fullHD, nil)
	withinBudget(t, d, fullHD, 120, 1, func(in *compute.Frame) error {
		err := tracker.Process(in, flow.Defaults())
		tracker.Export(vectors, confidence.Color(0), 1)
		return err
	})
}

func TestTemporalBudget(t *testing.T) {
	d := open(t, 0)
	denoiser, err := denoise.New(d, compute.FormatNamed("NV12"), fullHD)
	if err != nil {
		t.Fatal(err)
	}
	out := ct.On(t, d).Frame("NV12", fullHD, nil)
	withinBudget(t, d, fullHD, 150, 2, func(in *compute.Frame) error { return denoiser.Process(out, in, denoise.Defaults()) })
}

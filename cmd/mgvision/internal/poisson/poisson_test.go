package poisson

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	ct "github.com/mgvision/mgvision/internal/compute/computetest"
)

func results(t *testing.T, side int) map[string]Result {
	r, all := ct.New(t), map[string]Result{}
	r.Must(Run(t.Context(), r.Device, side, time.Millisecond, func(result Result) error {
		all[result.Method] = result
		return nil
	}))
	return all
}

func TestSchedulesDoTheSequentialLoopsWork(t *testing.T) {
	for _, side := range []int{8, 45, 128} {
		all := results(t, side)
		want := all["sequential"]
		for _, name := range []string{"sequential-constant", "sliding-window", "tiled-window", "asynchronous"} {
			if got := all[name]; got.Sweeps != want.Sweeps || math.Abs(got.Residual-want.Residual) > Tolerance/100 {
				t.Errorf("size %d: got %+v, want as in %+v", side, got, want)
			}
		}
		for name, result := range all {
			if result.Solved() == (name == "jacobi") || result.Time <= 0 {
				t.Errorf("size %d: %+v", side, result)
			}
		}
	}
}

func TestMultigridHardlyFeelsTheSize(t *testing.T) {
	if small, large := results(t, 16)["multigrid"], results(t, 128)["multigrid"]; large.Sweeps > 2*small.Sweeps {
		t.Errorf("%d sweeps at size 16, and %d at 128", small.Sweeps, large.Sweeps)
	}
}

func TestRunStops(t *testing.T) {
	device, ignore := ct.New(t).Device, func(Result) error { return nil }
	if err := Run(t.Context(), device, 2049, 0, ignore); err == nil || !strings.Contains(err.Error(), "8 to 2048") {
		t.Errorf("too large a size: got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Run(ctx, device, 64, time.Hour, ignore); !errors.Is(err, context.Canceled) {
		t.Errorf("canceled: got %v", err)
	}
}

// BenchmarkSweep gives each method's mean and least time for one update of one sample.
func BenchmarkSweep(b *testing.B) {
	for name, side := range map[string]int{"256": 256, "512": 512, "1024": 1024} {
		r, e := ct.New(b), newEquation(side)
		levels, err := e.pose(r.Device, r.Arena)
		r.Must(err)
		for _, m := range methods(r.Device, levels, e) {
			m.interval = 6
			b.Run(name+"/"+m.name, func(b *testing.B) {
				minimum, updates := math.Inf(1), 0
				for m.restart(); b.Loop(); {
					sweeps, took, err := m.timed(b.Context())
					r.Must(err)
					minimum, updates = min(minimum, float64(took)/float64(sweeps*side*side)), updates+sweeps*side*side
				}
				b.ReportMetric(float64(b.Elapsed())/float64(updates), "ns/update")
				b.ReportMetric(minimum, "least-ns/update")
			})
		}
	}
}

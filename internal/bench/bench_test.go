package bench

import (
	"context"
	"errors"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
)

func clipOf(r *ct.Rig, size compute.Size) *Clip {
	clip, err := NewClip(r.Device, compute.FormatNamed("I420"), size)
	r.Must(err)
	r.Cleanup(clip.Close)
	return clip
}

func TestEveryWorkloadRunsUntilCanceled(t *testing.T) {
	clip := clipOf(ct.New(t), ct.Size(64, 48))
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, w := range Workloads() {
		if took, err := clip.time(t.Context(), w, 0); err != nil || took <= 0 {
			t.Errorf("%s: %v, %v", w.Name, took, err)
		}
		if _, err := clip.time(canceled, w, 1<<60); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", w.Name, err)
		}
	}
}

func Benchmark1080p(b *testing.B) {
	clip := clipOf(ct.New(b), ct.Size(1920, 1080))
	for _, w := range Workloads() {
		b.Run(w.Name, func(b *testing.B) {
			r := ct.On(b, clip.device)
			run, err := clip.Open(w)
			r.Must(err)
			defer run.Close()
			next := func() { r.Must(run.Next()) }
			for range warmUp {
				next()
			}
			for b.Loop() {
				next()
			}
		})
	}
}

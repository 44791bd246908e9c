//go:build cuda

package poisson

import (
	"testing"

	"github.com/mgvision/mgvision/cuda"
	"github.com/mgvision/mgvision/cuda/emulator"
)

func TestPoissonIsSolvedOnAGPU(t *testing.T) {
	if err := emulator.Load(); err != nil {
		t.Fatal(err)
	}
	device, err := cuda.Open(0)
	if err != nil {
		t.Fatal(err)
	}
	defer device.Close()
	err = Run(t.Context(), device, 16, 0, func(r Result) error {
		if r.Solved() == (r.Method == "jacobi") {
			t.Errorf("%+v", r)
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

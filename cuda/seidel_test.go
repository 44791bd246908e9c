//go:build cuda

package cuda

import (
	"strconv"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/oracle"
)

// The emulator orders the blocks and threads of each launch anew.
func TestSchedulesEqualTheSequentialLoop(t *testing.T) {
	r := ct.On(t, open(t, 0))
	for i, size := range [][2]int{{1, 1}, {1, 35}, {40, 1}, {3, 7}, {290, 9}, {33, 33}, {130, 70}} {
		t.Setenv("MGVISION_EMULATOR_SEED", strconv.Itoa(i))
		trial, err := oracle.NewTrial(r.Device, r.Arena, ct.Size(size[0], size[1]), compute.MaxSweeps-i%compute.MaxSweeps, true)
		r.Must(err)
		for _, trial.Smoother = range []compute.Smoother{compute.SlidingWindow, compute.TiledWindow, compute.Asynchronous} {
			for _, trial.Window = range []int{0, 1 + i/2, 19} {
				r.Device.Relax(trial.Relaxation)
				r.Must(trial.Verify())
			}
		}
	}
}

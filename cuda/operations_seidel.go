//go:build cuda

package cuda

// #include "kernels/geometry.h"
import "C"

import "github.com/mgvision/mgvision/internal/compute"

var lexicographic = [...]kernel{
	compute.SlidingWindow: kernelSlidingWindow,
	compute.TiledWindow:   kernelTiledWindow,
	compute.Asynchronous:  kernelAsynchronous,
}

// scheduledRelaxation is the ScheduledRelaxation of kernels/seidel.h.
type scheduledRelaxation struct {
	compute.Relaxation
	compute.WavefrontSchedule
	progress compute.Addr
}

// progressBytes holds a ticket counter, and one for each worker when a window is a single row.
const progressBytes = 4 * (compute.MaxSide + compute.MaxSweeps)

func (d *device) relaxInOrder(job compute.Relaxation) {
	if err := job.Check(); err != nil {
		d.note(err)
		return
	}
	if !job.InPlace() {
		start := job
		start.Smoother, start.Sweeps = compute.Jacobi, 0
		d.relax(start)
	}
	if job.Sweeps == 0 {
		return
	}
	rows := C.FRONT_LANES
	if job.Smoother == compute.SlidingWindow {
		rows = 4 // the last sweep starts ten windows late
	}
	plan := job.Schedule(compute.MaxSweeps, rows, C.FRONT_SPAN)
	launch(d, lexicographic[job.Smoother], scheduledRelaxation{job, plan, d.progress}, compute.Size{Width: plan.Workers, Height: 1})
}

//go:build cuda

package cuda

// #include "kernels/geometry.h"
import "C"

import "github.com/mgvision/mgvision/internal/compute"

var (
	shrinkLittle = declare("shrink_little", C.THREADS)
	shrinkMuch   = declare("shrink_much", C.THREADS)
	project      = declare("project", C.THREADS)
)

func (d *device) Shrink(job compute.Shrinking) {
	const much = 8 // from here on a sample's footprint fills half a warp
	if job.Width < much*float32(job.Out.Width) {
		launch(d, shrinkLittle, job, plain(job.Out))
	} else {
		launch(d, shrinkMuch, job, tiles(job.Out.Size(), C.WARPS, 1))
	}
}

func (d *device) Project(job compute.Projection) {
	if d.ready() {
		d.note(d.stream.Zero(uintptr(job.Out), 8*(job.Rows+1)))
	}
	launch(d, project, job, tiles(compute.Size{Width: job.Rows + 1, Height: job.Length}, C.WARPS, C.PROJECTED_RUN))
}

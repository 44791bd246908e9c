//go:build cuda

package cuda

// #include "kernels/geometry.h"
import "C"

import "github.com/mgvision/mgvision/internal/compute"

var (
	flowLevels     = declare("flow_levels", C.THREADS)
	halvePlane     = declare("halve_plane", C.THREADS)
	resamplePlanes = declare("resample_planes", C.THREADS)
	colorWheel     = declare("color_wheel", C.THREADS)
	drawArrows     = declare("draw_arrows", C.THREADS)
)

// joinOrLaunch makes a small operation a step of the flow's program. A large one is bound by memory,
// and gets a lean kernel of its own, of which more blocks run at once.
func joinOrLaunch[Job any](d *device, kind C.uint32_t, alone kernel, job Job, tiles compute.Size) {
	const maxTiles = 256
	if tiles.Area() <= maxTiles {
		collect(d, flowLevels, kind, job, tiles)
	} else {
		launch(d, alone, job, tiles)
	}
}

func (d *device) Halve(job compute.Halving) {
	joinOrLaunch(d, C.STEP_HALVE, halvePlane, job, plain(job.Out))
}

func (d *device) Resample(job compute.Resampling) {
	joinOrLaunch(d, C.STEP_RESAMPLE, resamplePlanes, job, plain(job.Out[0]))
}

func (d *device) Blur(job compute.Blurring) { collect(d, flowLevels, C.STEP_BLUR, job, plain(job.Out)) }

func (d *device) Median(job compute.Medians) {
	collect(d, flowLevels, C.STEP_MEDIAN, job, plain(job.Out.U))
}

func (d *device) Warp(job compute.Warping) { collect(d, flowLevels, C.STEP_WARP, job, plain(job.Out)) }

func (d *device) EstimateLight(job compute.LightEstimation) {
	collect(d, flowLevels, C.STEP_ESTIMATE_LIGHT, job, oneBlock)
}

func (d *device) Refine(job compute.Refinement) {
	collect(d, flowLevels, C.STEP_REFINE, job, windows(job.From, C.FLOW_ROWS, 2*job.Sweeps))
}

func (d *device) Search(job compute.Searching) {
	collect(d, flowLevels, C.STEP_SEARCH, job, tiles(job.Cells(), C.WARPS, 1))
}

func (d *device) MotionTensors(job compute.Linearization) {
	collect(d, flowLevels, C.STEP_MOTION_TENSORS, job, plain(job.From))
}

func (d *device) JacobiFlow(job compute.FlowStep) {
	collect(d, flowLevels, C.STEP_JACOBI_FLOW, job, plain(job.Out.U))
}

func (d *device) Wheel(job compute.Coloring) { launch(d, colorWheel, job, plain(job.In.U)) }

func (d *device) Arrows(job compute.Drawing) {
	launch(d, drawArrows, job, tiles(job.In.U.Size(), C.WARPS, 1))
}

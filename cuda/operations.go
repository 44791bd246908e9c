//go:build cuda

package cuda

// #include "kernels/geometry.h"
import "C"

import (
	"github.com/mgvision/mgvision/internal/compute"
)

// tiles returns how many tiles of that width and height cover an area, across and down.
func tiles(area compute.Size, width, height int) compute.Size {
	return compute.Size{Width: compute.CeilDiv(area.Width, width), Height: compute.CeilDiv(area.Height, height)}
}

func plain(p compute.Plane) compute.Size { return tiles(p.Size(), C.PLAIN_SIDE, C.PLAIN_SIDE) }

// windows is tiles for a kernel whose windows have that many rows, and a halo on every side.
func windows(p compute.Plane, rows, halo int) compute.Size {
	return tiles(p.Size(), C.WINDOW_COLUMNS-2*halo, rows-2*halo)
}

func refinementRows(p compute.Plane) int {
	if p.Size().Area() <= C.COARSE_SAMPLES {
		return C.SMALL_FLOW_ROWS
	}
	return C.FLOW_ROWS
}

var oneBlock = compute.Size{Width: 1, Height: 1}

// What follows are the operations that take more than one launch, or a choice of them. Each of the others has
// a directive at its kernel, from which go generate writes its method.

func (d *device) estimateNoise(job compute.NoiseEstimation) {
	launch(d, kernelBinNoise, job, tiles(job.Blocks(), C.MEASURED_BLOCKS, 1))
	launch(d, kernelReduceNoise, job, oneBlock)
}

func (d *device) relax(job compute.Relaxation) {
	if job.Smoother.Lexicographic() {
		d.relaxInOrder(job)
		return
	}
	halo := compute.RoundUp(job.Sweeps, 2)
	if job.Smoother == compute.RedBlack {
		halo = 2 * job.Sweeps
	}
	collect(d, kernelLinearProgram, C.STEP_RELAX, job, windows(job.Mass, C.LINEAR_ROWS, halo))
}

func (d *device) shrink(job compute.Shrinking) {
	const much = 8 // from here on a sample's footprint fills half a warp
	if job.Width < much*float32(job.Out.Width) {
		launch(d, kernelShrinkLittle, job, plain(job.Out))
	} else {
		launch(d, kernelShrinkMuch, job, tiles(job.Out.Size(), C.WARPS, 1))
	}
}

func (d *device) project(job compute.Projection) {
	if d.ready() {
		d.note(d.stream.Zero(uintptr(job.Out), 8*(job.Rows+1)))
	}
	launch(d, kernelProject, job, tiles(compute.Size{Width: job.Rows + 1, Height: job.Length}, C.WARPS, C.PROJECTED_RUN))
}

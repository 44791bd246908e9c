package cpu

import (
	"time"
	"unsafe"

	"github.com/mgvision/mgvision/internal/compute"
)

// These are the operations that take more than one loop and one tiling. Each of the others has a directive at
// its loop, from which go generate writes its method.

func (d *Device) estimateNoise(job compute.NoiseEstimation) {
	run(d, d.kernels.bin_noise_tile, job, d.bands(job.Blocks(), 256))
	run(d, d.kernels.reduce_noise_tile, job, once)
}

func (d *Device) relax(job compute.Relaxation) {
	if job.Smoother.Lexicographic() {
		d.relaxInOrder(job)
		return
	}
	run(d, d.kernels.relax_tile, job, d.strips(job.Mass.Size(), 2*job.Sweeps))
}

// project cuts a long picture into parts, so that each stays in a core's cache for all the rows of a tile.
func (d *Device) project(job compute.Projection) {
	const group, minRows = 4, 64 // a group shares each load of the picture
	width := min(job.Length, 2*tileSamples)
	tile := compute.Size{Width: width, Height: max(minRows, compute.RoundUp(64*tileSamples/width, group))}
	if width < job.Length { // the parts add to the result
		clear(unsafe.Slice((*int64)(job.Out.Pointer()), job.Rows+1))
	}
	area := compute.Size{Width: job.Length, Height: max(job.Rows, 1)} // with no rows, the picture is still squared
	run(d, d.kernels.project_tile, job, tiling{area, tile})
}

// SetTracer has the device report each operation; nil ends that.
func (d *Device) SetTracer(tracer compute.Tracer) { d.tracer = tracer }

// trace begins a traced operation, and returns what ends it.
func (d *Device) trace(operation string, job any) (end func()) {
	began := time.Now()
	return func() { d.tracer(operation, job, time.Since(began)) }
}

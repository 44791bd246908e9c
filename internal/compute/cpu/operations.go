package cpu

import (
	"time"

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

func (d *Device) project(job compute.Projection) {
	const group = 4 // rows that share a pass over the picture; one more group squares it
	groups := compute.Size{Width: 1, Height: compute.CeilDiv(job.Rows, group) + 1}
	run(d, d.kernels.project_tile, job, tiling{groups, compute.Size{Width: 1, Height: compute.CeilDiv(16*tileSamples, job.Length)}})
}

// SetTracer has the device report each operation; nil ends that.
func (d *Device) SetTracer(tracer compute.Tracer) { d.tracer = tracer }

// trace begins a traced operation, and returns what ends it.
func (d *Device) trace(operation string, job any) (end func()) {
	began := time.Now()
	return func() { d.tracer(operation, job, time.Since(began)) }
}

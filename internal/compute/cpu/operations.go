package cpu

import "github.com/mgvision/mgvision/internal/compute"

// Copy implements compute.PixelOps.
func (d *Device) Copy(job compute.Copy) { run(d, d.kernels.copy, job, d.bands(job.Out.Size(), 1)) }

// Mix implements compute.PixelOps.
func (d *Device) Mix(job compute.Mix) { run(d, d.kernels.mix, job, d.bands(job.Out[0].Size(), 4)) }

// EstimateNoise implements compute.NoiseOps.
func (d *Device) EstimateNoise(job compute.NoiseEstimation) {
	run(d, d.kernels.bin_noise, job, d.bands(job.Blocks(), 256))
	run(d, d.kernels.noise_from_histogram, job, once)
}

// SmoothTV implements compute.TVOps.
func (d *Device) SmoothTV(job compute.TVSmoothing) {
	run(d, d.kernels.smooth_tv, job, d.strips(job.F.Size(), 2*job.Sweeps))
}

// FreezeTV implements compute.TVOps.
func (d *Device) FreezeTV(job compute.TVLinearization) {
	run(d, d.kernels.freeze_tv, job, d.strips(job.F.Size(), 1))
}

// RestrictTV implements compute.TVOps.
func (d *Device) RestrictTV(job compute.TVLinearization) {
	run(d, d.kernels.restrict_tv, job, d.strips(job.F.Size(), 1))
}

// Relax implements compute.LinearOps.
func (d *Device) Relax(job compute.Relaxation) {
	if job.Smoother.Lexicographic() {
		d.relaxInOrder(job)
		return
	}
	run(d, d.kernels.relax, job, d.strips(job.Mass.Size(), 2*job.Sweeps))
}

// Restrict implements compute.LinearOps.
func (d *Device) Restrict(job compute.Restriction) {
	run(d, d.kernels.restrict_system, job, d.strips(job.Mass.Size(), 1))
}

// Halve implements compute.ImageOps.
func (d *Device) Halve(job compute.Halving) { run(d, d.kernels.halve, job, d.bands(job.Out.Size(), 4)) }

// Blur implements compute.ImageOps.
func (d *Device) Blur(job compute.Blurring) { run(d, d.kernels.blur, job, d.bands(job.Out.Size(), 4)) }

// Resample implements compute.ImageOps.
func (d *Device) Resample(job compute.Resampling) {
	run(d, d.kernels.resample, job, d.strips(job.Out[0].Size(), 1))
}

// Median implements compute.ImageOps.
func (d *Device) Median(job compute.Medians) {
	run(d, d.kernels.median, job, d.bands(job.Out.U.Size(), 4))
}

// Warp implements compute.WarpOps.
func (d *Device) Warp(job compute.Warping) { run(d, d.kernels.warp, job, d.bands(job.Out.Size(), 4)) }

// EstimateLight implements compute.FlowOps.
func (d *Device) EstimateLight(job compute.LightEstimation) {
	run(d, d.kernels.estimate_light, job, once)
}

// Refine implements compute.FlowOps.
func (d *Device) Refine(job compute.Refinement) {
	run(d, d.kernels.refine, job, d.strips(job.From.Size(), 2*job.Sweeps))
}

// Search implements compute.FlowOps.
func (d *Device) Search(job compute.Searching) {
	run(d, d.kernels.search, job, d.bands(job.Cells(), 512))
}

// MotionTensors implements compute.FlowOps.
func (d *Device) MotionTensors(job compute.Linearization) {
	run(d, d.kernels.motion_tensors, job, d.bands(job.From.Size(), 16))
}

// JacobiFlow implements compute.FlowOps.
func (d *Device) JacobiFlow(job compute.FlowStep) {
	run(d, d.kernels.jacobi_flow, job, d.bands(job.Out.U.Size(), 16))
}

// Wheel implements compute.DrawOps.
func (d *Device) Wheel(job compute.Coloring) {
	run(d, d.kernels.wheel, job, d.bands(job.In.U.Size(), 8))
}

// Arrows implements compute.DrawOps.
func (d *Device) Arrows(job compute.Drawing) {
	run(d, d.kernels.arrows, job, d.bands(job.In.U.Size(), job.Cell*job.Cell))
}

// Shrink implements compute.EigenOps.
func (d *Device) Shrink(job compute.Shrinking) {
	run(d, d.kernels.shrink, job, d.bands(job.Out.Size(), 1+int(job.Width*job.Height)/job.Out.Size().Area()))
}

// Project implements compute.EigenOps.
func (d *Device) Project(job compute.Projection) {
	const group = 4 // rows that share a pass over the picture; one more group squares it
	groups := compute.Size{Width: 1, Height: compute.CeilDiv(job.Rows, group) + 1}
	run(d, d.kernels.project, job, tiling{groups, compute.Size{Width: 1, Height: compute.CeilDiv(16*tileSamples, job.Length)}})
}

// MeasureBlocks implements compute.NoiseOps.
func (d *Device) MeasureBlocks(job compute.BlockMeasurement) {
	run(d, d.kernels.measure_blocks, job, d.bands(job.Blocks(), 512))
}

// MapNoise implements compute.NoiseOps.
func (d *Device) MapNoise(job compute.NoiseMap) {
	run(d, d.kernels.map_noise, job, d.bands(job.Out.Size(), 8))
}

// Accumulate implements compute.TemporalOps.
func (d *Device) Accumulate(job compute.Accumulation) {
	run(d, d.kernels.accumulate, job, d.blockStrips(job.F.Size(), compute.MotionBlock))
}

// FilterDCT implements compute.DCTOps.
func (d *Device) FilterDCT(job compute.DCTFilter) {
	run(d, d.kernels.filter_dct, job, d.blockStrips(job.In.Size(), compute.CellSide))
}

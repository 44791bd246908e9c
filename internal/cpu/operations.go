package cpu

import "github.com/mgvision/mgvision/internal/compute"

// Copy implements compute.PixelOps.
func (d *Device) Copy(job compute.Copy) { run(d, d.kernels.copy, job, d.bands(job.Out.Size(), 1)) }

// Mix implements compute.PixelOps.
func (d *Device) Mix(job compute.Mix) { run(d, d.kernels.mix, job, d.bands(job.Out[0].Size(), 4)) }

// SurveyNoise implements compute.NoiseOps.
func (d *Device) SurveyNoise(job compute.NoiseSurvey) {
	run(d, d.kernels.tally_noise, job, d.bands(job.Blocks(), 256))
	run(d, d.kernels.conclude_noise, job, once)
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
	run(d, d.kernels.relax, job, d.strips(job.Mass.Size(), 2*job.Sweeps))
}

// Restrict implements compute.LinearOps.
func (d *Device) Restrict(job compute.Restriction) {
	run(d, d.kernels.restrict_system, job, d.strips(job.Mass.Size(), 1))
}

package parity

import "github.com/mgvision/mgvision/internal/compute"

func dctCases() []Case {
	var cases []Case
	for _, size := range sizes {
		cases = append(cases, sized("dct", size, filterDCT))
	}
	for _, format := range []string{"GRAY8", "GRAY16_BE", "NV12", "v210", "P010_10LE"} {
		cases = append(cases, Case{"dct/" + format, format == "GRAY8", func(b *bench) { filterFrame(b, compute.FormatNamed(format)) }})
	}
	return cases
}

// filterDCT runs the jobs of the coarsest scale, a middle one and the finest, and one with no noise.
func filterDCT(b *bench, size compute.Size) {
	job := compute.DCTFilter{Out: b.floats(size), In: b.scene(b.floats(size), 255, 0.06), Change: 1, LowSigma: 40, HighSigma: 25}
	middle := job
	middle.Coarse, middle.Variance = b.uniform(size.Half(), -4, 4), b.uniform(size.Cells(), 0.01, 3)
	finest := middle
	finest.Pilot, finest.Change, finest.Low, finest.High = b.scene(b.floats(size), 255, 0.02), 0, 70, 150
	for _, job := range []compute.DCTFilter{job, middle, finest, {Out: job.Out, In: job.In, High: 255}} {
		b.FilterDCT(job)
		b.expect("filtered", job.Out, tolerance{absolute: 0.03})
	}
}

// filterFrame goes from codes to codes, on the second field of the last component.
func filterFrame(b *bench, format *compute.Format) {
	size, full := compute.Size{Width: 1001, Height: 45}, float64(format.Max())
	in, out, pilot, last := b.frame(format, size), b.frame(format, size), b.frame(format, size), len(format.Colors)-1
	b.FilterDCT(compute.DCTFilter{
		Out: out.Color(last).Field(1, 2), In: b.scene(in.Color(last).Field(1, 2), full, 0.3), Pilot: pilot.Color(last).Field(0, 2).Cut(in.Color(last).Field(1, 2).Size()),
		LowSigma: float32(0.2 * full), HighSigma: float32(0.1 * full), Low: -100, High: float32(2 * full),
	})
	for i := range format.Colors {
		b.expect("codes", out.Color(i), tolerance{absolute: 1 + 2e-4*full})
	}
}

package parity

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
)

func scanCases() []Case {
	var cases []Case
	for _, size := range sizes {
		cases = append(cases, sized("warp affine", size, warpAffine), sized("edges", size, edges), sized("scan", size, scan))
	}
	return append(cases, Case{"scan/largest windows", false, func(b *bench) {
		for _, window := range []compute.Size{{Width: compute.MaxWindowSide, Height: 14}, {Width: 14, Height: compute.MaxWindowSide}} {
			scanWith(b, compute.Size{Width: 50, Height: 34}, window, 1, 0)
		}
	}})
}

func warpAffine(b *bench, size compute.Size) {
	inputs := []compute.Plane{b.floats(size)}
	for _, format := range []string{"GRAY8", "v210", "GRAY16_BE"} {
		frame := b.frame(compute.FormatNamed(format), size)
		inputs = append(inputs, frame.Color(0))
	}
	for _, in := range inputs {
		b.scene(in, 255, 0.05)
		for _, m := range [][2][3]float32{
			{{-3.25, 1.125, 0}, {-2.5, 0, 1.25}}, {{0.875, 1.99609375, 0}, {0, 0, 0.5}}, {{-40, 3, 0}, {1, 0, 3}}, {{4, 0.875, -0.25}, {-6, 0.25, 0.875}},
		} {
			job := compute.AffineWarping{Out: b.floats(size), In: in, Map: m, Gain: 0.5}
			b.WarpAffine(job)
			b.expect("warped", job.Out, tolerance{absolute: 0.01})
		}
	}
}

func edges(b *bench, size compute.Size) {
	job := compute.EdgeFiltering{Out: b.floats(size), In: b.scene(b.floats(size), 255, 0.02), Floor: 4}
	b.Edges(job)
	b.expect("edges", job.Out, tolerance{absolute: 1e-4, relative: 1e-3})
}

func scan(b *bench, places compute.Size) {
	scanWith(b, places, compute.Size{Width: 4, Height: 4}, 1, 1)
	scanWith(b, places, compute.Size{Width: 9, Height: 6}, 3, 0)
}

func scanWith(b *bench, places, window compute.Size, components, eitherSign int) {
	limit := math.Sqrt(3 / float64(window.Area())) // gives each component a length near 1
	job := compute.Scanning{
		In:    b.uniform(compute.Size{Width: places.Width + window.Width - 1, Height: places.Height + window.Height - 1}, -1, 1),
		Basis: b.uniform(compute.Size{Width: window.Area(), Height: components}, -limit, limit).Addr,
		Width: window.Width, Height: window.Height, Components: components, EitherSign: eitherSign, Floor: 0.5,
	}
	job.Out = b.floats(job.Cells())
	b.Scan(job)
	b.expect("least error", job.Out, tolerance{absolute: 1e-4})
	where := result{name: "its place", width: job.Out.Width, tolerance: tolerance{outliers: 0.02, outlierBound: 15}} // two may be as good
	for _, least := range b.results[len(b.results)-1].values {
		where.values = append(where.values, float64(math.Float32bits(float32(least))&15))
	}
	b.results = append(b.results, where)
}

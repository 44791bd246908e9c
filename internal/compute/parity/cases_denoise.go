package parity

import (
	"fmt"
	"math"

	"github.com/mgvision/mgvision/internal/compute"
)

func noiseCases() []Case {
	large := compute.Size{Width: 403, Height: 301}
	estimate := func(name, format string, size compute.Size, spacing int, sigma float64) Case {
		return Case{"noise/" + name, name == "8 bits", func(b *bench) {
			frame := b.frame(compute.FormatNamed(format), size)
			job := compute.NoiseEstimation{
				In: b.scene(frame.Color(0), float64(frame.Format.Max()), sigma), Spacing: spacing,
				Histogram: b.bytes(compute.NoiseHistogramBytes), Out: b.bytes(compute.NoiseBytes),
			}
			for range 2 { // the first must leave the histogram clean
				b.EstimateNoise(job)
				b.expectFloats("noise", job.Out, 1, tolerance{absolute: 0.01, relative: 0.04})
			}
		}}
	}
	return []Case{
		estimate("8 bits", "GRAY8", large, 8, 0.04),
		estimate("16 bits", "GRAY16_BE", large, 8, 0.001),
		estimate("v210", "v210", large, 9, 0.02),
		estimate("clipped", "YUY2", large, 8, 0.2),
		estimate("one block", "GRAY8", compute.Size{Width: 8, Height: 8}, 8, 0.04),
		estimate("no block", "GRAY8", compute.Size{Width: 100, Height: 7}, 8, 0.04),
	}
}

func (b *bench) tv(f compute.Plane, full float64, weighted bool) compute.TV {
	tv := compute.TV{F: b.scene(f, full, 0.06), Lambda: float32(0.06 * full), Epsilon: float32(0.005 * full)}
	if weighted {
		tv.Variance = b.uniform(f.Size().Cells(), 0.04, 10)
	}
	return tv
}

func tvCases() []Case {
	var cases []Case
	for _, size := range sizes {
		name := fmt.Sprintf("%dx%d", size.Width, size.Height)
		for _, sweeps := range []int{0, 1, 4, compute.MaxSweeps} {
			cases = append(cases, Case{fmt.Sprintf("smooth-tv/%s/%d sweeps", name, sweeps), size == quickSize && sweeps == 4,
				func(b *bench) { smoothTV(b, size, sweeps) }})
		}
		cases = append(cases, Case{"linearize-tv/" + name, size == quickSize, func(b *bench) { linearizeTV(b, size) }})
	}
	for _, format := range []string{"GRAY8", "GRAY16_LE", "NV12", "v210", "P010_10LE"} {
		cases = append(cases, Case{"smooth-tv/" + format, format == "NV12", func(b *bench) { smoothFrame(b, compute.FormatNamed(format)) }})
	}
	return cases
}

func smoothTV(b *bench, size compute.Size, sweeps int) {
	job := compute.TVSmoothing{
		TV: b.tv(b.floats(size), 255, true), Out: b.floats(size),
		U: b.scene(b.floats(size), 255, 0.02), Correction: b.uniform(size.Half(), -3, 3),
		Sweeps: sweeps, Omega: 1.5, Low: 40, High: 150,
	}
	b.SmoothTV(job)
	b.expect("u", job.Out, tolerance{absolute: 0.06})
}

// smoothFrame goes from codes to codes in one operation, on the second field of the last component.
func smoothFrame(b *bench, format *compute.Format) {
	size := compute.Size{Width: 1001, Height: 45}
	in, out, last := b.frame(format, size), b.frame(format, size), len(format.Colors)-1
	b.SmoothTV(compute.TVSmoothing{
		TV: b.tv(in.Color(last).Field(1, 2), float64(format.Max()), false), Out: out.Color(last).Field(1, 2),
		Sweeps: 5, Omega: 1.55, Low: 0.4 * float32(format.Max()), High: 0.6 * float32(format.Max()),
	})
	for i := range format.Colors {
		b.expect("codes", out.Color(i), tolerance{absolute: 1 + 2e-4*float64(format.Max())})
	}
}

func linearizeTV(b *bench, size compute.Size) {
	for _, weighted := range []bool{false, true} {
		job := compute.TVLinearization{
			TV: b.tv(b.floats(size), 255, weighted), U: b.scene(b.floats(size), 255, 0.02), Out: b.system(size),
		}
		b.FreezeTV(job)
		b.expectSystem(job.Out, tolerance{absolute: 1e-5, relative: 1e-3})
		job.Out = b.system(size.Half())
		b.RestrictTV(job)
		b.expectSystem(job.Out, tolerance{absolute: 0.01})
	}
}

func (b *bench) randomSystem(size compute.Size) compute.System {
	conductance := func(dx, dy int) compute.Plane {
		return b.fill(b.floats(size), func(x, y int) float64 {
			if x+dx == size.Width || y+dy == size.Height {
				return 0
			}
			return math.Pow(10, 3*b.random.Float64()-2)
		})
	}
	return compute.System{Mass: b.uniform(size, 0.1, 2), East: conductance(1, 0), South: conductance(0, 1), RHS: b.uniform(size, -5, 5)}
}

func linearCases() []Case {
	var cases []Case
	for _, size := range sizes {
		name := fmt.Sprintf("%dx%d", size.Width, size.Height)
		for smoother, smootherName := range []string{
			compute.RedBlack: "red-black", compute.Jacobi: "jacobi",
			compute.SlidingWindow: "sliding-window", compute.TiledWindow: "tiled-window", compute.Asynchronous: "asynchronous",
		} {
			cases = append(cases, Case{fmt.Sprintf("relax/%s/%s", name, smootherName), size == quickSize,
				func(b *bench) { relax(b, size, compute.Smoother(smoother)) }})
		}
		cases = append(cases, Case{"restrict/" + name, size == quickSize, func(b *bench) {
			job := compute.Restriction{System: b.randomSystem(size), X: b.uniform(size, -5, 5), Out: b.system(size.Half())}
			b.Restrict(job)
			b.expectSystem(job.Out, tolerance{absolute: 1e-3})
		}})
	}
	return cases
}

// relax goes on from each result, first from zero and then with corrections.
func relax(b *bench, size compute.Size, smoother compute.Smoother) {
	job := compute.Relaxation{System: b.randomSystem(size), Smoother: smoother, Omega: 0.9}
	for _, job.Sweeps = range []int{3, 0, 1, compute.MaxSweeps} {
		job.Out = b.floats(size)
		b.Relax(job)
		b.expect("x", job.Out, tolerance{absolute: 0.01, relative: 1e-3})
		job.X, job.Correction = job.Out, b.uniform(size.Half(), -1, 1)
	}
}

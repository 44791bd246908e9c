package parity

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
)

func flowCases() []Case {
	var cases []Case
	for _, size := range sizes {
		cases = append(cases, sized("scale", size, scale), sized("filter", size, filter), sized("refine", size, refine),
			sized("light", size, light), sized("fas", size, fas), sized("draw", size, draw))
		if min(size.Width, size.Height) >= compute.SearchCell {
			cases = append(cases, sized("search", size, search))
		}
	}
	// Planes this large leave the program on a GPU.
	return append(cases, sized("scale", compute.Size{Width: 2100, Height: 260}, scale))
}

func (b *bench) vectors(size compute.Size) compute.Vectors {
	return compute.Vectors{U: b.floats(size), V: b.floats(size)}
}

func (b *bench) expectVectors(w compute.Vectors, t tolerance) {
	b.expect("u", w.U, t)
	b.expect("v", w.V, t)
}

func put[T any](b *bench, value T) compute.Addr {
	content := compute.AsBytes([]T{value})
	addr := b.bytes(len(content))
	b.Upload(addr, content)
	return addr
}

// texture has detail everywhere and does not repeat.
func texture(x, y float64) float64 {
	return 120 + 45*math.Sin(x/3+9*math.Sin(y/19))*math.Cos(y/4+7*math.Sin(x/23)) + 25*math.Sin((x+2*y)/7)
}

// pair moves a texture by (2.3, −1.4), and squares in it by (−6, 5). Its flow is that of the background,
// with noise, a stretch of outliers, and vectors that leave the plane.
func (b *bench) pair(size compute.Size) compute.Pair {
	picture := func(t, gain float64) compute.Plane {
		return b.fill(b.floats(size), func(x, y int) float64 {
			value := texture(float64(x)-2.3*t, float64(y)+1.4*t)
			if sx, sy := x+6*int(t), y-5*int(t); sx%48 >= 16 && sx%48 < 34 && sy%48 >= 16 && sy%48 < 34 {
				value = texture(float64(2*sy+500), float64(2*sx))
			}
			return gain*value + b.random.NormFloat64()
		})
	}
	component := func(mean float64) compute.Plane {
		return b.fill(b.floats(size), func(x, y int) float64 {
			if y%50 == 7 && x%40 < 9 {
				return 30 * b.random.NormFloat64()
			}
			return mean + 0.15*b.random.NormFloat64()
		})
	}
	return compute.Pair{
		From: picture(0, 1), To: picture(1, 0.8), Flow: compute.Vectors{U: component(2.2), V: component(-1.5)},
		Light: put(b, compute.Light{Gain: 1.24, Offset: 1, Unit: 0.9}), Noise: put(b, compute.Noise{Sigma: 2}), Share: 0.5,
		Slope: put(b, compute.Slope{Ux: 0.03, Uy: -0.02, Vx: 0.01, Vy: 0.05}),
	}
}

func scale(b *bench, size compute.Size) {
	for _, format := range []string{"GRAY8", "v210"} {
		frame, half := b.frame(compute.FormatNamed(format), size), b.floats(size.Half())
		b.Halve(compute.Halving{Out: half, In: frame.Color(0), Outer: 0.125, Gain: 0.7})
		b.expect("half", half, tolerance{absolute: 1e-3})
		b.Resample(compute.Resampling{Out: [2]compute.Plane{frame.Color(0)}, In: [2]compute.Plane{half}, ScaleX: 0.5, ScaleY: 0.5, Gain: [2]float32{1}})
		b.expect("codes", frame.Color(0), tolerance{absolute: 1})
	}
	rows, half := b.uniform(compute.Size{Width: size.Width, Height: 2 * size.Height}, 0, 255), b.floats(size.Half())
	b.Halve(compute.Halving{Out: half, In: rows.Field(1, 2), Outer: 0.15, Gain: 1})
	b.expect("half a field", half, tolerance{absolute: 1e-3})
	in := compute.Vectors{U: b.uniform(size.Half(), -9, 9), V: b.uniform(size.Half(), -9, 9)}
	for _, job := range []compute.Resampling{
		{Out: compute.Interleaved(b.bytes(8*size.Area()), 8*size.Width, size).Planes(), ScaleX: 0.25, ScaleY: 0.5},
		{Out: b.vectors(size.Half()).Planes(), ScaleX: 1, ScaleY: 0.75, Factor: put(b, float32(0.5))},
		{Out: b.vectors(size.Half().Half()).Planes(), ScaleX: 2.5, ScaleY: 4},
	} {
		job.In, job.Gain = in.Planes(), [2]float32{2, -3}
		b.Resample(job)
		b.expectVectors(compute.Vectors{U: job.Out[0], V: job.Out[1]}, tolerance{absolute: 1e-4})
	}
}

func filter(b *bench, size compute.Size) {
	p, out := b.pair(size), b.vectors(size)
	b.Median(compute.Medians{Out: out, In: p.Flow})
	b.expectVectors(out, tolerance{})
	b.Blur(compute.Blurring{Out: out.U, In: p.From, Near: 0.24, Far: 0.04})
	b.Warp(compute.Warping{Out: out.V, In: p.To, Flow: p.Flow})
	b.expectVectors(out, tolerance{absolute: 1e-3})
	longest := func(shift int) compute.Plane {
		return b.fill(b.floats(size), func(x, y int) float64 { return float64((x/20+y>>shift)%3-1) * 32768 })
	}
	b.Warp(compute.Warping{Out: out.V, In: p.To, Flow: compute.Vectors{U: longest(0), V: longest(1)}})
	b.expect("far warp", out.V, tolerance{absolute: 1e-3})
}

func refine(b *bench, size compute.Size) {
	job := compute.Refinement{Pair: b.pair(size), Out: b.vectors(size), GradientWeight: 1.8, Smoothness: 2.4, Omega: 1.9}
	for _, job.Sweeps = range []int{1, compute.MaxFlowSweeps} {
		b.Refine(job)
		b.expectVectors(job.Out, tolerance{absolute: 0.02, relative: 2e-3})
		job.Confidence = b.floats(size)
	}
	b.Refine(job)
	b.expect("confidence", job.Confidence, tolerance{absolute: 0.5})
}

func light(b *bench, size compute.Size) {
	job := compute.LightEstimation{Pair: b.pair(size), MinUnit: 0.1}
	for i, limits := range [][3]float32{{0, -1, 0.02}, {0.5, 1, 0}, {0, -1, 0.98}} {
		job.Spacing, job.Deadband, job.CutAt, job.MinChange = 2+i, limits[0], limits[1], limits[2]
		b.EstimateLight(job)
		b.expectFloats("light", job.Light, 5, tolerance{absolute: 0.02, relative: 2e-3})
		b.EstimateSlope(compute.SlopeEstimation{Pair: job.Pair, Spacing: 1 + i})
		b.expectFloats("slope", job.Slope, 4, tolerance{absolute: 1e-4})
	}
}

func search(b *bench, size compute.Size) {
	job := compute.Searching{Pair: b.pair(size), Out: b.vectors(size), Radius: 12}
	for range 2 {
		b.Search(job)
		b.expectVectors(job.Out, tolerance{absolute: 1e-3, outliers: 0.002, outlierBound: 12}) // a threshold may fall either way, within the radius
		double := compute.Size{Width: 2 * size.Width, Height: 2 * size.Height}
		job.Prior, job.PriorScale, job.Radius = compute.Vectors{U: b.uniform(double, -13, -11), V: b.uniform(double, 8, 12)}, 2, 0
	}
}

func fas(b *bench, size compute.Size) {
	p, warped := b.pair(size), b.floats(size)
	b.Warp(compute.Warping{Out: warped, In: p.To, Flow: p.Flow})
	p.To = warped
	tensors := b.floats(compute.Size{Width: size.Width, Height: compute.TensorLayers * size.Height})
	b.MotionTensors(compute.Linearization{Pair: p, Tensors: tensors})
	b.expect("tensors", tensors, tolerance{absolute: 0.1, relative: 1e-3})
	job := compute.FlowStep{Tensors: tensors, Base: p.Flow, Flow: p.Flow, Spacing: 2, GradientWeight: 16, Smoothness: 110, Omega: 0.7}
	for range 2 {
		job.Out = b.vectors(size)
		b.JacobiFlow(job)
		b.expectVectors(job.Out, tolerance{absolute: 0.01})
		job.Flow, job.RHS = job.Out, compute.Vectors{U: b.uniform(size, -50, 50), V: b.uniform(size, -50, 50)}
	}
	job.Flow, job.Out, job.Residual = p.Flow, b.vectors(size), 1
	b.JacobiFlow(job)
	b.expectVectors(job.Out, tolerance{absolute: 0.5, relative: 2e-3})
}

func draw(b *bench, size compute.Size) {
	field := func(size compute.Size) compute.Vectors {
		return compute.Vectors{U: b.uniform(size, -5, 5), V: b.uniform(size, -5, 5)}
	}
	frame := b.frame(compute.FormatNamed("v210"), size)
	wheel := compute.Coloring{
		Out: [3]compute.Plane{b.floats(size), b.floats(size), b.floats(size)}, In: field(size),
		Matrix: compute.Colorimetry{}.FromRGB(frame.Format), Gain: 0.2,
	}
	b.Wheel(wheel)
	strokes := put(b, [...]compute.Stroke{
		{X0: -3, Y0: 2.5, X1: float32(size.Width), Y1: float32(size.Height) * 0.7, Radius: 1.7, Color: [3]float32{1, 0.5, 0}},
		{X0: 8, Y0: 4, X1: 41, Y1: 13, Color: [3]float32{0, 0, 1}},
		{X0: 30, Y0: 30, X1: 30, Y1: 30, Radius: 6, Color: [3]float32{1, 1, 1}},
	})
	cells := field(compute.Size{Width: compute.CeilDiv(size.Width, 20), Height: compute.CeilDiv(size.Height, 20)})
	for i, c := range frame.Format.Colors {
		b.expect("color", wheel.Out[i], tolerance{absolute: 4})
		b.Arrows(compute.Drawing{Out: frame.Color(i), In: cells, Cell: 20, SubX: c.SubX, SubY: c.SubY, Gain: 0.2, Ink: 900, Outline: 64})
		b.expect("arrows", frame.Color(i), tolerance{absolute: 1})
		b.Paint(compute.Painting{Out: frame.Color(i), Strokes: strokes, Count: 3, SubX: c.SubX, SubY: c.SubY, Ink: [4]float32{300, 400, 200, 64}})
		b.expect("strokes", frame.Color(i), tolerance{absolute: 2})
	}
}

package parity

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
)

func renderCases() (cases []Case) {
	for _, size := range sizes {
		cases = append(cases, sized("warp perspective", size, warpPerspective), sized("interpolate", size, interpolate))
	}
	return cases
}

// outputs returns planes of several encodings, each with the difference that its rounding explains.
func (b *bench) outputs(size compute.Size) (planes []compute.Plane, rounding []float64) {
	for _, format := range []string{"RGB", "v210"} {
		frame := b.frame(compute.FormatNamed(format), size)
		planes = append(planes, frame.Color(0))
	}
	return append(planes, b.floats(size)), []float64{1, 1, 0}
}

func warpPerspective(b *bench, size compute.Size) {
	in := b.scene(b.floats(size), 255, 0.05)
	outs, rounding := b.outputs(size)
	for i, m := range [][3][3]float32{
		{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {{0.5, -0.75, 9}, {0.75, 2, -1e5}, {0, 0, 1}}, {{0.9, 0.03, 2.3}, {-0.03, 0.9, 5.6}, {2e-5, -3e-5, 1}},
		{{1.02, 0, -3.5}, {0.01, 1, -2.25}, {0, 0, 1}},
	} {
		job := compute.PerspectiveWarping{Out: outs[min(i, 2)], In: in, Map: m}
		b.WarpPerspective(job)
		b.expect("warped", job.Out, tolerance{absolute: 0.1 + rounding[min(i, 2)]})
	}
}

func interpolate(b *bench, size compute.Size) {
	outs, rounding := b.outputs(size)
	for i, scale := range []float32{1, 0.25, 0.5} {
		job := compute.Interpolation{
			Out: outs[i], From: b.scene(b.floats(size), 255, 0.01), To: b.scene(b.floats(size), 255, 0.03), ScaleX: scale, ScaleY: min(scale, 0.5), Time: 0.3, Unit: 2,
		}
		coarse := compute.Size{Width: int(math.Ceil(float64(size.Width) * float64(job.ScaleX))), Height: int(math.Ceil(float64(size.Height) * float64(job.ScaleY)))}
		for k := range job.Flow {
			// The fields agree in some rows, and have an edge.
			u := b.fill(b.floats(coarse), func(x, y int) float64 { return 2*math.Sin(float64(x)/9) + float64(k*(y%7))/9 + float64(x/20%2*5) })
			v := b.fill(b.floats(coarse), func(x, y int) float64 { return 1.5 * math.Cos(float64(x+y)/11) })
			frame := b.frame(compute.FormatNamed("GRAY8"), size)
			job.Flow[k], job.Weights[k] = compute.Vectors{U: u, V: v}, frame.Color(0)
			frame = b.frame(compute.FormatNamed("GRAY8"), size)
			job.Graphic[k] = b.fill(frame.Color(0), func(x, y int) float64 { return float64((11*x + 5*y) % 256) })
		}
		b.Interpolate(job)
		b.expect("graphic", job.Graphic[1], tolerance{absolute: 1})
		b.expect("between", job.Out, tolerance{absolute: 0.1 + rounding[i]})
		b.expect("weights", job.Weights[1], tolerance{absolute: 1})
		for _, weights := range job.Weights {
			b.fill(weights, func(x, y int) float64 { return float64((7*x + 3*y) % 128) })
		}
		b.InterpolateAlike(job)
		b.expect("alike", job.Out, tolerance{absolute: 0.1 + rounding[i]})
	}
}

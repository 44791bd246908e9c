package oracle

import (
	"math"
	"slices"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

// readMotion returns the vectors of a plane's blocks, which are zero if absent.
func (d *Device) readMotion(m compute.Vectors, size compute.Size) field {
	return field{d.readOr(m.U, size.Blocks(), 0), d.readOr(m.V, size.Blocks(), 0)}
}

func spline36(distance float64) float64 {
	whole, t := math.Modf(math.Abs(distance))
	c := [...][4]float64{{247, -453, -3, 209}, {-114, 270, -156, 0}, {19, -45, 26, 0}, {}}[int(whole)]
	return (((c[0]*t+c[1])*t+c[2])*t + c[3]) / 209
}

func splineAt(g grid.Grid, x, y float64) (sum float64) {
	left, top := int(math.Floor(x))-2, int(math.Floor(y))-2
	for j := top; j < top+6; j++ {
		row := 0.0
		for i := left; i < left+6; i++ {
			row += spline36(x-float64(i)) * g.Nearest(i, j)
		}
		sum += spline36(y-float64(j)) * row
	}
	return sum
}

// pool returns a measure of the samples of each square of that side, for that many squares.
func pool(g grid.Grid, squares compute.Size, side int, measure func([]float64) float64) grid.Grid {
	return grid.Tabulate(squares, func(x, y int) float64 {
		return measure(grid.Tabulate(compute.Size{Width: side, Height: side}, func(i, j int) float64 {
			return g.Nearest(side*x+i, side*y+j)
		}).Values)
	})
}

func meanSquare(values []float64) (sum float64) {
	for _, value := range values {
		sum += square(value) / float64(len(values))
	}
	return sum
}

// compareBlocks returns a frame's difference from its moved history over whole blocks, and the vectors that
// were followed.
func compareBlocks(job compute.Accumulation, f, history grid.Grid, motion field) (grid.Grid, field) {
	const side = compute.MotionBlock
	blocks := f.Blocks()
	subtract := func(w field) grid.Grid {
		return grid.Tabulate(compute.Size{Width: side * blocks.Width, Height: side * blocks.Height}, func(x, y int) float64 {
			moved := splineAt(history, float64(x)+w[0].At(x/side, y/side), float64(y)+w[1].At(x/side, y/side))
			return f.Nearest(x, y) - float64(job.Gain)*moved - float64(job.Offset)
		})
	}
	moved, unmoved := pool(subtract(motion), blocks, side, meanSquare), pool(subtract(field{}), blocks, side, meanSquare)
	keep := func(x, y int, component float64) float64 {
		length := math.Hypot(motion[0].At(x, y), motion[1].At(x, y))
		if length <= float64(job.Still) || moved.At(x, y)*(0.82+0.056/(0.2+square(length))) >= unmoved.At(x, y) {
			return 0
		}
		return component
	}
	followed := field{motion[0].Map(keep), motion[1].Map(keep)}
	return subtract(followed), followed
}

// Accumulate implements compute.TemporalOps.
func (d *Device) Accumulate(job compute.Accumulation) {
	const side = compute.CellSide
	f, counts := d.read(job.F), d.read(job.Count)
	cells, motion := f.Cells(), d.readMotion(job.Motion, f.Size)
	difference, followed := compareBlocks(job, f, d.read(job.Mean), motion)
	noiseLevels := d.readOr(job.NoiseLevels, cells, 1)
	sigma := noiseLevels.Map(func(_, _ int, value float64) float64 { return math.Sqrt(value * float64(job.Variance)) })
	means := pool(difference, cells, side, mean).Map(func(x, y int, value float64) float64 { return value / sigma.At(x, y) })
	squares := pool(difference, cells, side, meanSquare).Map(func(x, y int, value float64) float64 { return value / square(sigma.At(x, y)) })

	kept := grid.Tabulate(cells, func(x, y int) float64 {
		u, v, moving, strain := followed[0].At(x/2, y/2), followed[1].At(x/2, y/2), 0.0, 0.0
		if u != 0 || v != 0 {
			moving = 1
		}
		for _, w := range motion {
			strain += math.Abs(w.Nearest(x/2+1, y/2)-w.Nearest(x/2-1, y/2)) + math.Abs(w.Nearest(x/2, y/2+1)-w.Nearest(x/2, y/2-1))
		}
		occlusion, n := 0.24*min(max(strain-0.4, 0), 4), counts.At(x+int(math.RoundToEven(u/side)), y+int(math.RoundToEven(v/side)))
		expected := 1 + 1/max(n, 1)
		chance := expected * max(1-max(0.85*moving, float64(job.GlobalChange))-occlusion, 0)
		scatter := float64(job.Scatter) * chance
		excess := max(filter(squares, x-1, y-1, 0.25, 0.5, 0.25)-expected-scatter/4, squares.At(x, y)-expected-3*scatter, 0) +
			3*max(square(filter(means, x-1, y-1, 0.25, 0.5, 0.25))/float64(job.Grain)-chance/40, 0)
		return min(1/(1/n+excess+0.7*square(excess)+0.05*moving+occlusion), float64(job.MaxFrames)-1)
	})
	joined := f.Map(func(x, y int, value float64) float64 {
		n := kept.At(x/side, y/side)
		return keepLegal(value-n/(n+1)*difference.At(x, y), value, job.Low, job.High)
	})
	counts = kept.Map(func(x, y int, n float64) float64 { return max(n+min(8*squares.At(x, y), 1), 1) })
	spans := pool(f, cells, side, func(values []float64) float64 { return slices.Max(values) - slices.Min(values) })
	d.write(job.OutMean, joined)
	d.write(job.OutHalf, pool(joined, f.Half(), 2, mean))
	d.write(job.OutCount, counts)
	d.write(job.OutVariance, counts.Map(func(x, y int, n float64) float64 {
		if span := spans.At(x, y); squares.At(x, y) < 0.02 && (span == 0 || span > float64(job.GraphicSpan)) {
			n *= 1000
		}
		return noiseLevels.At(x, y) / n
	}))
}

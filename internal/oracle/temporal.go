package oracle

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/grid"
)

// readMotion returns the vector at a place on the plane, in its samples.
func (d *Device) readMotion(m compute.Motion) func(x, y float64) (u, v float64) {
	w, sx, sy := d.readField(m.Vectors), float64(m.ScaleX), float64(m.ScaleY)
	return func(x, y float64) (u, v float64) {
		x, y = (x+0.5)*sx-0.5, (y+0.5)*sy-0.5
		return w[0].Bilinear(x, y) / sx, w[1].Bilinear(x, y) / sy
	}
}

func shade(s compute.Shading, level float64) float64 {
	return max(float64(s.Slope)*level+float64(s.Base), 0.1)
}

// Accumulate implements compute.TemporalOps.
func (d *Device) Accumulate(job compute.Accumulation) {
	f, old, counts, motion := d.read(job.F), d.read(job.Mean), d.read(job.Count), d.readMotion(job.Motion)
	frames, wary := d.read(job.Count), d.read(job.Count)
	down := d.read(job.V)
	moved := grid.Tabulate(f.Size, func(x, y int) float64 {
		u, v := motion(float64(x), float64(y))
		share := min(max(square(math.Hypot(u*float64(job.ScaleX), v*float64(job.ScaleY))/float64(job.Still))-1, 0), 1)
		beside, _ := motion(float64(x+1), float64(y))
		row := math.Floor(max((float64(y)+0.5)*float64(job.ScaleY)-0.5, 0))
		column := (float64(x)+0.5)*float64(job.ScaleX) - 0.5
		strain := math.Abs(beside-u) + math.Abs(down.Bilinear(column, row+1)-down.Bilinear(column, row))
		wary.Set(x, y, max(share, float64(job.Unrest))+4*min(max(strain-0.03, 0), 0.4))
		u, v = share*u, share*v
		n := max(counts.At(x+int(math.RoundToEven(u)), y+int(math.RoundToEven(v)))-compute.CountBase, 0) / compute.CountStep
		frames.Set(x, y, 1/(1/n+0.05*min(u*u+v*v, 1)))
		return float64(job.Gain)*old.Cubic(float64(x)+u, float64(y)+v) + float64(job.Offset)
	})
	difference := f.Map(func(x, y int, value float64) float64 { return value - moved.At(x, y) })
	squares, grain := difference.Map(func(_, _ int, value float64) float64 { return value * value }), float64(job.Grain)
	d.write(job.OutMean, moved.Map(func(x, y int, mean float64) float64 {
		n, bias := frames.At(x, y), filter(difference, x-2, y-2, 0.2, 0.2, 0.2, 0.2, 0.2)
		variance, expected := float64(job.Variance)*shade(job.Shading, mean+bias), 1+1/max(n, 1)
		spread := filter(squares, x-2, y-2, 0.2, 0.2, 0.2, 0.2, 0.2) / variance
		calm := 1 - wary.At(x, y)
		excess := 1.5*max(spread-(0.85+0.3*grain+0.7*calm)*expected, 0) + 5*max(bias*bias/(variance*grain)-(3+7*calm)*expected/25, 0)
		n = min(1/(1/n+8*excess*excess/(excess+3)), float64(job.MostFrames)-1)
		counts.Set(x, y, compute.CountBase+compute.CountStep*max(n+min(8*spread, 1), 1))
		return keepLegal((n*mean+f.At(x, y))/(n+1), f.At(x, y), job.Low, job.High)
	}))
	d.write(job.OutCount, counts)
}

// Weigh implements compute.TemporalOps.
func (d *Device) Weigh(job compute.Weighing) {
	count := d.readOr(job.Count, job.Out.Size(), 1)
	d.write(job.Out, d.read(job.Level).Map(func(x, y int, level float64) float64 {
		return count.At(x, y) / math.Sqrt(shade(job.Shading, level))
	}))
}

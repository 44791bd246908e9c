package oracle

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

// triangle returns, along one axis, each output sample's weights by input sample.
func triangle(outputs int, start, length float64, inputs int) []map[int]float64 {
	first := min(math.Floor(start), float64(inputs-1))
	last := max(min(math.Ceil(start+length), float64(inputs))-1, first)
	scale, all := length/float64(outputs), make([]map[int]float64, outputs)
	for i := range all {
		all[i] = map[int]float64{}
		center := min(max(start+(float64(i)+0.5)*scale-0.5, first), last)
		for at := first; at <= last; at++ {
			if weight := 1 - math.Abs(at-center)/max(scale, 1); weight > 0 {
				all[i][int(at)] = weight
			}
		}
	}
	return all
}

// Shrink implements compute.EigenOps.
func (d *Device) Shrink(job compute.Shrinking) {
	in := d.read(job.In)
	across := triangle(job.Out.Width, float64(job.Left), float64(job.Width), in.Width)
	down := triangle(job.Out.Height, float64(job.Top), float64(job.Height), in.Height)
	d.write(job.Out, grid.Tabulate(job.Out.Size(), func(x, y int) float64 {
		sum, total := 0.0, 0.0
		for j, a := range down[y] {
			for i, b := range across[x] {
				sum, total = sum+a*b*in.At(i, j), total+a*b
			}
		}
		return float64(job.Gain)*sum/total + float64(job.Offset)
	}))
}

// Project implements compute.EigenOps.
func (d *Device) Project(job compute.Projection) {
	picture, matrix, out := make([]int16, job.Length), d.at(job.Matrix), make([]int64, job.Rows+1)
	d.Download(compute.AsBytes(picture), job.Picture)
	for i, sample := range picture {
		for row := range job.Rows {
			out[row] += int64(sample) * int64(int8(matrix[row*job.Length+i]))
		}
		out[job.Rows] += int64(sample) * int64(sample)
	}
	d.Upload(job.Out, compute.AsBytes(out))
}

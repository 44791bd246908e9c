package oracle

import (
	"math"
	"slices"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

// WarpPerspective implements compute.RenderOps.
func (d *Device) WarpPerspective(job compute.PerspectiveWarping) {
	in := d.read(job.In)
	d.write(job.Out, grid.Tabulate(job.Out.Size(), func(x, y int) float64 {
		row := func(m [3]float32) float64 { return float64(m[0])*float64(x) + float64(m[1])*float64(y) + float64(m[2]) }
		return in.Sharp(row(job.Map[0])/row(job.Map[2]), row(job.Map[1])/row(job.Map[2]))
	}))
}

// candidates returns a function that gives those of an Interpolation, at any place.
func (d *Device) candidates(job compute.Interpolation) func(x, y int) (values, errors [3]float64) {
	from, to, t := d.read(job.From), d.read(job.To), float64(job.Time)
	fields, scaleX, scaleY := [2]field{d.readField(job.Flow[0]), d.readField(job.Flow[1])}, float64(job.ScaleX), float64(job.ScaleY)
	inside := func(x, y float64) float64 {
		return min(max(1+min(x, y, float64(from.Width-1)-x, float64(from.Height-1)-y), 0), 1)
	}
	return func(column, row int) (values, errors [3]float64) {
		x, y := float64(column), float64(row)
		var u, v [2]float64
		for k, f := range fields {
			across, down := (x+0.5)*scaleX-0.5, (y+0.5)*scaleY-0.5
			u[k], v[k] = f[0].Bilinear(across, down)/scaleX, f[1].Bilinear(across, down)/scaleY
		}
		a, b := from.Nearest(column, row), to.Nearest(column, row)
		values[2], errors[2] = (1-t)*a+t*b, math.Abs(b-a)
		apart := min(max(4*max(math.Abs(u[1]-u[0]), math.Abs(v[1]-v[0]))-1, 0), 1)
		for k := range fields {
			du, dv := (u[0]+u[1])/2+apart*(u[k]-u[1-k])/2, (v[0]+v[1])/2+apart*(v[k]-v[1-k])/2
			a, hasA := from.Sharp(x-t*du, y-t*dv), inside(x-t*du, y-t*dv)
			b, hasB := to.Sharp(x+(1-t)*du, y+(1-t)*dv), inside(x+(1-t)*du, y+(1-t)*dv)
			onlyA, onlyB, lopsided := hasA*(1-hasB), hasB*(1-hasA), math.Abs(hasA-hasB)
			hidden, median := min(max(((math.Abs(b-a)-errors[2])/float64(job.Unit)-16)/32, 0), 1), min(max(values[2], min(a, b)), max(a, b))
			values[k] = onlyA*a + onlyB*b + (1-onlyA-onlyB)*(hidden*median+(1-hidden)*((1-t)*a+t*b))
			errors[k] = (1-lopsided)*math.Abs(b-a) + lopsided*2*float64(job.Unit)
		}
		return values, errors
	}
}

func (d *Device) mixCandidates(job compute.Interpolation, shares [2]grid.Grid) {
	at := d.candidates(job)
	d.write(job.Out, grid.Tabulate(job.Out.Size(), func(x, y int) float64 {
		values, _ := at(x, y)
		a, b := shares[0].At(x, y)/255, shares[1].At(x, y)/255
		return a*values[0] + b*values[1] + (1-a-b)*values[2]
	}))
}

// Interpolate implements compute.RenderOps.
func (d *Device) Interpolate(job compute.Interpolation) {
	const r = compute.InterpolationRadius
	at, padded := d.candidates(job), compute.Size{Width: job.Out.Width + 2*r, Height: job.Out.Height + 2*r}
	all := make([][3]float64, padded.Area())
	for i := range all {
		_, all[i] = at(i%padded.Width-r, i/padded.Width-r)
	}
	var weights [3]grid.Grid
	for k := range weights {
		errors := grid.Tabulate(padded, func(x, y int) float64 { return all[y*padded.Width+x][k] / float64(job.Unit) })
		weights[k] = convolve(errors, slices.Repeat([]float64{1.0 / (2*r + 1)}, 2*r+1)).Map(func(_, _ int, mean float64) float64 { return math.Pow(2+mean, -3) })
	}
	graphic := d.read(job.Graphic[0]).Map(func(x, y int, before float64) float64 {
		values, errors := at(x, y)
		still, expected := min(max(2-errors[2]/float64(3*job.Unit), 0), 1), math.Abs((values[0]+values[1])/2-values[2])/float64(job.Unit)
		return still * (0.85*before + 1.2*min(expected, 31))
	})
	d.write(job.Graphic[1], graphic)
	var shares [2]grid.Grid
	for k := range shares {
		shares[k] = weights[k].Map(func(x, y int, w float64) float64 {
			still := min(max((graphic.At(x, y)-96)/32, 0), 1)
			return 255 * (1 - still) * w / (weights[0].At(x, y) + weights[1].At(x, y) + weights[2].At(x, y))
		})
		d.write(job.Weights[k], shares[k])
	}
	d.mixCandidates(job, shares)
}

// InterpolateAlike implements compute.RenderOps.
func (d *Device) InterpolateAlike(job compute.Interpolation) {
	d.mixCandidates(job, [2]grid.Grid{d.read(job.Weights[0]), d.read(job.Weights[1])})
}

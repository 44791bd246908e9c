package oracle

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

// pair is a compute.Pair with its numbers at hand.
type pair struct {
	from, to           grid.Grid
	flow               field
	gain, offset, unit float64
	variance           float64
	slope              [2][2]float64 // of u and of v, across and down
}

func (d *Device) readPair(p compute.Pair) pair {
	light, noise := fetch[compute.Light](d, p.Light), fetch[compute.Noise](d, p.Noise)
	s := fetch[compute.Slope](d, p.Slope)
	return pair{
		d.read(p.From), d.read(p.To), d.readField(p.Flow),
		float64(light.Gain), float64(light.Offset), float64(light.Unit), square(float64(p.Share * noise.Sigma)),
		[2][2]float64{{float64(s.Ux), float64(s.Uy)}, {float64(s.Vx), float64(s.Vy)}},
	}
}

func fetch[T any](d *Device, addr compute.Addr) T {
	var value [1]T
	d.Download(compute.AsBytes(value[:]), addr)
	return value[0]
}

func square(x float64) float64 { return x * x }

// constraint is one linearized constancy assumption: x·du + y·dv + z = 0.
type constraint struct{ x, y, z float64 }

// constraints returns those of the gray value and of its two derivatives at each place, for a To that is warped.
func (p pair) constraints(warped grid.Grid) func(x, y int) [3]constraint {
	z := warped.Map(func(x, y int, value float64) float64 { return p.gain*value + p.offset - p.from.At(x, y) })
	mean := z.Map(func(x, y int, value float64) float64 { return p.from.At(x, y) + value/2 })
	return func(x, y int) [3]constraint {
		m := func(dx, dy int) float64 { return mean.Nearest(x+dx, y+dy) }
		xy := (m(1, 1) - m(1, -1) - m(-1, 1) + m(-1, -1)) / 4
		return [3]constraint{
			{(m(1, 0) - m(-1, 0)) / 2, (m(0, 1) - m(0, -1)) / 2, z.At(x, y)},
			{m(1, 0) - 2*m(0, 0) + m(-1, 0), xy, (z.Nearest(x+1, y) - z.Nearest(x-1, y)) / 2},
			{xy, m(0, 1) - 2*m(0, 0) + m(0, -1), (z.Nearest(x, y+1) - z.Nearest(x, y-1)) / 2},
		}
	}
}

// interior returns 1 off the border, else 0.
func interior(g grid.Grid, x, y int) float64 { return truth(g.Has(x-1, y-1) && g.Has(x+1, y+1)) }

// tensor is the sum of weighted outer products of constraints.
type tensor struct{ xx, xy, yy, xz, yz, zz float64 }

func (t *tensor) add(weight float64, c constraint) {
	t.xx += weight * c.x * c.x
	t.xy += weight * c.x * c.y
	t.yy += weight * c.y * c.y
	t.xz += weight * c.x * c.z
	t.yz += weight * c.y * c.z
	t.zz += weight * c.z * c.z
}

// solve returns the solution of the 2×2 system with `extra` on the diagonal.
func (t tensor) solve(extra float64, r [2]float64) [2]float64 {
	uu, vv := t.xx+extra, t.yy+extra
	determinant := uu*vv - t.xy*t.xy
	return [2]float64{(vv*r[0] - t.xy*r[1]) / determinant, (uu*r[1] - t.xy*r[0]) / determinant}
}

// residual returns minus the gradient of the quadratic form at an increment.
func (t tensor) residual(du, dv float64) [2]float64 {
	return [2]float64{-(t.xx*du + t.xy*dv + t.xz), -(t.xy*du + t.yy*dv + t.yz)}
}

var neighbors = [4][2]int{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}

// dataTerms returns each place's tensor with frozen robust weights, and its confidence.
func (p pair) dataTerms(gradientWeight float64) ([]tensor, grid.Grid) {
	floor, constraints := 0.16*square(p.unit)+3.2*p.variance, p.constraints(p.flow.warp(p.to))
	robust := func(e float64) float64 { return 1 / math.Sqrt((e+0.1)*(1+0.25*(e+0.1))) }
	var tensors []tensor
	confidence := grid.Tabulate(p.from.Size, func(x, y int) float64 {
		u, v := p.flow[0], p.flow[1]
		divergence := (u.Nearest(x+1, y)-u.Nearest(x-1, y)+v.Nearest(x, y+1)-v.Nearest(x, y-1))/2 - p.slope[0][0] - p.slope[1][1]
		trust := p.flow.inside(x, y) / (1 + 16*square(min(divergence, 0)))
		c := constraints(x, y)
		c[1].x, c[2].y = 0.75*c[1].x, 0.75*c[2].y
		var norm, errors [3]float64
		for i := range c {
			norm[i] = 1 / (square(c[i].x) + square(c[i].y) + floor)
			errors[i] = square(c[i].z) * norm[i]
		}
		t := tensor{xx: 1e-3, yy: 1e-3}
		t.add(0.6*trust*robust(errors[0])*norm[0], c[0])
		for i := 1; i < 3; i++ {
			t.add(gradientWeight*trust*interior(u, x, y)*robust(errors[1]+errors[2])*norm[i], c[i])
		}
		tensors = append(tensors, t)
		return 255 * trust * (1 - floor*norm[0]) / (1 + (errors[0]+errors[1]+errors[2])/2)
	})
	return tensors, confidence
}

// conductance returns the frozen smoothness weight between two neighbors.
func (p pair) conductance(x, y, nx, ny int) float64 {
	if !p.from.Has(nx, ny) {
		return 0
	}
	left, top, variation := min(x, nx), min(y, ny), 0.0005
	for k, w := range p.flow {
		variation += square(w.Nearest(left+1, top)-w.At(left, top)-p.slope[k][0]) + square(w.Nearest(left, top+1)-w.At(left, top)-p.slope[k][1])
	}
	step := square(p.from.At(nx, ny)-p.from.At(x, y)) / (50*square(p.unit) + 8*p.variance)
	noisy := p.variance / (p.variance + square(2*p.unit))
	return (1 + 1.8*noisy) * (0.13 + 0.87/(1+step)) / math.Sqrt(variation)
}

// EstimateSlope implements compute.FlowOps.
func (d *Device) EstimateSlope(job compute.SlopeEstimation) {
	p, total := d.readPair(job.Pair), 0.5
	var sums [2][2]float64
	for y := 1; y < p.from.Height-1; y += job.Spacing {
		for x := 1; x < p.from.Width-1; x += job.Spacing {
			var here [2][2]float64
			distance := 0.0
			for k, w := range p.flow {
				here[k] = [2]float64{(w.At(x+1, y) - w.At(x-1, y)) / 2, (w.At(x, y+1) - w.At(x, y-1)) / 2}
				distance += square(here[k][0]-p.slope[k][0]) + square(here[k][1]-p.slope[k][1])
			}
			weight := p.flow.inside(x, y) / square(1+distance/0.005)
			for k := range 4 {
				sums[k/2][k%2] += weight * here[k/2][k%2]
			}
			total += weight + 0.001
		}
	}
	d.Upload(job.Slope, compute.AsBytes([]compute.Slope{{
		Ux: float32(sums[0][0] / total), Uy: float32(sums[0][1] / total), Vx: float32(sums[1][0] / total), Vy: float32(sums[1][1] / total),
	}}))
}

// Refine implements compute.FlowOps.
func (d *Device) Refine(job compute.Refinement) {
	p, w := d.readPair(job.Pair), d.readField(job.Flow)
	tensors, confidence := p.dataTerms(float64(job.GradientWeight))
	for stage := range 2 * job.Sweeps {
		for i, t := range tensors {
			x, y := i%p.from.Width, i/p.from.Width
			if (x+y)%2 != stage%2 {
				continue
			}
			r, total := t.residual(w[0].At(x, y)-p.flow[0].At(x, y), w[1].At(x, y)-p.flow[1].At(x, y)), 0.0
			for _, n := range neighbors {
				c := float64(job.Smoothness) * p.conductance(x, y, x+n[0], y+n[1])
				total += c
				for k := range r {
					r[k] += c * (w[k].At(x+n[0], y+n[1]) - w[k].At(x, y) - p.slope[k][0]*float64(n[0]) - p.slope[k][1]*float64(n[1]))
				}
			}
			for k, step := range t.solve(total, r) {
				w[k].Values[i] += float64(job.Omega) * step
			}
		}
	}
	d.writeField(job.Out, w)
	if !job.Confidence.Absent() {
		d.write(job.Confidence, confidence)
	}
}

// MotionTensors implements compute.FlowOps.
func (d *Device) MotionTensors(job compute.Linearization) {
	p, out := d.readPair(job.Pair), d.read(job.Tensors)
	constraints := p.constraints(p.to)
	p.from.Each(func(x, y int, _ float64) {
		var gray, gradient tensor
		c, weight := constraints(x, y), p.flow.inside(x, y)/square(p.unit)
		gray.add(weight, c[0])
		gradient.add(weight*interior(p.from, x, y), c[1])
		gradient.add(weight*interior(p.from, x, y), c[2])
		for term, t := range [...]tensor{gray, gradient} {
			for i, value := range [...]float64{t.xx, t.xy, t.yy, t.xz, t.yz, t.zz} {
				out.Set(x, (6*term+i)*p.from.Height+y, value)
			}
		}
	})
	d.write(job.Tensors, out)
}

// JacobiFlow implements compute.FlowOps.
func (d *Device) JacobiFlow(job compute.FlowStep) {
	tensors, base, w, out := d.read(job.Tensors), d.readField(job.Base), d.readField(job.Flow), d.readField(job.Flow)
	size, h := w[0].Size, float64(job.Spacing)
	rhs := field{d.readOr(job.RHS.U, size, 0), d.readOr(job.RHS.V, size, 0)}
	psi := func(x, y int) float64 {
		sum := 1e-4
		for _, g := range w {
			sum += square((g.Nearest(x+1, y)-g.Nearest(x-1, y))/(2*h)) + square((g.Nearest(x, y+1)-g.Nearest(x, y-1))/(2*h))
		}
		return 1 / math.Sqrt(sum)
	}
	w[0].Each(func(x, y int, _ float64) {
		increment := [2]float64{w[0].At(x, y) - base[0].At(x, y), w[1].At(x, y) - base[1].At(x, y)}
		du, dv := increment[0], increment[1]
		var j tensor
		for term, weight := range [...]float64{1, float64(job.GradientWeight)} {
			t := func(i int) float64 { return tensors.At(x, (6*term+i)*size.Height+y) }
			weight /= math.Sqrt(max(t(0)*du*du+2*t(1)*du*dv+t(2)*dv*dv+2*t(3)*du+2*t(4)*dv+t(5), 0) + 0.01)
			j = tensor{j.xx + weight*t(0), j.xy + weight*t(1), j.yy + weight*t(2), j.xz + weight*t(3), j.yz + weight*t(4), 0}
		}
		r, total := j.residual(du, dv), 1e-3+1e-4*(j.xx+j.yy)
		for _, n := range neighbors {
			c := float64(job.Smoothness) * (psi(x, y) + psi(x+n[0], y+n[1])) / (2 * h * h)
			total += c
			for k := range r {
				r[k] += c * (w[k].Nearest(x+n[0], y+n[1]) - w[k].At(x, y))
			}
		}
		r = [2]float64{r[0] + rhs[0].At(x, y), r[1] + rhs[1].At(x, y)}
		for k, step := range j.solve(total, r) {
			if job.Residual != 0 {
				out[k].Set(x, y, float64(job.Omega)*r[k])
			} else {
				out[k].Set(x, y, base[k].At(x, y)+min(max(increment[k]+float64(job.Omega)*step, -1), 1))
			}
		}
	})
	d.writeField(job.Out, out)
}

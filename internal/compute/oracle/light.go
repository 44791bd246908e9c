package oracle

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

// probe is a value and its two forward differences, in From, where the flow leads in To, and at the same place in To.
type probe struct {
	from, to, inPlace [3]float64
	change            float64 // of the darkest of three samples side by side
}

// moments returns the weighted mean and variance of a measure of the probes.
func moments(probes []probe, weight, measure func(probe) float64) (mean, variance float64) {
	total, squares := 0.0, 0.0
	for _, p := range probes {
		total += weight(p)
		mean += weight(p) * measure(p)
		squares += weight(p) * square(measure(p))
	}
	return mean / total, max(squares/total-square(mean/total), 0)
}

// EstimateLight implements compute.FlowOps.
func (d *Device) EstimateLight(job compute.LightEstimation) {
	p := d.readPair(job.Pair)
	var probes []probe
	for y := 0; y < p.from.Height; y += job.Spacing {
		for x := 0; x < p.from.Width; x += job.Spacing {
			at := func(g grid.Grid, x, y float64) [3]float64 {
				return [3]float64{g.Bilinear(x, y), g.Bilinear(x+1, y) - g.Bilinear(x, y), g.Bilinear(x, y+1) - g.Bilinear(x, y)}
			}
			darkest := func(g grid.Grid) float64 { return min(g.Nearest(x-1, y), g.At(x, y), g.Nearest(x+1, y)) }
			tx, ty := p.flow.target(x, y)
			probes = append(probes, probe{at(p.from, float64(x), float64(y)), at(p.to, tx, ty), at(p.to, float64(x), float64(y)), darkest(p.from) - darkest(p.to)})
		}
	}

	p.gain, p.offset = 1, 0
	var spread, meanFrom, meanTo float64
	for round := range 5 {
		residual := func(q probe) float64 { return q.from[0] - p.gain*q.to[0] - p.offset }
		weight := func(q probe) float64 {
			if round < 2 {
				return 1
			}
			return square(spread / (spread + square(residual(q))))
		}
		var varianceFrom, varianceTo float64
		meanFrom, varianceFrom = moments(probes, weight, func(q probe) float64 { return q.from[0] })
		meanTo, varianceTo = moments(probes, weight, func(q probe) float64 { return q.to[0] })
		bias, scatter := moments(probes, weight, residual)
		if round == 0 {
			p.unit = min(max(max(meanFrom, meanTo)/64, float64(job.MinUnit)), 1)
		}
		p.gain = min(max(math.Sqrt((varianceFrom+square(p.unit))/(varianceTo+square(p.unit))), 0.2), 5)
		p.offset, spread = meanFrom-p.gain*meanTo, 2*(square(bias)+scatter)+square(p.unit)
	}
	if max(math.Abs(meanFrom-meanTo)/(meanFrom+p.unit), math.Abs(p.gain-1)/2) < float64(job.Deadband) {
		p.gain, p.offset = 1, 0
	}

	floor := (1 + square(p.gain)) * (2*square(p.unit) + 8*p.variance)
	unexplained := func(to func(probe) [3]float64) float64 {
		wrong, textured := 0.0, 0.02*float64(len(probes))+8
		for _, q := range probes {
			energy, difference := 0.0, 0.0
			for i := 1; i < 3; i++ {
				energy += square(q.from[i]) + square(p.gain*to(q)[i])
				difference += square(q.from[i] - p.gain*to(q)[i])
			}
			vote := max(energy-floor, 0) / (energy + floor)
			wrong, textured = wrong+vote*min(difference/(energy+floor), 1), textured+vote
		}
		return wrong / textured
	}
	mismatch := unexplained(func(q probe) [3]float64 { return q.to })
	if mismatch > float64(job.CutAt) {
		mismatch = min(mismatch, unexplained(func(q probe) [3]float64 { return q.inPlace }))
	}
	all := func(probe) float64 { return 1 }
	_, contrast := moments(probes, all, func(q probe) float64 { return q.from[0] })
	changed, _ := moments(probes, all, func(q probe) float64 {
		return square(q.change) / (square(q.change) + 0.05*(contrast+4*square(p.unit)))
	})
	cut := mismatch > 0.75*float64(job.CutAt) && changed > 0.9
	if mismatch > float64(job.CutAt) {
		cut = changed > float64(job.MinChange)
	}
	d.Upload(job.Light, compute.AsBytes([]compute.Light{{
		Gain: float32(p.gain), Offset: float32(p.offset), Unit: float32(p.unit),
		Mismatch: float32(mismatch), Continuity: float32(truth(!cut)),
	}}))
}

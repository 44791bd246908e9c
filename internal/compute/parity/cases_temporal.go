package parity

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
)

func temporalCases() []Case {
	var cases []Case
	for _, size := range sizes {
		cases = append(cases, sized("accumulate", size, accumulate), sized("blocks", size, blocks), sized("changed", size, changed),
			sized("map-noise", size, mapNoise), sized("halve-boxes", size, halveBoxes))
	}
	return cases
}

// motion is that of pair, but nearly still at the top, and rough or far off the plane in places.
func (b *bench) motion(size compute.Size) compute.Vectors {
	component := func(mean float64) compute.Plane {
		return b.fill(b.floats(size.Blocks()), func(x, y int) float64 {
			if y%5 == 4 && x%6 < 2 {
				return 12 * math.Pow(b.random.NormFloat64(), 3)
			}
			return min(float64(y+x/40), 1)*mean + 0.1*b.random.NormFloat64()
		})
	}
	return compute.Vectors{U: component(2.3), V: component(-1.4)}
}

func accumulate(b *bench, size compute.Size) {
	p, f, cells := b.pair(size), b.frame(compute.FormatNamed("YUY2"), size), size.Cells()
	b.Mix(compute.Convert(f.Color(0), p.From))
	job := compute.Accumulation{
		F: f.Color(0), Mean: p.To, Count: b.uniform(cells, 1, 20), NoiseLevels: b.uniform(cells, 0.3, 3), Motion: b.motion(size),
		OutMean: b.floats(size), OutHalf: b.floats(size.Half()), OutCount: b.floats(cells), OutVariance: b.floats(cells),
		Gain: 1.25, Offset: 0.5, Variance: 9, Grain: 1.5, Scatter: 1.2, GlobalChange: 0.2, Still: 0.15, GraphicSpan: 30, MaxFrames: 12, Low: 70, High: 170,
	}
	repeat := job // of a picture with flat cells, and others of every contrast
	repeat.Mean = b.fill(b.floats(size), func(x, y int) float64 { return float64(x / 4 % 5 * 11 * (y % 2)) })
	repeat.F, repeat.NoiseLevels, repeat.Motion, repeat.Gain, repeat.Offset = repeat.Mean, compute.Plane{}, compute.Vectors{}, 1, 0.25
	for _, job := range []compute.Accumulation{job, repeat} {
		b.Accumulate(job)
		const undecided = 3e-3 // a block may fit as well with its vector as without
		b.expect("mean", job.OutMean, tolerance{absolute: 0.03, outliers: undecided, outlierBound: 16})
		b.expect("half", job.OutHalf, tolerance{absolute: 0.03, outliers: undecided, outlierBound: 16})
		b.expect("count", job.OutCount, tolerance{relative: 0.02, outliers: undecided, outlierBound: 8})
		b.expect("variance", job.OutVariance, tolerance{relative: 0.02, outliers: undecided, outlierBound: 0.5})
	}
}

func mapNoise(b *bench, size compute.Size) {
	job := compute.NoiseMap{Out: b.floats(size), Level: b.uniform(size, -50, 1100), FullScale: 1023}
	for i := range job.Curve {
		job.Curve[i] = 0.1 + b.random.Float32()
	}
	b.MapNoise(job)
	b.expect("variance", job.Out, tolerance{absolute: 0.01})
}

func halveBoxes(b *bench, size compute.Size) {
	gray := b.frame(compute.FormatNamed("GRAY8"), size)
	for _, in := range []compute.Plane{gray.Color(0), b.uniform(size, -9, 9)} {
		job := compute.Halving{Out: b.floats(size.Half()), In: in, Gain: 0.5}
		b.Halve(job)
		b.expect("half", job.Out, tolerance{absolute: 1e-4})
	}
}

func blocks(b *bench, size compute.Size) {
	in, before := b.frame(compute.FormatNamed("GRAY8"), size), b.frame(compute.FormatNamed("v210"), size)
	job := compute.BlockMeasurement{In: b.scene(in.Color(0), 255, 0.2), Motion: b.motion(size), Spacing: 9}
	floats := job.Blocks().Area() * 9
	job.Out = b.bytes(4 * floats)
	for _, job.Before = range []compute.Plane{{}, before.Color(0), job.In} {
		if b.MeasureBlocks(job); floats > 0 {
			b.expectFloats("blocks", job.Out, floats, tolerance{absolute: 0.01, relative: 1e-4})
		}
	}
}

// changed copies a plane with a new last byte, and then the same again.
func changed(b *bench, size compute.Size) {
	in, out := b.frame(compute.FormatNamed("RGBx"), size), b.frame(compute.FormatNamed("RGBx"), size)
	job := compute.Copy{Out: out.Bytes(0), In: in.Bytes(0)}
	last := job.In.Addr.Add(4*size.Area() - 1)
	b.Upload(last, []byte{1})
	b.Copy(job)
	b.Upload(last, []byte{2})
	for range 2 {
		job.Changed = b.bytes(4)
		b.Copy(job)
		b.expect("changed", compute.Plane{Addr: job.Changed, Stride: 4, Width: 4, Height: 1, Encoding: compute.Uint8, Step: 1}, tolerance{})
	}
}

package parity

import "github.com/mgvision/mgvision/internal/compute"

func temporalCases() []Case {
	var cases []Case
	for _, size := range sizes {
		cases = append(cases, sized("accumulate", size, accumulate), sized("blocks", size, blocks), sized("changed", size, changed))
	}
	return cases
}

// motion is that of pair at a quarter of the scale, but nearly still at the top, and rough in places.
func (b *bench) motion(size compute.Size) compute.Motion {
	component := func(mean float64) compute.Plane {
		return b.fill(b.floats(size.Half().Half()), func(x, y int) float64 {
			if y%20 == 9 && x%12 < 2 {
				return 3 * b.random.NormFloat64()
			}
			return min(float64(y/3), 1)*mean + 0.03*b.random.NormFloat64()
		})
	}
	return compute.Motion{Vectors: compute.Vectors{U: component(2.3 / 4), V: component(-1.4 / 4)}, ScaleX: 0.25, ScaleY: 0.25}
}

func accumulate(b *bench, size compute.Size) {
	p, grey, f := b.pair(size), compute.FormatNamed("GRAY8"), b.frame(compute.FormatNamed("YUY2"), size)
	count, outCount := b.frame(grey, size), b.frame(grey, size)
	b.Mix(compute.Convert(f.Color(0), p.From))
	job := compute.Accumulation{
		F: f.Color(0), Mean: p.To, Count: count.Color(0), OutMean: b.floats(size), OutCount: outCount.Color(0),
		Motion: b.motion(size), Shading: compute.Shading{Slope: 0.01, Base: -0.5},
		Gain: 1.25, Offset: 0.5, Variance: 9, Grain: 1.5, Unrest: 0.2, Still: 0.05, MostFrames: 12, Low: 70, High: 170,
	}
	chroma := job // of 4:2:2
	chroma.ScaleX, chroma.Shading = 0.5, compute.Shading{Base: 0.8}
	for _, job := range []compute.Accumulation{job, chroma} {
		b.Accumulate(job)
		b.expect("mean", job.OutMean, tolerance{absolute: 0.05, outliers: 1e-3}) // a rounded vector may fall either way
		b.expect("count", job.OutCount, tolerance{absolute: 1, outliers: 1e-3})
	}
	for _, count := range []compute.Plane{{}, job.Count} {
		b.Weigh(compute.Weighing{Out: job.OutMean, Level: p.From, Count: count, Shading: job.Shading})
		b.expect("weight", job.OutMean, tolerance{relative: 1e-3})
	}
}

func blocks(b *bench, size compute.Size) {
	in, before := b.frame(compute.FormatNamed("GRAY8"), size), b.frame(compute.FormatNamed("v210"), size)
	job := compute.BlockSurvey{In: b.scene(in.Color(0), 255, 0.2), Motion: b.motion(size), Spacing: 9}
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

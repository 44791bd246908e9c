package oracle

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

type blockPower struct {
	low, middle, high, ties float64
}

var cosines = func() (basis [8][8]float64) {
	for k := range basis {
		for i := range basis[k] {
			basis[k][i] = math.Cos(math.Pi*float64(k)*(float64(i)+0.5)/8) / 2
			if k == 0 {
				basis[k][i] /= math.Sqrt2
			}
		}
	}
	return basis
}()

// transform returns the orthonormal DCT of 8×8 samples, or its inverse.
func transform(block grid.Grid, inverse bool) grid.Grid {
	weight := func(to, from int) float64 {
		if inverse {
			return cosines[from][to]
		}
		return cosines[to][from]
	}
	for range 2 { // each pass also transposes
		block = block.Map(func(x, y int, _ float64) (sum float64) {
			for k := range 8 {
				sum += weight(y, k) * block.At(k, x)
			}
			return sum
		})
	}
	return block
}

// measureBlock takes the bands that start at those values of a measure of frequency.
func measureBlock(block grid.Grid, frequency func(i, j int) int, starts [3]int) blockPower {
	var bands [3][]float64
	transform(block, false).Each(func(i, j int, coefficient float64) {
		if band, _ := slices.BinarySearch(starts[:], frequency(i, j)+1); band > 0 {
			bands[band-1] = append(bands[band-1], square(coefficient))
		}
	})
	counts := map[float64]float64{}
	for _, value := range block.Values {
		counts[value]++
	}
	return blockPower{mean(bands[0]), mean(bands[1]), mean(bands[2]), max(counts[slices.Min(block.Values)], counts[slices.Max(block.Values)])}
}

func measureRadially(block grid.Grid) blockPower {
	return measureBlock(block, func(i, j int) int { return i*i + j*j }, [3]int{2, 11, 33})
}

// withoutShift takes from a difference its damped least-squares fit by the slopes of a block.
func withoutShift(difference, block grid.Grid) grid.Grid {
	slope := func(dx, dy int) grid.Grid {
		return block.Map(func(x, y int, _ float64) float64 {
			x0, y0, x1, y1 := max(x-dx, 0), max(y-dy, 0), min(x+dx, 7), min(y+dy, 7)
			return (block.At(x1, y1) - block.At(x0, y0)) / float64(x1-x0+y1-y0)
		})
	}
	across, down := slope(1, 0), slope(0, 1)
	xx, yy := floats.Dot(across.Values, across.Values)+1e-3, floats.Dot(down.Values, down.Values)+1e-3
	xx, yy = xx+0.01*(xx+yy), yy+0.01*(xx+yy)
	xy, xd, yd := floats.Dot(across.Values, down.Values), floats.Dot(across.Values, difference.Values), floats.Dot(down.Values, difference.Values)
	u, v := (yy*xd-xy*yd)/(xx*yy-xy*xy), (xx*yd-xy*xd)/(xx*yy-xy*xy)
	return difference.Map(func(x, y int, value float64) float64 { return value - u*across.At(x, y) - v*down.At(x, y) })
}

func blockAt(g grid.Grid, left, top int) grid.Grid {
	return grid.Tabulate(compute.Size{Width: 8, Height: 8}, func(x, y int) float64 { return g.At(left+x, top+y) })
}

// MeasureBlocks implements compute.NoiseOps.
func (d *Device) MeasureBlocks(job compute.BlockMeasurement) {
	in := d.read(job.In)
	before, motion := in, d.readMotion(compute.Vectors{}, in.Size)
	if !job.Before.Absent() {
		before, motion = d.read(job.Before), d.readMotion(job.Motion, in.Size)
	}
	var blocks []compute.BlockStats
	for top := 0; top+8 <= in.Height; top += job.Spacing {
		for left := 0; left+8 <= in.Width; left += job.Spacing {
			shift := func(axis int) int { return int(math.RoundToEven(motion[axis].At((left+4)/8, (top+4)/8))) }
			block, twin := blockAt(in, left, top), blockAt(before, min(max(left+shift(0), 0), in.Width-8), min(max(top+shift(1), 0), in.Height-8))
			both := block.Map(func(x, y int, value float64) float64 { return (value + twin.At(x, y)) / 2 })
			difference := withoutShift(block.Map(func(x, y int, value float64) float64 { return (value - twin.At(x, y)) / math.Sqrt2 }), both)
			p, c := measureRadially(both), measureRadially(difference)
			blocks = append(blocks, compute.BlockStats{
				Mean: float32(mean(both.Values)), Ties: float32(measureRadially(block).ties),
				Power:  [3]float32{float32(p.low), float32(p.middle), float32(p.high)},
				Change: [3]float32{float32(c.low), float32(c.middle), float32(c.high)},
				Drift:  float32(64 * square(mean(difference.Values))),
			})
		}
	}
	d.Upload(job.Out, compute.AsBytes(blocks))
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += value
	}
	return sum / float64(max(len(values), 1))
}

// EstimateNoise implements compute.NoiseOps. It sorts the blocks where the devices bin them.
func (d *Device) EstimateNoise(job compute.NoiseEstimation) {
	in := d.read(job.In)
	var blocks []blockPower
	for top := 0; top+8 <= in.Height; top += job.Spacing {
		for left := 0; left+8 <= in.Width; left += job.Spacing {
			blocks = append(blocks, measureBlock(blockAt(in, left, top), func(i, j int) int { return i + j }, [3]int{1, 4, 10}))
		}
	}
	usable := slices.DeleteFunc(slices.Clone(blocks), func(b blockPower) bool { return b.ties >= 6 })
	if 20*len(usable) >= len(blocks) {
		blocks = usable
	}

	slices.SortFunc(blocks, func(a, b blockPower) int { return cmp.Compare(9*a.low+39*a.middle, 9*b.low+39*b.middle) })
	var quiet []float64
	for _, b := range blocks[:min(max(len(blocks)/10, 8), len(blocks))] {
		quiet = append(quiet, b.high)
	}
	d.Upload(job.Out, compute.AsBytes([]compute.Noise{{Sigma: float32(math.Sqrt(mean(quiet)))}}))
}

// MapNoise implements compute.NoiseOps.
func (d *Device) MapNoise(job compute.NoiseMap) {
	curve := grid.Tabulate(compute.Size{Width: len(job.Curve), Height: 1}, func(x, _ int) float64 { return float64(job.Curve[x]) })
	d.write(job.Out, d.read(job.Level).Map(func(_, _ int, level float64) float64 {
		return curve.Bilinear((compute.CurveKnots-1)*math.Sqrt(max(level, 0)/float64(job.FullScale)), 0)
	}))
}

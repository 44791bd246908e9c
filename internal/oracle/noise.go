package oracle

import (
	"cmp"
	"math"
	"slices"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/grid"
)

type blockPower struct {
	lower, middle, high float64
	clipped             bool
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

func measureBlock(block grid.Grid) blockPower {
	var lower, middle, high []float64
	for index := 1; index < 64; index++ {
		i, j, coefficient := index%8, index/8, 0.0
		block.Each(func(x, y int, value float64) { coefficient += value * cosines[i][x] * cosines[j][y] })
		power := coefficient * coefficient
		switch {
		case i+j >= 10:
			high = append(high, power)
		case i+j >= 4:
			middle = append(middle, power)
			fallthrough
		default:
			lower = append(lower, power)
		}
	}
	sorted := slices.Sorted(slices.Values(block.Values))
	return blockPower{mean(lower), mean(middle), mean(high), sorted[0] == sorted[5] || sorted[58] == sorted[63]}
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += value
	}
	return sum / float64(max(len(values), 1))
}

// SurveyNoise implements compute.NoiseOps. It sorts the blocks where the devices bin them.
func (d *Device) SurveyNoise(job compute.NoiseSurvey) {
	in := d.read(job.In)
	var blocks []blockPower
	for top := 0; top+8 <= in.Height; top += job.Spacing {
		for left := 0; left+8 <= in.Width; left += job.Spacing {
			block := grid.Tabulate(compute.Size{Width: 8, Height: 8}, func(x, y int) float64 { return in.At(left+x, top+y) })
			blocks = append(blocks, measureBlock(block))
		}
	}
	usable := slices.DeleteFunc(slices.Clone(blocks), func(b blockPower) bool { return b.clipped })
	if 20*len(usable) >= len(blocks) {
		blocks = usable
	}

	sigma := float64(job.Sigma)
	if sigma < 0 {
		slices.SortFunc(blocks, func(a, b blockPower) int { return cmp.Compare(a.lower, b.lower) })
		var quiet []float64
		for _, b := range blocks[:min(max(len(blocks)/10, 8), len(blocks))] {
			quiet = append(quiet, b.high)
		}
		sigma = math.Sqrt(mean(quiet))
	}
	shares := []float64{1}
	if len(blocks) > 0 {
		shares = nil
	}
	for _, b := range blocks {
		shares = append(shares, min(1, sigma*sigma/max(b.middle, 1.0/64)))
	}
	d.Upload(job.Out, compute.AsBytes([]compute.Noise{{Lambda: float32(0.85 * sigma * mean(shares)), Sigma: float32(sigma)}}))
}

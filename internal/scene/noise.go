package scene

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/mgvision/mgvision/internal/files/picture"
)

// AddNoise adds Gaussian noise, of standard deviation sigma in 8-bit levels, to a GRAY8
// or RGB picture. The same seed gives the same noise.
func AddNoise(p *picture.Picture, sigma float64, seed int) {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	for y := range p.Height {
		row := p.Row(y)
		for i, v := range row {
			row[i] = toByte(float32(v) + float32(sigma*random.NormFloat64()))
		}
	}
}

// AddGrain adds noise like a camera's to an RGB picture: a fine grain in the
// brightness and coarser blotches of color. Its standard deviation is sigma in
// the dark middle tones, and falls towards black and white. The same seed gives
// the same noise.
func AddGrain(p *picture.Picture, sigma float64, seed int) {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	luma := smoothedNoise(random, p.Width, p.Height, 0.55, 1)
	red, blue := smoothedNoise(random, p.Width, p.Height, 1, 3), smoothedNoise(random, p.Width, p.Height, 1, 3)
	for y := range p.Height {
		row := p.Row(y)
		for x := range p.Width {
			i, rgb := y*p.Width+x, row[3*x:][:3]
			level := (0.3*float64(rgb[0]) + 0.59*float64(rgb[1]) + 0.11*float64(rgb[2]) + 10) / 95
			scale := sigma * math.Sqrt(level*math.Exp(1-level)) // shot noise, under a tone curve that flattens
			for c, color := range [3]float64{red[i], -0.51*red[i] - 0.19*blue[i], blue[i]} {
				rgb[c] = toByte(float32(float64(rgb[c]) + scale*(0.9*luma[i]+0.45*color)))
			}
		}
	}
}

// smoothedNoise returns noise of standard deviation 1. In each of some passes,
// across and down, a sample gains its next neighbor with that weight.
func smoothedNoise(random *rand.Rand, width, height int, weight float64, passes int) []float64 {
	noise := make([]float64, width*height)
	for i := range noise {
		noise[i] = random.NormFloat64()
	}
	for range passes {
		for _, step := range []int{1, width} {
			for i := range len(noise) - step {
				noise[i] += weight * noise[i+step]
			}
		}
	}
	floats.Scale(math.Sqrt(float64(len(noise)))/floats.Norm(noise, 2), noise)
	return noise
}

package compute

import (
	"cmp"
	"math"
)

// Colorimetry says how a stream's codes stand for colors. The zero value is BT.601 at limited range.
type Colorimetry struct {
	Kr, Kb    float64 // the shares of red and blue in luma
	FullRange bool    // of YUV; gray and RGB always use the whole range
	White     float64 // if set, the code of white in gray that does not fill its samples
}

func (c Colorimetry) shares() [3]float64 {
	if c.Kr == 0 {
		return [3]float64{0.299, 0.587, 0.114}
	}
	return [3]float64{c.Kr, 1 - c.Kr - c.Kb, c.Kb}
}

// LumaRange returns the codes of black and of white in a format's luma.
func (c Colorimetry) LumaRange(f *Format) (black, white float64) {
	if f.Model != YUV || c.FullRange {
		return 0, cmp.Or(c.White, float64(f.Max()))
	}
	return float64(int(16) << (f.Bits - 8)), float64(int(235) << (f.Bits - 8))
}

// FromRGB returns the matrix of a Mix from red, green and blue between 0 and 1 to a format's codes.
func (c Colorimetry) FromRGB(f *Format) (m [3][4]float32) {
	black, white := c.LumaRange(f)
	if f.Model == RGB {
		for i := range m {
			m[i][i] = float32(white)
		}
		return m
	}
	shares, swing := c.shares(), c.chromaSwing(f)
	m[0][3] = float32(black)
	for j, share := range shares {
		m[0][j] = float32(share * (white - black))
	}
	for i, primary := range [...]int{2, 0} { // Cb and Cr
		gain := swing / (2 * (1 - shares[primary]))
		for j, share := range shares {
			m[1+i][j] = float32(-share * gain)
		}
		m[1+i][primary] += float32(gain)
		m[1+i][3] = float32(int(1) << (f.Bits - 1))
	}
	return m
}

// Luma returns the frame's brightness in its own codes. For RGB that is scratch, a Float32 plane of the
// frame's size, and it issues the work that fills it.
func (f *Frame) Luma(device PixelOps, scratch Plane) Plane {
	if f.Format.Model != RGB {
		return f.Color(0)
	}
	shares := Colorimetry{}.shares()
	device.Mix(Mix{
		Out: [3]Plane{scratch}, In: f.Colors(), Matrix: [3][4]float32{{float32(shares[0]), float32(shares[1]), float32(shares[2])}},
	})
	return scratch
}

// Brightness returns the weights of a format's codes, and an offset, that give BT.601 luma from 0 to
// 1. One picture thus has the same brightness in any format, range and matrix.
func (c Colorimetry) Brightness(f *Format) (weights [3]float64, offset float64) {
	standard := Colorimetry{}.shares()
	black, white := c.LumaRange(f)
	if f.Model == RGB {
		return [3]float64{standard[0] / white, standard[1] / white, standard[2] / white}, 0
	}
	weights[0], offset = 1/(white-black), -black/(white-black)
	if shares := c.shares(); f.Model == YUV && math.Abs(shares[0]-standard[0]) > 1e-3 {
		for i, primary := range [...]int{2, 0} { // Cb and Cr
			// A color difference raises its primary and lowers green, at constant luma.
			weights[1+i] = 2 * (1 - shares[primary]) * (standard[primary] - standard[1]*shares[primary]/shares[1]) / c.chromaSwing(f)
			offset -= weights[1+i] * float64(int(1)<<(f.Bits-1))
		}
	}
	return weights, offset
}

func (c Colorimetry) chromaSwing(f *Format) float64 {
	if c.FullRange {
		return float64(f.Max())
	}
	return float64(int(224) << (f.Bits - 8))
}

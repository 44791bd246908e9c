package denoise

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
)

// RGB is denoised as brightness and two colour differences, which gathers the detail in one
// component and leaves the others smooth. The rotation is orthonormal, so noise keeps its deviation.
var toOpponent, fromOpponent = func() (to, from [3][4]float32) {
	for i, axis := range [3][3]float64{{1, 1, 1}, {1, 0, -1}, {1, -2, 1}} {
		length := math.Sqrt(axis[0]*axis[0] + axis[1]*axis[1] + axis[2]*axis[2])
		for j, value := range axis {
			to[i][j], from[j][i] = float32(value/length), float32(value/length)
		}
	}
	return to, from
}()

// legalRange is the codes that the denoiser may move a sample to.
type legalRange struct{ low, high float32 }

// legalCodes leaves out the codes at both ends of YUV's scale, which SDI reserves for synchronisation.
func legalCodes(format *compute.Format) legalRange {
	if format.Model != compute.YUV {
		return legalRange{-math.MaxFloat32, math.MaxFloat32}
	}
	reserved := 1 << (format.Bits - 8)
	return legalRange{float32(reserved), float32(format.Max() - reserved)}
}

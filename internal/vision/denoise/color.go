package denoise

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/mgvision/mgvision/internal/compute"
)

// RGB is denoised as BT.601 YCbCr, which gathers the detail in one component, and is where cameras and codecs
// leave their noise. Each axis has a length of 1, so white noise keeps its standard deviation.
var toYCbCr, fromYCbCr = func() (to, from [3][4]float32) {
	axes := mat.NewDense(3, 3, []float64{0.299, 0.587, 0.114, -0.299, -0.587, 0.886, 0.701, -0.587, -0.114})
	for i := range to {
		floats.Scale(1/floats.Norm(axes.RawRowView(i), 2), axes.RawRowView(i))
	}
	var inverse mat.Dense
	_ = inverse.Inverse(axes) // these axes are independent
	for i := range to {
		for j := range to {
			to[i][j], from[i][j] = float32(axes.At(i, j)), float32(inverse.At(i, j))
		}
	}
	return to, from
}()

// lumaScale returns the largest value of a format's first component.
func lumaScale(format *compute.Format) float64 {
	if format.Model == compute.RGB {
		return float64(toYCbCr[0][0]+toYCbCr[0][1]+toYCbCr[0][2]) * float64(format.Max())
	}
	return float64(format.Max())
}

// legalRange is the codes that the denoiser may move a sample to.
type legalRange struct {
	low, high float32
	bytes     bool // they fit in 8 bits
}

// legalCodes leaves out the codes at both ends of YUV's scale, which SDI reserves for synchronization.
func legalCodes(format *compute.Format) legalRange {
	bytes := format.Bits == 8 && format.Model != compute.RGB
	if format.Model != compute.YUV {
		return legalRange{-math.MaxFloat32, math.MaxFloat32, bytes}
	}
	reserved := 1 << (format.Bits - 8)
	return legalRange{float32(reserved), float32(format.Max() - reserved), bytes}
}

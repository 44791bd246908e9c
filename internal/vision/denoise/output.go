package denoise

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
)

// removedGain enlarges what was removed, so that a few codes of noise can be seen.
const removedGain = 4

// show issues the work that turns the denoised frame in out into another view of it.
func (d *Denoiser) show(out, in *compute.Frame, output Output) {
	for i, component := range d.format.Colors {
		from, to := in.Color(i), out.Color(i)
		switch output {
		case Split:
			left := compute.Size{Width: compute.CeilDiv(in.Width/2, 1<<component.SubX), Height: to.Height}
			if left.Width > 0 {
				d.device.Mix(compute.Convert(to.Cut(left), from.Cut(left)))
			}
		case Removed:
			full := float32(d.format.Max())
			job := compute.Mix{Out: [3]compute.Plane{to}, In: [3]compute.Plane{to, from}}
			job.Matrix[0] = [4]float32{-removedGain, removedGain, 0, (full + 1) / 2}
			if d.device.Mix(job); d.format.Model == compute.YUV { // out of the reserved codes
				job.In[1], job.Matrix[0] = compute.Plane{}, [4]float32{(d.legal.high - d.legal.low) / full, 0, 0, d.legal.low}
				d.device.Mix(job)
			}
		case Video:
		}
	}
}

// Estimate describes the noise of the last frame, by standard deviations in 1/255 of full scale.
type Estimate struct {
	Luma, Chroma      float64 // at the picture's typical brightness
	Low, Middle, High float64 // of white noise with the luma's power in each band
	Dark, Bright      float64 // of the luma, at an eighth and at three quarters of its scale
}

// Estimate returns the noise that the last frame was denoised for.
func (d *Denoiser) Estimate() Estimate {
	channels := &d.fields[d.fieldCount-1][0].channels
	sigma := func(variance float64) float64 { return math.Sqrt(variance) * 255 / float64(d.format.Max()) }
	luma := &channels[0].noise
	return Estimate{
		Luma:   sigma(luma.variance()),
		Chroma: (sigma(channels[1].noise.variance()) + sigma(channels[2].noise.variance())) / 2,
		Low:    sigma(luma.bands[lowBand]), Middle: sigma(luma.bands[middleBand]), High: sigma(luma.bands[highBand]),
		Dark: sigma(luma.variance() * luma.levels.at(0.125)), Bright: sigma(luma.variance() * luma.levels.at(0.75)),
	}
}

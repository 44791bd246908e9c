package denoise

import "math"

// The estimates' constants were fitted to photographs, micrographs and night video with known references, and to
// clean pictures; see docs/denoising.md. Amplitudes are in 1/255 of full scale.

// estimator makes the estimates of one field's planes from their blocks.
type estimator struct {
	ranker
	fullScale float64 // of the luma
	unit      float64 // of the amplitudes here, in codes
}

// estimate updates the noise of a field's channels from their blocks. With restart, earlier estimates count
// for nothing.
func (d *Denoiser) estimate(f *field, s Settings, restart bool) {
	e := &d.estimator
	if full := d.usedScale(f.luma().blockStats.blocks); !f.hasTwins || full > f.fullScale {
		f.fullScale, restart = full, true
	}
	e.fullScale, e.unit = f.fullScale, f.fullScale/255
	var evidence pictureEvidence
	for c := range f.active {
		luma, hasTwins := c.component == 0, c.history.frames > 0
		blocks := blockSet(c.blockStats.blocks).withoutBlank()
		c.globalChange = ramp(unexplained(blocks, &c.noise.noise, f.fullScale), 0.2, 0.32)
		fresh, known := newNoise(bands{}, uniform), true
		switch {
		case len(blocks) < max(minBlocks, len(c.blockStats.blocks)/20): // too small or too blank
		case s.Model == Speckle:
			fresh = e.speckleNoise(blocks, luma)
		case s.Model == Poisson && luma:
			fresh = e.shotNoise(blocks)
		case s.Sigma >= 0:
		case hasTwins:
			fresh, known = e.fromChange(blocks, luma, luma && s.Model == Auto)
		case s.Model != Auto:
			fresh = e.gaussianNoise(blocks)
		case luma:
			fresh, evidence = e.fromPicture(blocks, blockSet(f.halfStats.blocks).withoutBlank())
		default:
			fresh = e.chromaFromPicture(blocks, evidence, d.format.Colors[c.component].SubX)
		}
		if s.Sigma >= 0 {
			fresh = fresh.withVariance(square(s.Sigma * float64(d.format.Max()) / 255))
		}
		if !hasTwins || restart {
			c.noise.restart(fresh)
		} else if known {
			c.noise.update(fresh)
		}
	}
}

// withVariance returns noise of the same kind with another variance; white noise, if there was none.
func (n noise) withVariance(variance float64) noise {
	if n.variance() < tiny {
		return newNoise(white(variance), n.levels)
	}
	return newNoise(n.times(variance/n.variance()), n.levels)
}

// usedScale returns the luma's full scale. Instruments put 10 to 14 bits in 16-bit samples, so there it is
// that of the fewest bits which hold the picture.
func (d *Denoiser) usedScale(blocks blockSet) float64 {
	if d.format.Bits < 16 {
		return d.fullScale
	}
	brightest := 0.0
	for i := range blocks {
		brightest = max(brightest, float64(blocks[i].Mean)/d.fullScale)
	}
	return d.fullScale * math.Exp2(min(math.Ceil(math.Log2(max(brightest, 1.0/256))), 0))
}

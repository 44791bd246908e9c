package denoise

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

var photoSize = ct.Size(320, 240)

// grainy adds grain whose standard deviation is a function of the brightness.
func grainy(clean grid.Grid, seed int, sigma func(level float64) float64) grid.Grid {
	return grain(clean.Size, seed).Map(func(x, y int, noise float64) float64 { return clean.At(x, y) + sigma(clean.At(x, y))*noise })
}

func even(sigma float64) func(float64) float64 { return func(float64) float64 { return sigma } }

// softShapes has edges and shading from dark to bright, and much that is plain, as a photograph has.
func softShapes(size compute.Size) grid.Grid {
	shapes := ct.Shapes(size)
	return grid.Tabulate(size, func(x, y int) float64 { return 1.3*shapes.Bilinear(float64(x)/3, float64(y)/3) - 40 })
}

// gravel is even texture whose spectrum goes on rising towards coarse scales.
func gravel(size compute.Size, contrast, shift float64) grid.Grid {
	return grid.Tabulate(size, func(x, y int) float64 {
		return 128 + contrast*(ct.Landscape(3, 2.5*(float64(x)+shift), 2.5*float64(y))-128)
	})
}

func title(x, y int) float64 {
	if y%24 < 12 && (x*x+y*3)%7 < 3 {
		return 235
	}
	return 16
}

func TestGrainIsRemovedFromOnePicture(t *testing.T) {
	clean := softShapes(photoSize)
	rough := grainy(clean, 1, even(7))
	for preset, want := range []float64{Fast: 4, Balanced: 4.5, Best: 4.8} {
		r, settings := ct.New(t), spatial()
		settings.Preset = Preset(preset)
		in := r.Gray("GRAY8", rough)
		s := newStream(r, in)
		gain := ct.PSNR(r.Read(s.push(in, settings).Color(0)), clean) - ct.PSNR(rough, clean)
		if e := s.Estimate(); gain < want || math.Abs(e.Luma/7-1) > 0.25 || e.Low < 2*e.High {
			t.Errorf("preset %d gains %.1f dB, with %+.1f", preset, gain, e)
		}
	}
}

func TestColorBlotchesAreRemoved(t *testing.T) {
	for _, format := range []string{"I420", "Y444"} {
		r := ct.New(t)
		in := r.Frame(format, photoSize, func(component int, size compute.Size) grid.Grid {
			if component == 0 {
				return grainy(softShapes(size), 0, even(7))
			}
			blotches, scale := grain(photoSize, component), float64(photoSize.Width)/float64(size.Width)/3
			return grid.Tabulate(size, func(x, y int) float64 { return 128 + 3*blotches.Bilinear(scale*float64(x), scale*float64(y)) })
		})
		out, neutral := newStream(r, in).push(in, spatial()), ct.Flat(in.Color(1).Size(), 128)
		if left := ct.RMS(r.Read(out.Color(1)), neutral) / ct.RMS(r.Read(in.Color(1)), neutral); left > 0.5 {
			t.Errorf("%s keeps %.2f of them", format, left)
		}
	}
}

func TestEvenTextureIsNotTakenForGrain(t *testing.T) {
	for contrast, want := range map[float64]float64{1: 44, 0.3: 40} {
		clean := gravel(photoSize, contrast, 0)
		if psnr := ct.PSNR(denoiseGray(ct.New(t), "GRAY8", clean, spatial()), clean); psnr < want {
			t.Errorf("a picture at a contrast of %g comes out at %.1f dB", contrast, psnr)
		}
		pan := film(5, func(n int) grid.Grid { return gravel(photoSize, contrast, 1.5*float64(n)) })
		if out, _ := play(t, Defaults(), pan); ct.PSNR(out[4], pan[4]) < 50 {
			t.Errorf("a pan at a contrast of %g comes out at %.1f dB", contrast, ct.PSNR(out[4], pan[4]))
		}
	}
}

func TestTitlesStayAsTheyAre(t *testing.T) {
	for name, at := range map[string]func(x, y, n int) float64{
		"rolling":   func(x, y, n int) float64 { return 0.6*title(x, y+3*n) + 0.4*title(x, y+3*n+1) },
		"fading in": func(x, y, n int) float64 { return 16 + float64(n)/8*(title(x, y)-16) },
		"typed":     func(x, y, n int) float64 { return title(x+97*n*(y/48%2), y) },
	} {
		titles := film(8, func(n int) grid.Grid {
			return grid.Tabulate(photoSize, func(x, y int) float64 { return math.Round(at(x, y, n)) })
		})
		out, _ := play(t, Defaults(), titles)
		for n := range out {
			if rms := ct.RMS(out[n], titles[n]); rms != 0 {
				t.Errorf("%s: frame %d changed by %.2f", name, n, rms)
			}
		}
	}
}

func TestAPatternThatMisleadsTheFlowIsNotNoise(t *testing.T) {
	for name, phase := range map[string]func(x, y float64) float64{
		"rings": func(x, y float64) float64 { return (square(x-160) + square(y-120)) / 160 },
		"fence": func(x, y float64) float64 { return 1.6*x + 0.3*y },
	} {
		pan := film(6, func(n int) grid.Grid {
			return grid.Tabulate(photoSize, func(x, y int) float64 { return 128 + 80*math.Sin(phase(float64(x+3*n), float64(y))) })
		})
		if out, sigmas := play(t, Defaults(), pan); ct.PSNR(out[5], pan[5]) < 50 {
			t.Errorf("%s: %.1f dB, with estimates of %.1f", name, ct.PSNR(out[5], pan[5]), sigmas)
		}
	}
}

func TestBarsStaySharpBesideSnow(t *testing.T) {
	bars := grid.Tabulate(photoSize, func(x, _ int) float64 { return float64(230 - x/45*30) })
	out, _ := play(t, Defaults(), film(4, func(n int) grid.Grid {
		return ct.Noisy(ct.Flat(photoSize, 128), 40, n).Map(func(x, y int, snow float64) float64 {
			if x > 220 && y > 160 {
				return snow
			}
			return bars.At(x, y)
		})
	}))
	if rms := ct.RMS(crop(out[3], 0, 0, 320, 128), crop(bars, 0, 0, 320, 128)); rms > 0.3 {
		t.Errorf("they changed by %.2f", rms)
	}
}

func TestVideoShowsHowNoiseFollowsTheBrightness(t *testing.T) {
	clean := grid.Tabulate(photoSize, func(x, _ int) float64 { return 25 + 0.6*float64(x) })
	for name, sigma := range map[string]func(float64) float64{
		"rising":  func(level float64) float64 { return 2 + level/30 },
		"falling": func(level float64) float64 { return 10 - level/30 },
	} {
		r := ct.New(t)
		s := newStream(r, r.Gray("GRAY8", clean))
		for n := range 12 {
			s.push(r.Gray("GRAY8", grainy(clean, n, sigma)), Defaults())
		}
		if e := s.Estimate(); math.Abs(e.Dark/sigma(32)-1) > 0.2 || math.Abs(e.Bright/sigma(191)-1) > 0.2 {
			t.Errorf("%s from %.1f to %.1f: %+.1f", name, sigma(32), sigma(191), e)
		}
	}
}

func TestAGraphicMovesNeitherTheEstimateNorItself(t *testing.T) {
	clean := softShapes(photoSize)
	shown := func(n int) bool { return n >= 15 && n < 35 }
	pictures := film(50, func(n int) grid.Grid {
		return grainy(clean, n, even(5)).Map(func(x, y int, value float64) float64 {
			if y < 24 {
				return 16
			} else if y >= 168 && shown(n) {
				return title(x, y)
			}
			return value
		})
	})
	out, sigmas := play(t, Defaults(), pictures)
	for n := 10; n < len(out); n++ {
		above := func(g grid.Grid) grid.Grid { return crop(g, 0, 32, 320, 128) }
		if left := ct.RMS(above(out[n]), above(clean)); left > 1.8 || math.Abs(sigmas[n]/sigmas[10]-1) > 0.05 {
			t.Errorf("frame %d keeps noise of %.2f, with an estimate of %.2f after %.2f", n, left, sigmas[n], sigmas[10])
		}
		graphic := func(g grid.Grid) grid.Grid { return crop(g, 0, 176, 320, 64) }
		if rms := ct.RMS(graphic(out[n]), graphic(pictures[n])); shown(n) && shown(n-2) && rms > 0.5 {
			t.Errorf("frame %d changes the graphic by %.2f", n, rms)
		}
	}
}

func TestTheEstimateFollowsTheGainButNotOneFrame(t *testing.T) {
	clean := softShapes(photoSize)
	sigma := slices.Concat(slices.Repeat([]float64{3}, 12), []float64{9}, slices.Repeat([]float64{3}, 7),
		slices.Repeat([]float64{8}, 20), slices.Repeat([]float64{2}, 25))
	_, got := play(t, Defaults(), film(len(sigma), func(n int) grid.Grid { return grainy(clean, n, even(sigma[n])) }))
	for n, want := range map[int]float64{11: 3, 19: 3, 29: 8, 39: 8, 64: 2} {
		if math.Abs(got[n]/want-1) > 0.2 {
			t.Errorf("frame %d has an estimate of %.1f for %g", n, got[n], want)
		}
	}
	if peak := slices.Max(got[10:20]); peak > 3.6 {
		t.Errorf("one noisy frame raised the estimate to %.1f", peak)
	}
}

func TestNoiseThatACodecFrozeStaysRemoved(t *testing.T) {
	clean := softShapes(photoSize)
	pictures := film(70, func(n int) grid.Grid { return grainy(clean, n, even(5)) })
	for n := 1; n < len(pictures); n++ { // each macroblock is sent in one frame of ten
		pictures[n] = pictures[n].Map(func(x, y int, value float64) float64 {
			if (x/16*7+y/16*3+n)%10 != 0 {
				return pictures[n-1].At(x, y)
			}
			return value
		})
	}
	out, _ := play(t, Defaults(), pictures)
	for n := 5; n < len(out); n += 8 {
		if gain := ct.PSNR(out[n], clean) - ct.PSNR(pictures[n], clean); gain < 2.5 {
			t.Errorf("frame %d gains %.1f dB", n, gain)
		}
	}
}

func TestMeanLevelsHold(t *testing.T) {
	clean := softShapes(photoSize)
	for _, model := range []Model{Gaussian, Poisson, Speckle, Auto} {
		s := Defaults()
		s.Model = model
		rough := film(8, func(n int) grid.Grid {
			return ct.Noisy(ct.Flat(photoSize, 0), 1, n).Map(func(x, y int, noise float64) float64 {
				return max(math.Round(clean.At(x, y)+math.Sqrt(clean.At(x, y))*noise), 0)
			})
		})
		out, _ := play(t, s, rough)
		for _, n := range []int{0, 7} {
			if shift := ct.Mean(out[n]) - ct.Mean(rough[n]); math.Abs(shift) > 0.08 {
				t.Errorf("model %d moves the mean of frame %d by %.2f", model, n, shift)
			}
		}
	}
}

func TestAGivenSigmaIsWhiteNoise(t *testing.T) {
	rough := grainy(softShapes(photoSize), 1, even(7))
	auto, gaussian := withSigma(6), withSigma(6)
	gaussian.Model = Gaussian
	if rms := ct.RMS(denoiseGray(ct.New(t), "GRAY8", rough, auto), denoiseGray(ct.New(t), "GRAY8", rough, gaussian)); rms != 0 {
		t.Errorf("auto and gaussian differ by %g", rms)
	}
}

func TestPublicRealNoiseIsRemoved(t *testing.T) {
	for name, bar := range map[string]float64{"cc": 38.9, "confocal": 38.7, "night": 27.6} { // cc in gray
		paths, mean := ct.Data(t, "realnoise/"+name+"/*.noisy.png"), 0.0
		for _, path := range paths {
			clean := ct.LoadGray(t, strings.Replace(path, ".noisy.", ".clean.", 1))
			mean += ct.PSNR(denoiseGray(ct.New(t), "GRAY8", ct.LoadGray(t, path), Defaults()), clean) / float64(len(paths))
		}
		if t.Logf("%s: %.2f dB", name, mean); mean < bar {
			t.Errorf("want at least %g dB", bar)
		}
	}
}

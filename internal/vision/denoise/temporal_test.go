package denoise

import (
	"math"
	"slices"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

var clipSize = ct.Size(192, 144)

// play denoises gray pictures, and returns each result and each estimate of sigma.
func play(t *testing.T, s Settings, pictures []grid.Grid) (out []grid.Grid, sigmas []float64) {
	r := ct.New(t)
	stream := newStream(r, r.Gray("GRAY8", pictures[0]))
	for _, picture := range pictures {
		out = append(out, r.Read(stream.push(r.Gray("GRAY8", picture), s).Color(0)))
		sigmas = append(sigmas, stream.Estimate().Luma)
	}
	return out, sigmas
}

func film(count int, picture func(n int) grid.Grid) (pictures []grid.Grid) {
	for n := range count {
		pictures = append(pictures, picture(n))
	}
	return pictures
}

func noisy(clean []grid.Grid, sigma float64) []grid.Grid {
	return film(len(clean), func(n int) grid.Grid { return ct.Noisy(clean[n], sigma, n) })
}

func crop(g grid.Grid, left, top, width, height int) grid.Grid {
	return grid.Tabulate(ct.Size(width, height), func(x, y int) float64 { return g.At(left+x, top+y) })
}

func TestAFixedCameraKeepsImproving(t *testing.T) {
	clean := ct.Panned(1, clipSize, 0, 0)
	out, sigmas := play(t, Defaults(), noisy(slices.Repeat([]grid.Grid{clean}, 40), 12))
	psnr := func(n int) float64 { return ct.PSNR(out[n], clean) }
	if psnr(5) < psnr(0)+3 || psnr(15) < psnr(5)+1.5 || psnr(35) < psnr(15)+0.5 {
		t.Errorf("frames 0, 5, 15 and 35 have %.1f, %.1f, %.1f and %.1f dB", psnr(0), psnr(5), psnr(15), psnr(35))
	}
	for n := 10; n < len(sigmas); n++ {
		if math.Abs(sigmas[n]-sigmas[n-1]) > 0.12 || math.Abs(sigmas[n]-12) > 0.6 {
			t.Fatalf("the estimate pumps: %.2f", sigmas)
		}
	}
}

func TestEveryComponentAndFieldGainsInAPan(t *testing.T) {
	for _, format := range []string{"I420", "v210", "BGRx"} {
		for _, interlaced := range []bool{false, true} {
			r, full := ct.New(t), float64(compute.FormatNamed(format).Max())/255
			frame := func(n int, sigma float64) *compute.Frame {
				f := r.Frame(format, clipSize, func(i int, size compute.Size) grid.Grid {
					return ct.Scaled(ct.Noisy(grid.Tabulate(size, func(x, y int) float64 {
						at := float64(x*clipSize.Width/size.Width) - 2.6*float64(n)
						if interlaced {
							at -= 1.3 * float64(y%2)
						}
						return ct.Landscape(i, at, float64(y*clipSize.Height/size.Height))
					}), sigma, 3*n+i), full)
				})
				f.Interlaced = interlaced
				return f
			}
			temporal, alone, clean := newStream(r, frame(0, 0)), newStream(r, frame(0, 0)), frame(7, 0)
			for n := range 8 {
				temporal.push(frame(n, 12), Defaults())
			}
			alone.push(frame(7, 12), spatial())
			for i := range 3 {
				want := r.Read(clean.Color(i))
				if gain := ct.PSNR(r.Read(temporal.out.Color(i)), want) - ct.PSNR(r.Read(alone.out.Color(i)), want); gain < 1.2 {
					t.Errorf("%s, interlaced %v: component %d gains %.2f dB", format, interlaced, i, gain)
				}
			}
		}
	}
}

func TestAMovingObjectLeavesNoTrail(t *testing.T) {
	for _, speed := range []int{1, 4, 11} {
		for name, ground := range map[string]grid.Grid{"textured": ct.Panned(1, ct.Size(320, 144), 0, 0), "plain": ct.Flat(ct.Size(320, 144), 110)} {
			clean := film(20, func(n int) grid.Grid { return ct.Pasted(ground, 2, 30+speed*n, 48, 48) })
			temporal, _ := play(t, Defaults(), noisy(clean, 12))
			alone, _ := play(t, spatial(), noisy(clean, 12))
			for part, span := range map[string][2]int{"in": {0, 48}, "behind": {-2*speed - 4, 2*speed + 4}} {
				gain := 0.0
				for n := 10; n < 20; n++ {
					at := func(g grid.Grid) grid.Grid { return crop(g, 30+speed*n+span[0], 48, span[1], 48) }
					gain += (ct.PSNR(at(temporal[n]), at(clean[n])) - ct.PSNR(at(alone[n]), at(clean[n]))) / 10
				}
				if t.Logf("%s an object at %d pixels a frame on a %s ground: %+.2f dB", part, speed, name, gain); gain < -0.05 {
					t.Error("that is worse than with no history")
				}
			}
		}
	}
}

func TestNothingLingersAfterAnEvent(t *testing.T) {
	scene := ct.Scaled(ct.Panned(1, clipSize, 0, 0), 0.8)
	for name, event := range map[string]func(n int) grid.Grid{
		"a flash": func(n int) grid.Grid { return ct.Scaled(scene, 1+0.35*float64(max(9-n, 0))) },
		"a fade":  func(n int) grid.Grid { return ct.Scaled(scene, 1-0.012*float64(n-7)) },
		"a dissolve": func(n int) grid.Grid {
			return scene.Map(func(x, y int, value float64) float64 {
				return value + float64(n-7)/9*(ct.Landscape(2, float64(x), float64(y))-value)
			})
		},
		"a smeared frame": func(n int) grid.Grid {
			return scene.Map(func(x, y int, _ float64) float64 { return scene.At(x, min(y, 70+999*(n-8))) })
		},
	} {
		clean := append(slices.Repeat([]grid.Grid{scene}, 8), film(8, func(n int) grid.Grid { return event(8 + n) })...)
		temporal, _ := play(t, Defaults(), noisy(clean, 10))
		alone, _ := play(t, spatial(), noisy(clean, 10))
		for n := 8; n < len(clean); n++ {
			gain, bias := ct.PSNR(temporal[n], clean[n])-ct.PSNR(alone[n], clean[n]), ct.Mean(temporal[n])-ct.Mean(alone[n])
			if gain < -0.15 || math.Abs(bias) > 1.5 {
				t.Errorf("%s: frame %d gains %.2f dB, and is %.1f too bright", name, n, gain, bias)
			}
		}
	}
}

func TestACutIsAFreshStartAndARepeatCountsOnce(t *testing.T) {
	pictures := noisy(film(8, func(n int) grid.Grid { return ct.Panned(n/4, clipSize, float64(n), 0) }), 10)
	whole, sigmas := play(t, Defaults(), pictures)
	fresh, _ := play(t, Defaults(), pictures[4:])
	held, heldSigmas := play(t, Defaults(), film(16, func(n int) grid.Grid { return pictures[min(n, 2)] }))
	for n := range fresh {
		if !slices.Equal(whole[4+n].Values, fresh[n].Values) {
			t.Errorf("frame %d after the cut differs from a fresh denoiser's", n)
		}
	}
	if !slices.Equal(held[15].Values, whole[2].Values) || heldSigmas[15] != sigmas[2] {
		t.Errorf("the repeats moved the picture by %g, and sigma from %g to %g", ct.RMS(held[15], whole[2]), sigmas[2], heldSigmas[15])
	}
}

func TestNewSettingsApplyToAHeldFrame(t *testing.T) {
	r := ct.New(t)
	in := r.Gray("GRAY8", ct.Noisy(ct.Shapes(clipSize), 10, 1))
	s, settings := newStream(r, in), Defaults()
	for _, c := range [][2]float64{{-1, 10}, {25, 25}, {25, 25}, {-1, 10}} {
		settings.Sigma = c[0]
		if s.push(in, settings); math.Abs(s.Estimate().Luma-c[1]) > 1 {
			t.Errorf("sigma=%g gives an estimate of %.1f", c[0], s.Estimate().Luma)
		}
	}
}

// grain returns noise of standard deviation 1 that was made at half the size and scaled up.
func grain(size compute.Size, seed int) grid.Grid {
	small := ct.Noisy(ct.Flat(size.Half(), 0), 1.6, seed)
	return grid.Tabulate(size, func(x, y int) float64 { return small.Bilinear(float64(x)/2-0.25, float64(y)/2-0.25) })
}

func TestNoiseThatWasScaledIsSeen(t *testing.T) {
	clean := ct.Shapes(clipSize)
	rough := film(10, func(n int) grid.Grid {
		return grain(clipSize, n).Map(func(x, y int, noise float64) float64 { return clean.At(x, y) + 8*noise })
	})
	out, sigmas := play(t, Defaults(), rough)
	if gain := ct.PSNR(out[9], clean) - ct.PSNR(rough[9], clean); gain < 6 || math.Abs(sigmas[9]-8) > 2 {
		t.Errorf("gains %.1f dB, with a sigma of %.1f for 8", gain, sigmas[9])
	}
}

func TestCleanDetailedVideoIsLeftAlone(t *testing.T) {
	clean := film(6, func(n int) grid.Grid { return ct.Panned(1, clipSize, 1.4*float64(n), 0.6*float64(n)) })
	if out, _ := play(t, Defaults(), clean); ct.PSNR(out[5], clean[5]) < 50 {
		t.Errorf("%.1f dB", ct.PSNR(out[5], clean[5]))
	}
}

func TestEachModelSuitsItsNoise(t *testing.T) {
	size := ct.Size(256, 192)
	clean := ct.Shapes(size).Map(func(x, _ int, value float64) float64 { return value * (0.15 + 0.75*float64(x)/256) })
	for model, noise := range map[Model]func(seed int) grid.Grid{
		Poisson: func(seed int) grid.Grid { return ct.Noisy(ct.Flat(size, 0), 1.5, seed) },
		Speckle: func(seed int) grid.Grid { return ct.Scaled(grain(size, seed), 1.5) },
	} {
		for format, gain := range map[string]float64{"GRAY8": 1, "GRAY16_LE": 16} {
			psnr := func(s Settings, frames int) (psnr, sigma float64) {
				r := ct.New(t)
				stream := newStream(r, r.Gray(format, clean))
				for n := range frames {
					stream.push(r.Gray(format, noise(n).Map(func(x, y int, noise float64) float64 {
						return gain * (clean.At(x, y) + math.Sqrt(clean.At(x, y))*noise)
					})), s)
				}
				sigma = stream.Estimate().Luma
				return ct.PSNR(ct.Scaled(r.Read(stream.out.Color(0)), 1/gain), clean), sigma * float64(stream.format.Max()) / 255 / gain
			}
			s := Defaults()
			s.Model = Gaussian
			gaussian, _ := psnr(s, 1)
			s.Model = model
			still, sigma := psnr(s, 1)
			sequence, _ := psnr(s, 6)
			if want := 1.5 * math.Sqrt(ct.Mean(clean)); still < gaussian+1 || sequence < still+1.5 || math.Abs(sigma/want-1) > 0.2 {
				t.Errorf("model %d in %s: %.1f dB as Gaussian, %.1f alone, %.1f in a sequence; sigma %.1f for %.1f",
					model, format, gaussian, still, sequence, sigma, want)
			}
		}
	}
}

func TestModelsLeaveBlankAndTinyPicturesAlone(t *testing.T) {
	for _, model := range []Model{Poisson, Speckle} {
		for _, picture := range []grid.Grid{ct.Flat(clipSize, 0), ct.Flat(clipSize, 200), ct.Flat(ct.Size(1, 1), 9)} {
			s := Defaults()
			s.Model = model
			if out, _ := play(t, s, []grid.Grid{picture, picture}); ct.RMS(out[1], picture) != 0 {
				t.Errorf("model %d changed a flat picture by %g", model, ct.RMS(out[1], picture))
			}
		}
	}
}

// The figures are the best of any tuned peer in docs/performance.md, over whole clips.
func TestClipsBeatEveryTunedPeer(t *testing.T) {
	const lead = 0.5 // dB
	for name, peers := range map[string]map[float64]float64{"foreman": {10: 34.72, 25: 30.05}, "walk": {10: 33.34, 25: 27.67}} {
		paths := ct.Data(t, "clips/"+name+"/*.png")
		clean := film(len(paths), func(n int) grid.Grid { return ct.LoadGray(t, paths[n]) })
		for sigma, peer := range peers {
			out, _ := play(t, Defaults(), noisy(clean, sigma))
			mean := 0.0
			for n := range out {
				mean += ct.PSNR(out[n], clean[n]) / float64(len(out))
			}
			if t.Logf("%s at sigma %g: %.2f dB", name, sigma, mean); mean < peer+lead {
				t.Errorf("want %g dB over the best peer's %g", lead, peer)
			}
		}
	}
}

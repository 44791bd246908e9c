package denoise

import (
	"math"
	"slices"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

// stream is a denoiser with an output frame.
type stream struct {
	*ct.Rig
	*Denoiser
	out *compute.Frame
}

func newStream(r *ct.Rig, like *compute.Frame) *stream {
	d, err := New(r.Device, like.Format, like.Size)
	r.Must(err)
	r.Cleanup(d.Close)
	return &stream{r, d, r.Frame(like.Format.Name, like.Size, nil)}
}

func (s *stream) push(in *compute.Frame, settings Settings) *compute.Frame {
	s.Must(s.Process(s.out, in, settings))
	s.Must(s.Device.Wait())
	return s.out
}

func spatial() Settings {
	s := Defaults()
	s.Temporal = false
	return s
}

func withSigma(sigma float64) Settings {
	s := spatial()
	s.Sigma = sigma
	return s
}

func denoiseGray(r *ct.Rig, format string, g grid.Grid, s Settings) grid.Grid {
	in := r.Gray(format, g)
	return r.Read(newStream(r, in).push(in, s).Color(0))
}

func noisyFrame(r *ct.Rig, format *compute.Format, size compute.Size, sigma float64) *compute.Frame {
	return r.Frame(format.Name, size, func(component int, size compute.Size) grid.Grid {
		return ct.Scaled(ct.Noisy(ct.Shapes(size), sigma, component), float64(format.Max())/255)
	})
}

func TestEveryFormatIsDenoisedAtItsOwnDepth(t *testing.T) {
	for _, format := range compute.Formats {
		r := ct.New(t)
		in := noisyFrame(r, format, ct.Size(197, 151), 10)
		s := newStream(r, in)
		out := s.push(in, spatial())
		for i := range format.Colors {
			got := ct.Scaled(r.Read(out.Color(i)), 255/float64(format.Max()))
			if rms := ct.RMS(got, ct.Shapes(got.Size)); rms > 5.6 {
				t.Errorf("%s: component %d is left with noise of %.1f from 10", format.Name, i, rms)
			}
		}
		if sigma := s.Estimate().Luma; math.Abs(sigma-10) > 1.2 {
			t.Errorf("%s: estimated a sigma of %.1f for 10", format.Name, sigma)
		}
	}
}

func TestAwkwardSizes(t *testing.T) {
	for _, size := range []compute.Size{ct.Size(1, 1), ct.Size(2, 1), ct.Size(10, 10), ct.Size(65, 63), ct.Size(1920, 8), ct.Size(3, 500)} {
		for _, format := range []string{"I420", "v210", "RGB"} {
			for _, settings := range []Settings{
				withSigma(10), {Strength: 50, ChromaStrength: 1, Sigma: 10, Smoother: compute.Jacobi},
				{Strength: 50, ChromaStrength: 1, Sigma: 10, Smoother: compute.Asynchronous},
			} {
				r := ct.New(t)
				in := r.Frame(format, size, func(_ int, size compute.Size) grid.Grid { return ct.Flat(size, 77) })
				in.Interlaced = settings.Strength == 1
				out := newStream(r, in).push(in, settings)
				for i := range in.Format.Colors {
					if !slices.Equal(r.Read(out.Color(i)).Values, r.Read(in.Color(i)).Values) {
						t.Errorf("%s %v: a flat component %d changed", format, size, i)
					}
				}
			}
		}
	}
}

func TestOnlyWhatIsDenoisedChanges(t *testing.T) {
	size := ct.Size(67, 40)
	for _, format := range compute.Formats {
		r := ct.New(t)
		in := r.Frame(format.Name, size, nil)
		for plane := range format.Planes() {
			r.Must(grid.Write(r.Device, in.Bytes(plane), ct.Noisy(ct.Flat(in.Bytes(plane).Size(), 128), 50, plane)))
		}
		same := func(what string, out *compute.Frame) {
			for plane := range format.Planes() {
				if !slices.Equal(r.Read(out.Bytes(plane)).Values, r.Read(in.Bytes(plane)).Values) {
					t.Errorf("%s: %s changed plane %d", format.Name, what, plane)
				}
			}
		}
		same("strength 0", newStream(r, in).push(in, Settings{ChromaStrength: 1, Sigma: 20}))

		// With the denoised components put back, alpha and the rest must equal the input.
		denoised := len(format.Colors)
		if format.Model == compute.YUV {
			denoised = 1
		}
		for i := range denoised {
			r.Must(grid.Write(r.Device, in.Color(i), r.Read(in.Color(i)))) // clears unused bits
		}
		out := newStream(r, in).push(in, Settings{Strength: 1, Sigma: 20})
		for i := range denoised {
			r.Must(grid.Write(r.Device, out.Color(i), r.Read(in.Color(i))))
		}
		same("chroma strength 0", out)
	}
}

func TestFieldsKeepTheirValues(t *testing.T) {
	for _, values := range [][2]float64{{200, 800}, {800, 200}} {
		for _, format := range []string{"I420_10LE", "v210"} {
			r := ct.New(t)
			in := r.Frame(format, ct.Size(96, 50), func(_ int, size compute.Size) grid.Grid {
				return grid.Tabulate(size, func(_, y int) float64 { return values[y%2] })
			})
			in.Interlaced = true
			out := newStream(r, in).push(in, withSigma(50))
			for i := range 3 {
				if rms := ct.RMS(r.Read(out.Color(i)), r.Read(in.Color(i))); rms != 0 {
					t.Errorf("%s: the fields of component %d moved by %g", format, i, rms)
				}
			}
		}
	}
}

func TestTenBitRampKeepsItsLevels(t *testing.T) {
	r := ct.New(t)
	in := r.Frame("I422_10LE", ct.Size(640, 16), func(_ int, size compute.Size) grid.Grid {
		return grid.Tabulate(size, func(x, _ int) float64 { return float64(200 + x) })
	})
	levels := slices.Compact(r.Read(newStream(r, in).push(in, withSigma(1)).Color(0)).Values[:640])
	if len(levels) < 630 {
		t.Errorf("%d of 640 levels are left", len(levels))
	}
}

func TestNothingWrapsAroundTheBorder(t *testing.T) {
	r := ct.New(t)
	edge := grid.Tabulate(ct.Size(64, 64), func(x, _ int) float64 { return float64(255 * (x / 63)) })
	denoiseGray(r, "GRAY8", edge, withSigma(25)).Each(func(x, y int, value float64) {
		if x < 8 && value != 0 {
			t.Fatalf("(%d, %d) is %g", x, y, value)
		}
	})
}

func TestDarksStayDark(t *testing.T) {
	r := ct.New(t)
	darks := grid.Tabulate(ct.Size(64, 64), func(x, y int) float64 { return float64((x*7 + y*y*3) % 16) })
	if brightest := slices.Max(denoiseGray(r, "GRAY8", darks, withSigma(25)).Values); brightest > 15 {
		t.Errorf("luma from 0 to 15 became %g", brightest)
	}
}

func TestReservedCodesAreNeverMade(t *testing.T) {
	r := ct.New(t)
	in := r.Frame("v210", ct.Size(120, 64), func(component int, size compute.Size) grid.Grid {
		return ct.Noisy(ct.Flat(size, 0), 1, component).Map(func(x, _ int, noise float64) float64 {
			if noise > float64(x/12%2*4-2) {
				return 1019
			}
			return 4
		})
	})
	for _, settings := range []Settings{withSigma(100), {Strength: 4, ChromaStrength: 1, Sigma: 100, Cycles: 1}} {
		out := newStream(r, in).push(in, settings)
		for i := range 3 {
			if codes := r.Read(out.Color(i)).Values; slices.Min(codes) < 4 || slices.Max(codes) > 1019 {
				t.Errorf("component %d has codes from %g to %g", i, slices.Min(codes), slices.Max(codes))
			}
		}
	}
}

func TestNeutralChromaDoesNotDrift(t *testing.T) {
	r, size := ct.New(t), ct.Size(64, 48)
	in := r.Frame("NV12", size, nil)
	s, drift := newStream(r, in), 0.0
	for frame := range 500 {
		r.Must(grid.Write(r.Device, in.Color(1), ct.Noisy(ct.Flat(size.Half(), 128), 6, frame)))
		if mean := ct.Mean(r.Read(s.push(in, Defaults()).Color(1))); frame >= 300 {
			drift += (mean - 128) / 200
		}
	}
	if math.Abs(drift) > 0.1 {
		t.Errorf("the mean drifted by %.2f", drift)
	}
}

func TestTwelveBitsInSixteen(t *testing.T) {
	r, clean := ct.New(t), ct.Shapes(ct.Size(200, 160))
	psnr := func(gain float64) float64 {
		out := denoiseGray(r, "GRAY16_LE", ct.Scaled(ct.Noisy(clean, 8, 1), gain), spatial())
		return ct.PSNR(ct.Scaled(out, 1/gain), clean)
	}
	if full, part := psnr(257), psnr(16); math.Abs(full-part) > 0.05 || full < 36 {
		t.Errorf("%.2f dB at full range, %.2f dB with 12 bits", full, part)
	}
}

func TestEstimateIgnoresBarsAndClipping(t *testing.T) {
	r := ct.New(t)
	in := r.Gray("GRAY8", ct.Noisy(ct.Shapes(ct.Size(320, 240)), 20, 1).Map(func(x, y int, value float64) float64 {
		switch {
		case y < 40:
			return 16
		case x < 80:
			return value + 140
		}
		return value
	}))
	s := newStream(r, in)
	s.push(in, spatial())
	if sigma := s.Estimate().Luma; math.Abs(sigma-20) > 1.5 {
		t.Errorf("estimated %.1f for 20", sigma)
	}
}

func TestCleanGraphicsPassUnchanged(t *testing.T) {
	r := ct.New(t)
	text := grid.Tabulate(ct.Size(320, 240), func(x, y int) float64 {
		if y%24 < 12 && (x*x+y*3)%7 < 3 {
			return 235
		}
		return 16
	})
	if rms := ct.RMS(denoiseGray(r, "GRAY8", text, spatial()), text); rms != 0 {
		t.Errorf("changed by %g", rms)
	}
}

func TestAFrameAllocatesNothing(t *testing.T) {
	for _, settings := range []Settings{Defaults(), {Strength: 4, ChromaStrength: 1, Smoother: compute.Jacobi}, {Strength: 1, Smoother: compute.Asynchronous}} {
		r := ct.New(t)
		in := noisyFrame(r, compute.FormatNamed("RGBA"), ct.Size(320, 200), 10)
		s := newStream(r, in)
		s.push(in, settings) // the second frame sets up the flow
		if allocations := testing.AllocsPerRun(10, func() { s.push(in, settings) }); allocations != 0 {
			t.Errorf("%+v: %g allocations a frame", settings, allocations)
		}
	}
}

func TestStillsPassTunedTV(t *testing.T) {
	paths, r := ct.Data(t, "stills/*.png"), ct.New(t)
	for sigma, bar := range map[float64]float64{0: 45, 10: 33.4, 25: 28.55} {
		mean := 0.0
		for i, path := range paths {
			clean := ct.LoadGray(t, path)
			mean += ct.PSNR(denoiseGray(r, "GRAY8", ct.Noisy(clean, sigma, i), spatial()), clean) / float64(len(paths))
		}
		if t.Logf("sigma %g: %.2f dB", sigma, mean); mean < bar {
			t.Errorf("want at least %g dB", bar)
		}
	}
}

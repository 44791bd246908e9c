package elements

import (
	"errors"
	"time"

	"github.com/mgvision/mgvision/elements/internal/base"
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/vision/denoise"
)

type denoiseSettings = denoise.Settings

var denoiseClass = &base.Class[denoiseSettings]{
	Name:           "mgdenoise",
	LongName:       "Multigrid denoiser",
	Classification: "Filter/Effect/Video",
	Description:    "Removes noise by motion-compensated averaging, and a DCT filter that total variation guides",

	Defaults: denoise.Defaults(),
	Properties: []base.Property[denoiseSettings]{
		base.Number("strength", "Multiple of the denoising that the noise level calls for; 0 passes every byte unchanged",
			0, 100, func(s *denoiseSettings) *float64 { return &s.Strength }),
		base.Number("chroma-strength", "Further multiple for color; 0 leaves color as it is",
			0, 100, func(s *denoiseSettings) *float64 { return &s.ChromaStrength }),
		base.Number("sigma", "The noise's standard deviation at the mean level, in 1/255 of full scale, at any depth; -1 estimates it for each plane",
			-1, 255, func(s *denoiseSettings) *float64 { return &s.Sigma }),
		base.Enumeration("noise-model", "The kind of noise", "MgDenoiseNoiseModel", base.Choices{
			denoise.Gaussian: {Nick: "gaussian", Description: "White, and the same at any brightness"},
			denoise.Poisson:  {Nick: "poisson", Description: "Shot noise: low light and electron microscopes"},
			denoise.Speckle:  {Nick: "speckle", Description: "Grain that grows with the echo: ultrasound"},
			denoise.Auto:     {Nick: "auto", Description: "Measures the level, the grain, and how they follow the brightness"},
		}, func(s *denoiseSettings) *denoise.Model { return &s.Model }),
		base.Enumeration("output", "What the frames show", "MgDenoiseOutput", base.Choices{
			denoise.Video:   {Nick: "video", Description: "The denoised picture"},
			denoise.Split:   {Nick: "split", Description: "The left half as it came, and the right half denoised"},
			denoise.Removed: {Nick: "removed", Description: "What was taken out, enlarged four times about middle gray"},
		}, func(s *denoiseSettings) *denoise.Output { return &s.Output }),
		base.Toggle("temporal", "Also average motion-compensated frames; false keeps no state at all",
			func(s *denoiseSettings) *bool { return &s.Temporal }),
		base.Enumeration("preset", "How much work a frame gets", "MgDenoisePreset", base.Choices{
			denoise.Fast:     {Nick: "fast", Description: "The least work that gives a clean picture"},
			denoise.Balanced: {Nick: "balanced", Description: "Close to the best, in real time"},
			denoise.Best:     {Nick: "best", Description: "Twice the blocks, finer motion and a converged pilot"},
		}, func(s *denoiseSettings) *denoise.Preset { return &s.Preset }),
		base.Enumeration("smoother", "How the solver relaxes each grid", "MgDenoiseSmoother", base.Choices{
			compute.RedBlack: {Nick: "red-black", Description: "Over-relaxed red-black Gauss-Seidel, the fastest"},
			compute.Jacobi:   {Nick: "jacobi", Description: "Damped Jacobi, as in Grossauer and Thoman"},

			compute.SlidingWindow: {Nick: "sliding-window", Description: "Gauss-Seidel in reading order, with a worker for each sweep"},
			compute.TiledWindow:   {Nick: "tiled-window", Description: "The same result, with the rows of a window running together"},
			compute.Asynchronous:  {Nick: "asynchronous", Description: "The same result, with a worker for each window of rows"},
		}, func(s *denoiseSettings) *compute.Smoother { return &s.Smoother }),
		base.Integer("cycles", "V-cycles of the pilot, from 1; -1 takes the preset's",
			-1, 1000, func(s *denoiseSettings) *int { return &s.Cycles }).Resolved(checkCycles),
	},
	Writes:  denoises,
	IsLight: func(s *denoiseSettings) bool { return !denoises(s) },
	Open: func(device compute.Device, format gstbridge.VideoFormat) (base.Processor[denoiseSettings], error) {
		denoiser, err := denoise.New(device, format.Format, format.Size)
		if err != nil {
			return nil, err
		}
		return denoising{denoiser}, nil
	},
}

func denoises(s *denoiseSettings) bool { return s.Strength > 0 || s.Output == denoise.Removed }

// checkCycles refuses the one value that a GObject's range cannot leave out.
func checkCycles(s *denoiseSettings) error {
	if s.Cycles == 0 {
		return errors.New("cycles cannot be 0; give 1 or more, or -1 for the preset's; strength=0 turns denoising off")
	}
	return nil
}

type denoising struct{ *denoise.Denoiser } // which has Reset and Close

func (d denoising) Idle(f *base.Frame, _ *denoiseSettings) bool {
	if !f.Writes {
		d.Reset()
	}
	return !f.Writes
}

func (d denoising) Process(f *base.Frame, s *denoiseSettings) error {
	if d.Idle(f, s) {
		return nil
	}
	return d.Denoiser.Process(&f.Out, &f.In, *s)
}

func (d denoising) Publish(f *base.Frame, _ *denoiseSettings, stats []base.Stat) ([]base.Stat, error) {
	if f.Writes && d.Cut() {
		f.Element.Logf(gstbridge.LevelInfo, "cut at %v", time.Duration(f.Timing.Timestamp))
	}
	e := d.Estimate()
	return append(stats,
		base.Stat{Name: "sigma", Value: e.Luma}, base.Stat{Name: "chroma-sigma", Value: e.Chroma},
		base.Stat{Name: "sigma-low", Value: e.Low}, base.Stat{Name: "sigma-middle", Value: e.Middle}, base.Stat{Name: "sigma-high", Value: e.High},
		base.Stat{Name: "sigma-dark", Value: e.Dark}, base.Stat{Name: "sigma-bright", Value: e.Bright}), nil
}

package elements

import (
	"errors"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/denoise"
	"github.com/mgvision/mgvision/internal/gstbridge"
)

type denoiseSettings = denoise.Settings

var denoiseClass = &class[denoiseSettings]{
	name:           "mgdenoise",
	longName:       "Multigrid denoiser",
	classification: "Filter/Effect/Video",
	description:    "Removes noise by total variation, solved by nonlinear multigrid",

	defaults: denoise.Defaults(),
	properties: []property[denoiseSettings]{
		number("strength", "Multiple of the denoising that the noise level calls for; 0 passes every byte unchanged",
			0, 100, func(s *denoiseSettings) *float64 { return &s.Strength }),
		number("chroma-strength", "Further multiple for colour; 0 leaves colour as it is",
			0, 100, func(s *denoiseSettings) *float64 { return &s.ChromaStrength }),
		number("sigma", "Noise deviation at the mean level, in 1/255 of full scale, at any depth; -1 estimates it for each plane",
			-1, 255, func(s *denoiseSettings) *float64 { return &s.Sigma }),
		enumeration("noise-model", "The kind of noise", "MgDenoiseNoiseModel", choices{
			denoise.Gaussian: {Nick: "gaussian", Description: "The same at any brightness: cameras"},
			denoise.Poisson:  {Nick: "poisson", Description: "Shot noise: low light and electron microscopes"},
			denoise.Speckle:  {Nick: "speckle", Description: "Grain that grows with the echo: ultrasound"},
		}, func(s *denoiseSettings) *denoise.Model { return &s.Model }),
		toggle("temporal", "Also average along the motion; false keeps no state at all",
			func(s *denoiseSettings) *bool { return &s.Temporal }),
		enumeration("preset", "How much work a frame gets", "MgDenoisePreset", choices{
			denoise.Fast:     {Nick: "fast", Description: "The least work that gives a clean picture"},
			denoise.Balanced: {Nick: "balanced", Description: "Close to the best, in real time"},
			denoise.Best:     {Nick: "best", Description: "The converged solution"},
		}, func(s *denoiseSettings) *denoise.Preset { return &s.Preset }),
		enumeration("smoother", "How the solver relaxes each grid", "MgDenoiseSmoother", choices{
			compute.RedBlack: {Nick: "red-black", Description: "Over-relaxed red-black Gauss-Seidel, the fastest"},
			compute.Jacobi:   {Nick: "jacobi", Description: "Damped Jacobi, as in Grossauer and Thoman"},

			compute.SlidingWindow: {Nick: "sliding-window", Description: "Gauss-Seidel in reading order, with a worker for each sweep"},
			compute.TiledWindow:   {Nick: "tiled-window", Description: "The same result, with the rows of a window running together"},
			compute.Asynchronous:  {Nick: "asynchronous", Description: "The same result, with a worker for each window of rows"},
		}, func(s *denoiseSettings) *compute.Smoother { return &s.Smoother }),
		integer("cycles", "V-cycles a frame, from 1; -1 takes the preset's",
			-1, 1000, func(s *denoiseSettings) *int { return &s.Cycles }).resolved(checkCycles),
	},
	writes: func(s *denoiseSettings) bool { return s.Strength > 0 },
	open: func(device compute.Device, format gstbridge.VideoFormat) (processor[denoiseSettings], error) {
		denoiser, err := denoise.New(device, format.Format, format.Size)
		if err != nil {
			return nil, err
		}
		return denoising{denoiser}, nil
	},
}

// checkCycles refuses the one value that a GObject's range cannot leave out.
func checkCycles(s *denoiseSettings) error {
	if s.Cycles == 0 {
		return errors.New("cycles cannot be 0; give 1 or more, or -1 for the preset's; strength=0 turns denoising off")
	}
	return nil
}

type denoising struct{ *denoise.Denoiser }

func (d denoising) process(f *frame, s *denoiseSettings) error {
	if !f.writes {
		d.Forget()
		return nil
	}
	return d.Process(&f.out, &f.in, *s)
}

func (d denoising) conclude(_ *frame, _ *denoiseSettings, figures []figure) ([]figure, error) {
	luma, chroma := d.Sigma()
	return append(figures, figure{"sigma", luma}, figure{"chroma-sigma", chroma}), nil
}

func (d denoising) forget() { d.Forget() }

func (d denoising) close() { d.Close() }

package bench

import (
	"fmt"
	"math/rand/v2"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/cpu"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/denoise"
	"github.com/mgvision/mgvision/internal/vision/eigen"
	"github.com/mgvision/mgvision/internal/vision/flow"
)

// Workloads returns each element's presets.
func Workloads() []Workload {
	return []Workload{
		denoising("mgdenoise temporal=false preset=fast", denoise.Fast, false),
		denoising("mgdenoise temporal=false", denoise.Balanced, false),
		denoising("mgdenoise temporal=false preset=best", denoise.Best, false),
		denoising("mgdenoise preset=fast", denoise.Fast, true),
		denoising("mgdenoise", denoise.Balanced, true),
		denoising("mgdenoise preset=best", denoise.Best, true),
		tracking("mgflow preset=fast", flow.Fast),
		tracking("mgflow", flow.Balanced),
		tracking("mgflow preset=best", flow.Best),
		matching("eigenmatch, 100 labels of 32x32 by 4", 100, eigen.Options{Size: compute.Size{Width: 32, Height: 32}, Components: 4}),
		matching("eigenmatch, 640x480 by 48", 1, eigen.Options{Size: compute.Size{Width: 640, Height: 480}, Components: 48}),
	}
}

func denoising(name string, preset denoise.Preset, temporal bool) Workload {
	settings := denoise.Defaults()
	settings.Preset, settings.Temporal = preset, temporal
	return Workload{name, func(device compute.Device, like *compute.Frame, arena *compute.Arena) (step, error) {
		out := arena.Frame(like.Format, like.Size)
		if err := arena.Err(); err != nil {
			return step{}, err
		}
		d, err := denoise.New(device, like.Format, like.Size)
		if err != nil {
			return step{}, err
		}
		return step{func(in *compute.Frame) error { return d.Process(&out, in, settings) }, d.Close}, nil
	}}
}

func tracking(name string, preset flow.Preset) Workload {
	settings := flow.Defaults()
	settings.Preset = preset
	return Workload{name, func(device compute.Device, like *compute.Frame, arena *compute.Arena) (step, error) {
		vectors := compute.Interleaved(arena.Bytes(8*like.Area()), 8*like.Width, like.Size)
		confidence := arena.Frame(compute.FormatNamed("GRAY8"), like.Size)
		if err := arena.Err(); err != nil {
			return step{}, err
		}
		t, err := flow.NewTracker(device, like.Format, like.Size)
		if err != nil {
			return step{}, err
		}
		return step{func(in *compute.Frame) error {
			err := t.Process(in, settings)
			if err == nil {
				t.Export(vectors, confidence.Color(0), 1)
			}
			return err
		}, t.Close}, nil
	}}
}

func matching(name string, labels int, o eigen.Options) Workload {
	o.Region = area.Whole
	return Workload{name, func(device compute.Device, like *compute.Frame, _ *compute.Arena) (step, error) {
		o := o
		o.Size = compute.Size{Width: min(o.Size.Width, like.Width), Height: min(o.Size.Height, like.Height)}
		model, err := randomModel(labels, o)
		if err != nil {
			return step{}, err
		}
		defer model.Release()
		m, err := eigen.NewMatcher(model, device)
		if err != nil {
			return step{}, err
		}
		parts := []area.Rect{area.Whole}
		return step{func(in *compute.Frame) error { return m.Process(in, compute.Colorimetry{}, parts) }, m.Close}, nil
	}}
}

// randomModel trains on noise, with as many pictures a label as give all its components.
func randomModel(labels int, o eigen.Options) (*eigen.Model, error) {
	device, err := cpu.New()
	if err != nil {
		return nil, err
	}
	arena := compute.NewArena(device)
	defer arena.Release()
	frame := arena.Frame(compute.FormatNamed("GRAY8"), compute.Size{Width: 128, Height: 96})
	if err := arena.Err(); err != nil {
		return nil, err
	}
	trainer, err := eigen.NewTrainer(device, o)
	if err != nil {
		return nil, err
	}
	defer trainer.Close()
	pixels, random := make([]byte, frame.Area()), rand.NewChaCha8([32]byte{})
	for i := range labels * (o.Components + 1) {
		_, _ = random.Read(pixels) // it never fails
		device.Upload(frame.Addrs[0], pixels)
		if err := trainer.Add(fmt.Sprint(i/(o.Components+1)), "", &frame, compute.Colorimetry{}); err != nil {
			return nil, err
		}
	}
	model, _, err := trainer.Finish()
	return model, err
}

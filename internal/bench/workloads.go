package bench

import (
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/denoise"
	"github.com/mgvision/mgvision/internal/flow"
)

// Workloads returns each element's presets.
func Workloads() []Workload {
	return []Workload{
		denoising("mgdenoise temporal=false preset=fast", denoise.Fast, false),
		denoising("mgdenoise temporal=false", denoise.Balanced, false),
		denoising("mgdenoise temporal=false preset=best", denoise.Best, false),
		tracking("mgflow preset=fast", flow.Fast),
		tracking("mgflow", flow.Balanced),
		tracking("mgflow preset=best", flow.Best),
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
			err := t.Push(in, settings)
			if err == nil {
				t.Export(vectors, confidence.Color(0), 1)
			}
			return err
		}, t.Close}, nil
	}}
}

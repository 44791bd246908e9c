package bench

import (
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/denoise"
)

// Workloads returns each element's presets.
func Workloads() []Workload {
	return []Workload{
		denoising("mgdenoise temporal=false preset=fast", denoise.Fast, false),
		denoising("mgdenoise temporal=false", denoise.Balanced, false),
		denoising("mgdenoise temporal=false preset=best", denoise.Best, false),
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

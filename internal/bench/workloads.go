package bench

import (
	"cmp"
	"strings"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/denoise"
	"github.com/mgvision/mgvision/internal/vision/eigen"
	"github.com/mgvision/mgvision/internal/vision/flow"
)

// Workloads returns each element's presets. One that is listed here is in mgvision bench, and in every stage of the GPU bundle.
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
		stabilizing("mgstabilize lookahead=0 preset=fast", flow.Fast),
		stabilizing("mgstabilize lookahead=0", flow.Balanced),
		interpolating("mgframerate rate=0.5 preset=fast", flow.Fast),
		interpolating("mgframerate rate=0.5", flow.Balanced),
		interpolating("mgframerate rate=0.5 preset=best", flow.Best),
		matching("eigenmatch, 100 labels of 32x32 by 4", 100, eigen.Options{Size: compute.Size{Width: 32, Height: 32}, Components: 4}),
		matching("eigenmatch, 640x480 by 48", 1, eigen.Options{Size: compute.Size{Width: 640, Height: 480}, Components: 48}),
		searching("eigenmatch, searching for a logo"),
	}
}

func words(description string) func(string) ([]string, error) {
	return func(string) ([]string, error) { return strings.Fields(description), nil }
}

// codes returns the bytes of a frame from an arena, as numbers.
func codes(device compute.Device, frame *compute.Frame) (all []float32, err error) {
	for i := range frame.Format.Planes() {
		plane := frame.Bytes(i)
		content := make([]byte, (plane.Height-1)*plane.Stride+plane.Width)
		device.Download(content, plane.Addr)
		err = cmp.Or(err, device.Wait())
		for _, code := range content {
			all = append(all, float32(code))
		}
	}
	return all, err
}

func denoising(name string, preset denoise.Preset, temporal bool) Workload {
	settings := denoise.Defaults()
	settings.Preset, settings.Temporal = preset, temporal
	return Workload{name, 0.25, words(name), func(device compute.Device, like *compute.Frame, arena *compute.Arena) (step, error) {
		out := arena.Frame(like.Format, like.Size)
		if err := arena.Err(); err != nil {
			return step{}, err
		}
		d, err := denoise.New(device, like.Format, like.Size)
		if err != nil {
			return step{}, err
		}
		return step{
			process: func(in *compute.Frame) error { return d.Process(&out, in, settings) },
			result:  func() ([]float32, error) { return codes(device, &out) },
			reset:   d.Reset, close: d.Close,
		}, nil
	}}
}

func tracking(name string, preset flow.Preset) Workload {
	settings := flow.Defaults()
	settings.Preset = preset
	return Workload{name, 0.05, words(name + " output=color"), func(device compute.Device, like *compute.Frame, arena *compute.Arena) (step, error) {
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
		}, func() ([]float32, error) {
			all := make([]float32, 2*like.Area())
			device.Download(compute.AsBytes(all), vectors.U.Addr)
			return all, device.Wait()
		}, t.Reset, t.Close}, nil
	}}
}

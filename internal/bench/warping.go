package bench

import (
	"cmp"
	"time"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/flow"
	"github.com/mgvision/mgvision/internal/vision/interpolate"
	"github.com/mgvision/mgvision/internal/vision/stabilize"
)

func stabilizing(name string, preset flow.Preset) Workload {
	settings := stabilize.Defaults()
	settings.Preset, settings.Lookahead = preset, 0
	return Workload{name, 0.5, words(name), func(device compute.Device, like *compute.Frame, arena *compute.Arena) (step, error) {
		out := arena.Frame(like.Format, like.Size)
		if err := arena.Err(); err != nil {
			return step{}, err
		}
		s, err := stabilize.New(device, like.Format, like.Size)
		if err != nil {
			return step{}, err
		}
		return step{func(in *compute.Frame) error {
			_, err := s.Push(in, 1, 40*time.Millisecond, settings)
			if err == nil {
				s.Render(&out, in, settings)
			}
			return err
		}, func() ([]float32, error) { return codes(device, &out) }, s.Reset, s.Close}, nil
	}}
}

// interpolating makes one new frame for each that comes.
func interpolating(name string, preset flow.Preset) Workload {
	return Workload{name, 0.25, words(name), func(device compute.Device, like *compute.Frame, arena *compute.Arena) (step, error) {
		out := arena.Frame(like.Format, like.Size)
		if err := arena.Err(); err != nil {
			return step{}, err
		}
		p, err := interpolate.New(device, like.Format, like.Size)
		if err != nil {
			return step{}, err
		}
		var last *compute.Frame
		return step{func(in *compute.Frame) error {
			from := last
			last = in
			if err := p.Load(in, preset); err != nil || from == nil {
				return err
			}
			if err := cmp.Or(p.Solve(), device.Wait()); err != nil {
				return err
			}
			return p.Render(&out, from, in, 0.5)
		}, func() ([]float32, error) { return codes(device, &out) }, func() { p.Reset(); last = nil }, p.Close}, nil
	}}
}

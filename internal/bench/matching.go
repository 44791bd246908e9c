package bench

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/cpu"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/eigen"
	"github.com/mgvision/mgvision/internal/vision/search"
)

// eigenmatch returns a Workload's Element, which saves a model.
func eigenmatch(train func() (*eigen.Model, error)) func(string) ([]string, error) {
	return func(folder string) ([]string, error) {
		model, err := train()
		if err != nil {
			return nil, err
		}
		var content bytes.Buffer
		_, _ = model.WriteTo(&content) // a buffer takes it all
		path := filepath.Join(folder, "model.eigen")
		return []string{"eigenmatch", "model=" + path}, os.WriteFile(path, content.Bytes(), 0o600)
	}
}

func matching(name string, labels int, o eigen.Options) Workload {
	o.Region = area.Whole
	element := eigenmatch(func() (*eigen.Model, error) { return sharedModel(labels, o) })
	return Workload{name, 0.01, element, func(device compute.Device, like *compute.Frame, _ *compute.Arena) (step, error) {
		o := o
		o.Size = compute.Size{Width: min(o.Size.Width, like.Width), Height: min(o.Size.Height, like.Height)}
		model, err := sharedModel(labels, o)
		if err != nil {
			return step{}, err
		}
		m, err := eigen.NewMatcher(model, device)
		if err != nil {
			return step{}, err
		}
		parts := []area.Rect{area.Whole}
		return step{
			process: func(in *compute.Frame) error { return m.Process(in, compute.Colorimetry{}, parts) },
			result: func() ([]float32, error) {
				var r eigen.Result
				m.Result(0, -1, &r)
				return append(r.Coefficients, float32(r.Error)), nil
			},
			reset: func() {}, close: m.Close,
		}, nil
	}}
}

// models holds, by their options, the functions that train once and keep the model.
var models sync.Map

func sharedModel(labels int, o eigen.Options) (*eigen.Model, error) {
	once, _ := models.LoadOrStore(fmt.Sprint(labels, o), sync.OnceValues(func() (*eigen.Model, error) { return randomModel(labels, o) }))
	return once.(func() (*eigen.Model, error))()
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

func searching(name string) Workload {
	return Workload{name, 0.02, eigenmatch(logoModel), func(device compute.Device, _ *compute.Frame, _ *compute.Arena) (step, error) {
		model, err := logoModel()
		if err != nil {
			return step{}, err
		}
		s, err := search.New(model.Labels, device)
		if err != nil {
			return step{}, err
		}
		settings := search.Defaults()
		settings.Threshold = 0 // nothing is followed, so each frame gets the whole search
		return step{
			process: func(in *compute.Frame) error { return s.Process(in, compute.Colorimetry{}, settings) },
			result:  func() ([]float32, error) { return []float32{float32(s.Best().Error)}, nil },
			reset:   s.Reset, close: s.Close,
		}, nil
	}}
}

// logoModel learns two white rings that overlap.
var logoModel = sync.OnceValues(func() (*eigen.Model, error) {
	device, err := cpu.New()
	if err != nil {
		return nil, err
	}
	logo := image.NewAlpha(image.Rect(0, 0, 128, 72))
	for i := range logo.Pix {
		x, y := i%logo.Stride, i/logo.Stride
		if math.Abs(math.Hypot(math.Abs(float64(x-64))-26, float64(y-36))-30) < 5 {
			logo.SetAlpha(x, y, color.Alpha{A: 255})
		}
	}
	trainer := search.NewTrainer(device, area.Whole)
	defer trainer.Close()
	if err := trainer.Add("rings", "", logo, 1); err != nil {
		return nil, err
	}
	model, _, err := trainer.Finish(func() error { return nil })
	return model, err
})

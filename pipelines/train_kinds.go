package pipelines

import (
	"context"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/cpu"
	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/vision/eigen"
	"github.com/mgvision/mgvision/internal/vision/search"
)

// trainer makes one kind of model. An empty label stands for the background.
type trainer interface {
	still(label, view string, p *picture.Picture) error
	flattens(label string) bool // still puts gray behind what is transparent
	branch(label string) media.Branch
	frame(label, view string, f media.Frame) error // from that branch
	finish(context.Context) (*eigen.Model, eigen.Report, error)
	Close()
}

func newTrainer(o eigen.Options, searches bool) (trainer, error) {
	device, err := cpu.New()
	if err != nil {
		return nil, err
	}
	if searches {
		return searchTrainer{search.NewTrainer(device, o.Region), device}, nil
	}
	t, err := eigen.NewTrainer(device, o)
	return viewTrainer{t, device}, err
}

// viewTrainer learns fixed views.
type viewTrainer struct {
	*eigen.Trainer
	device compute.Device
}

func (viewTrainer) flattens(string) bool { return true }

func (viewTrainer) branch(string) media.Branch {
	return media.Branch{Elements: []media.Element{media.Computable()}}
}

func (t viewTrainer) still(label, view string, p *picture.Picture) error {
	return computeStill(t.device, p, t.adder(label, view))
}

func (t viewTrainer) frame(label, view string, f media.Frame) error {
	return f.Compute(t.adder(label, view))
}

func (t viewTrainer) adder(label, view string) func(*compute.Frame, compute.Colorimetry) error {
	return func(frame *compute.Frame, colors compute.Colorimetry) error {
		if label == "" {
			return t.AddBackground(view, frame, colors)
		}
		return t.Add(label, view, frame, colors)
	}
}

func (t viewTrainer) finish(context.Context) (*eigen.Model, eigen.Report, error) { return t.Finish() }

// searchTrainer learns things to search for.
type searchTrainer struct {
	*search.Trainer
	device compute.Device
}

func (searchTrainer) flattens(label string) bool { return label == "" }

func (searchTrainer) branch(label string) media.Branch {
	if label == "" {
		return media.Branch{Elements: []media.Element{media.Computable()}}
	}
	return media.Branch{Format: picture.RGBA}
}

func (t searchTrainer) still(label, view string, p *picture.Picture) error {
	if label != "" {
		return t.Add(label, view, p.Image(), 1)
	}
	return computeStill(t.device, p, func(frame *compute.Frame, colors compute.Colorimetry) error {
		return t.AddBackground(view, frame, colors, 1)
	})
}

func (t searchTrainer) frame(label, view string, f media.Frame) error {
	shape := min(max(float64(f.Info.PixelShape.Num)/float64(max(f.Info.PixelShape.Den, 1)), 0.25), 4)
	if label == "" {
		return f.Compute(func(frame *compute.Frame, colors compute.Colorimetry) error {
			return t.AddBackground(view, frame, colors, shape)
		})
	}
	p, err := f.Picture()
	if err != nil {
		return err
	}
	return t.Add(label, view, p.Image(), shape)
}

func (t searchTrainer) finish(ctx context.Context) (*eigen.Model, eigen.Report, error) {
	return t.Finish(ctx.Err)
}

// computeStill shows visit a copy of a picture on the device, in front of gray.
func computeStill(device compute.Device, p *picture.Picture, visit func(*compute.Frame, compute.Colorimetry) error) error {
	p, arena := p.Flatten(), compute.NewArena(device)
	defer arena.Release()
	frame := compute.Frame{
		Format: compute.FormatNamed(string(p.Format)), Size: compute.Size{Width: p.Width, Height: p.Height},
		Addrs: [4]compute.Addr{arena.Bytes(len(p.Pix))}, Strides: [4]int{p.Stride},
	}
	if err := arena.Err(); err != nil {
		return err
	}
	device.Upload(frame.Addrs[0], p.Pix)
	return visit(&frame, compute.Colorimetry{})
}

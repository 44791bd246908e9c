package overlay

import (
	"unsafe"

	"github.com/mgvision/mgvision/internal/compute"
)

// maxStrokes is the most that a frame gets.
const maxStrokes = 1 << 15

// Painter draws overlays on one device's frames.
type Painter struct {
	Overlay
	device  compute.Device
	strokes compute.Scratch
}

// NewPainter returns one for that device. Close releases its memory.
func NewPainter(device compute.Device) *Painter {
	return &Painter{device: device, strokes: compute.NewScratch(device)}
}

// Paint issues the work that copies in to out and draws the overlay on it.
func (p *Painter) Paint(out, in *compute.Frame, colors compute.Colorimetry) error {
	addr, err := p.strokes.Reserve(maxStrokes * int(unsafe.Sizeof(compute.Stroke{})))
	if err != nil {
		return err
	}
	for plane := range in.Format.Planes() {
		p.device.Copy(compute.Copy{Out: out.Bytes(plane), In: in.Bytes(plane)})
	}
	strokes := p.Strokes[:min(len(p.Strokes), maxStrokes)]
	if len(strokes) == 0 {
		return nil
	}
	p.device.Upload(addr, compute.AsBytes(strokes))
	for i, component := range in.Format.Colors {
		p.device.Paint(compute.Painting{
			Out: out.Color(i), Strokes: addr, Count: len(strokes), SubX: component.SubX, SubY: component.SubY, Ink: colors.FromRGB(in.Format)[i],
		})
	}
	return nil
}

// Close releases the memory.
func (p *Painter) Close() { p.strokes.Release() }

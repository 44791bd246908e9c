package eigen

import (
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/edges"
	"github.com/mgvision/mgvision/internal/vision/exposure"
)

// shrinker makes the small gray pictures that are matched, in training and in use alike.
type shrinker struct {
	device  compute.Device
	arena   *compute.Arena
	size    compute.Size
	meter   *exposure.Meter
	parts   [3]compute.Plane // for brightness that takes all three components
	outline compute.Addr     // a picture's brightness at the outline's size, and then its edges
}

func newShrinker(device compute.Device, arena *compute.Arena, size compute.Size) shrinker {
	return shrinker{device: device, arena: arena, size: size, meter: exposure.NewMeter(device)}
}

func (s *shrinker) close() {
	s.arena.Release()
	s.meter.Close()
}

func (s *shrinker) plane(picture compute.Addr) compute.Plane {
	return compute.Plane{Addr: picture, Stride: 2 * s.size.Width, Encoding: compute.Uint16LE, Step: 2, Max: white}.Cut(s.size)
}

// fetchEdges issues the work that brings the edges of a shrunk picture to the host.
func (s *shrinker) fetchEdges(out *edges.Picture, picture compute.Addr) error {
	out.Resize(outlineSize(s.size))
	if s.outline == 0 {
		if s.outline = s.arena.Bytes(8 * out.Area()); s.arena.Err() != nil {
			return s.arena.Err()
		}
	}
	gray, filtered := edges.PlaneAt(s.outline, out.Size), edges.PlaneAt(s.outline.Add(4*out.Area()), out.Size)
	s.device.Shrink(compute.Shrinking{Out: gray, In: s.plane(picture), Width: float32(s.size.Width), Height: float32(s.size.Height), Gain: 1.0 / codesPerStep})
	s.device.Edges(compute.EdgeFiltering{Out: filtered, In: gray, Floor: edges.Floor})
	s.device.Download(compute.AsBytes(out.Values), filtered.Addr)
	return nil
}

// shrink issues the work that writes the brightness of a part of a frame to dst, as int16 from 0 to
// white. Of an interlaced frame it takes the top field.
func (s *shrinker) shrink(dst compute.Addr, frame *compute.Frame, colors compute.Colorimetry, part area.Rect) error {
	out := s.plane(dst)
	job := func(component int) compute.Shrinking {
		in := frame.Color(component).Field(0, frame.Fields())
		width, height := float64(in.Width), float64(in.Height)
		return compute.Shrinking{
			In: in, Left: float32(part.Left * width), Top: float32(part.Top * height), Gain: 1,
			Width: float32((part.Right - part.Left) * width), Height: float32((part.Bottom - part.Top) * height),
		}
	}
	weights, offset := colors.Brightness(frame.Format)
	if weights[1] == 0 {
		luma := job(0)
		luma.Out, luma.Gain, luma.Offset = out, float32(white*weights[0]), float32(white*offset)
		s.device.Shrink(luma)
		return nil
	}
	mix := compute.Mix{Out: [3]compute.Plane{out}, Matrix: [3][4]float32{{3: float32(white * offset)}}}
	for i := range s.parts {
		if s.arena.Need(&s.parts[i], s.size); s.arena.Err() != nil {
			return s.arena.Err()
		}
		component := job(i)
		component.Out = s.parts[i]
		s.device.Shrink(component)
		mix.In[i], mix.Matrix[0][i] = s.parts[i], float32(white*weights[i])
	}
	s.device.Mix(mix)
	return nil
}

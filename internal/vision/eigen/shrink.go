package eigen

import (
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/area"
)

// shrinker makes the small gray pictures that are matched, in training and in use alike.
type shrinker struct {
	device compute.Device
	arena  *compute.Arena
	size   compute.Size
	parts  [3]compute.Plane // for brightness that takes all three components
}

// shrink issues the work that writes the brightness of a part of a frame to dst, as int16 from 0 to
// white. Of an interlaced frame it takes the top field.
func (s *shrinker) shrink(dst compute.Addr, frame *compute.Frame, colors compute.Colorimetry, part area.Rect) error {
	out := compute.Plane{Addr: dst, Stride: 2 * s.size.Width, Encoding: compute.Uint16LE, Step: 2, Max: white}.Cut(s.size)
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

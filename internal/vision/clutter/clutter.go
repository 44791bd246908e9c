// Package clutter paints pictures of nothing in particular, which show training what a false match scores. They are
// overlapping shapes of all sizes, as in Lee, Mumford and Huang, "Occlusion models for natural images".
package clutter

import (
	"image"
	"math"
	"math/rand/v2"

	"github.com/mgvision/mgvision/internal/compute"
)

// Paint returns a picture of discs, rectangles and bars. The seed also picks how fine, upright and strong they are.
func Paint(size compute.Size, seed int) *image.Gray {
	const layers = 3 // of shapes over each pixel, on average
	random := rand.New(rand.NewPCG(uint64(seed), 16))
	picture := image.NewGray(image.Rect(0, 0, size.Width, size.Height))
	largest := float64(max(size.Width, size.Height)) / 4
	smallest, upright, contrast := 2.5*math.Pow(8, random.Float64()), random.Float64(), 60+195*random.Float64()
	darkest := (255 - contrast) * random.Float64()
	for i := range picture.Pix {
		picture.Pix[i] = byte(darkest + contrast/2)
	}
	for painted := 0; painted < layers*size.Area(); {
		// Each octave of sizes covers the same area.
		radius, stretch := min(smallest/math.Sqrt(1-random.Float64()), largest), math.Exp(0.7*random.NormFloat64())
		s := shape{
			x: random.Float64() * float64(size.Width), y: random.Float64() * float64(size.Height),
			a: radius * stretch, b: radius / stretch, round: random.IntN(2) == 0,
		}
		if random.Float64() > upright {
			s.angle = math.Pi * random.Float64()
		}
		painted += 1 + s.fill(picture, byte(darkest+contrast*random.Float64()))
	}
	return picture
}

// shape is an ellipse or a rectangle, by its center and half its sides.
type shape struct {
	x, y, a, b, angle float64
	round             bool
}

// fill returns the number of pixels that it painted.
func (s shape) fill(picture *image.Gray, level byte) (count int) {
	sin, cos := math.Sincos(s.angle)
	across, down := math.Abs(s.a*cos)+math.Abs(s.b*sin), math.Abs(s.a*sin)+math.Abs(s.b*cos)
	bounds := image.Rect(int(s.x-across), int(s.y-down), int(s.x+across)+1, int(s.y+down)+1).Intersect(picture.Rect)
	ux, uy, vx, vy := cos/s.a, sin/s.a, -sin/s.b, cos/s.b
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			dx, dy := float64(x)-s.x, float64(y)-s.y
			u, v := dx*ux+dy*uy, dx*vx+dy*vy
			if u, v = u*u, v*v; u < 1 && v < 1 && (!s.round || u+v < 1) {
				picture.Pix[y*picture.Stride+x] = level
				count++
			}
		}
	}
	return count
}

// Frames puts gray pictures on a device, one at a time.
type Frames struct {
	device compute.Device
	memory compute.Scratch
}

// NewFrames returns one for that device. Close releases its memory.
func NewFrames(device compute.Device) *Frames { return &Frames{device, compute.NewScratch(device)} }

// Upload returns the picture as a frame, which lasts until the next call.
func (f *Frames) Upload(picture *image.Gray) (*compute.Frame, error) {
	addr, err := f.memory.Reserve(len(picture.Pix))
	if err != nil {
		return nil, err
	}
	f.device.Upload(addr, picture.Pix)
	return &compute.Frame{
		Format: compute.FormatNamed("GRAY8"), Size: compute.Size{Width: picture.Rect.Dx(), Height: picture.Rect.Dy()},
		Addrs: [4]compute.Addr{addr}, Strides: [4]int{picture.Stride},
	}, nil
}

// Close releases the memory.
func (f *Frames) Close() { f.memory.Release() }

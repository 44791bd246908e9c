// Package computetest gives the methods' tests frames on the CPU device, and synthetic pictures.
package computetest

import (
	"image"
	"image/color"
	_ "image/png" // the public test pictures
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/cpu"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

// Rig is a device with memory that lasts as long as a test.
type Rig struct {
	testing.TB
	Device compute.Device
	Arena  *compute.Arena
}

// New returns a rig on the CPU device.
func New(t testing.TB) *Rig {
	t.Helper()
	device, err := cpu.New()
	if err != nil {
		t.Fatal(err)
	}
	return On(t, device)
}

// On returns a rig on any device.
func On(t testing.TB, device compute.Device) *Rig {
	r := &Rig{t, device, compute.NewArena(device)}
	t.Cleanup(r.Arena.Release)
	return r
}

// Must ends the test on an error.
func (r *Rig) Must(err error) {
	if err != nil {
		r.Helper()
		r.Fatal(err)
	}
}

// Plane returns a Float32 plane that holds the grid.
func (r *Rig) Plane(g grid.Grid) compute.Plane {
	plane := r.Arena.Plane(g.Size)
	r.Must(r.Arena.Err())
	r.Must(grid.Write(r.Device, plane, g))
	return plane
}

// Frame returns a frame whose color components hold what paint gives for their number and size.
func (r *Rig) Frame(format string, size compute.Size, paint func(component int, size compute.Size) grid.Grid) *compute.Frame {
	frame := r.Arena.Frame(compute.FormatNamed(format), size)
	r.Must(r.Arena.Err())
	for i := 0; paint != nil && i < len(frame.Format.Colors); i++ {
		r.Must(grid.Write(r.Device, frame.Color(i), paint(i, frame.Color(i).Size())))
	}
	return &frame
}

// Gray returns a frame of a gray format that holds the grid.
func (r *Rig) Gray(format string, g grid.Grid) *compute.Frame {
	return r.Frame(format, g.Size, func(int, compute.Size) grid.Grid { return g })
}

// Read returns a plane's samples.
func (r *Rig) Read(plane compute.Plane) grid.Grid {
	g, err := grid.Read(r.Device, plane)
	r.Must(err)
	return g
}

// Size is short for a compute.Size.
func Size(width, height int) compute.Size { return compute.Size{Width: width, Height: height} }

// Flat returns a grid of one value.
func Flat(size compute.Size, value float64) grid.Grid {
	return grid.Tabulate(size, func(int, int) float64 { return value })
}

// Shapes returns a picture of discs, bars and shading from 40 to 215, alike at every size.
func Shapes(size compute.Size) grid.Grid {
	return grid.Tabulate(size, func(x, y int) float64 {
		value := 120 + 30*math.Sin(float64(x)/23)*math.Cos(float64(y)/31)
		if math.Hypot(float64(x%48-24), float64(y%48-24)) < 13 {
			value += 65
		} else if (x+2*y)%90 < 14 {
			value -= 50
		}
		return value
	})
}

// Scaled returns the grid times a gain.
func Scaled(g grid.Grid, gain float64) grid.Grid {
	return g.Map(func(_, _ int, value float64) float64 { return gain * value })
}

// Noisy returns the grid plus seeded Gaussian noise.
func Noisy(g grid.Grid, sigma float64, seed int) grid.Grid {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	return g.Map(func(_, _ int, value float64) float64 { return value + sigma*random.NormFloat64() })
}

// Mean returns the mean sample.
func Mean(g grid.Grid) float64 {
	sum := 0.0
	for _, value := range g.Values {
		sum += value
	}
	return sum / float64(len(g.Values))
}

// RMS returns the root of the mean squared difference.
func RMS(a, b grid.Grid) float64 {
	return math.Sqrt(Mean(a.Map(func(x, y int, value float64) float64 { return math.Pow(value-b.At(x, y), 2) })))
}

// PSNR returns the peak signal-to-noise ratio in dB, on a scale of 0 to 255.
func PSNR(a, b grid.Grid) float64 { return 20 * math.Log10(255/max(RMS(a, b), 0.01)) }

// Data returns the public test files that match a pattern under MGVISION_DATA, or skips the test.
func Data(t testing.TB, pattern string) []string {
	t.Helper()
	folder := os.Getenv("MGVISION_DATA")
	if folder == "" {
		t.Skip("MGVISION_DATA names no folder of public test data")
	}
	paths, _ := filepath.Glob(filepath.Join(folder, pattern)) // only a malformed pattern fails, and matches nothing
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s in %s", pattern, folder)
	}
	return paths
}

// LoadGray reads a PNG as gray values from 0 to 255.
func LoadGray(t testing.TB, path string) grid.Grid {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	picture, _, err := image.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	return grid.Tabulate(Size(picture.Bounds().Dx(), picture.Bounds().Dy()), func(x, y int) float64 {
		return float64(color.GrayModel.Convert(picture.At(x, y)).(color.Gray).Y)
	})
}

// Landscape returns the brightness, from about 30 to 225, of an endless picture with detail at every
// scale. Each seed gives an unrelated one.
func Landscape(seed int, x, y float64) float64 {
	corner := func(octave, i, j int) float64 {
		h := uint32(i*374761393 + j*668265263 + (8*seed+octave)*1442695041)
		h = (h ^ h>>13) * 1274126177
		return float64(h^h>>16)/(1<<31) - 1
	}
	value := 128.0
	for octave, amplitude := range [...]float64{14, 20, 26, 30, 30} {
		cell := 3 * math.Pow(2.4, float64(octave))
		i, j := math.Floor(x/cell), math.Floor(y/cell)
		s, t := smoothStep(x/cell-i), smoothStep(y/cell-j)
		at := func(di, dj int) float64 { return corner(octave, int(i)+di, int(j)+dj) }
		value += amplitude * ((1-t)*((1-s)*at(0, 0)+s*at(1, 0)) + t*((1-s)*at(0, 1)+s*at(1, 1)))
	}
	return value
}

func smoothStep(t float64) float64 { return t * t * (3 - 2*t) }

// Panned returns a view of a landscape whose content has moved right and down by that much.
func Panned(seed int, size compute.Size, dx, dy float64) grid.Grid {
	return grid.Tabulate(size, func(x, y int) float64 { return Landscape(seed, float64(x)-dx, float64(y)-dy) })
}

// Pasted returns the picture with a square of another landscape at that place.
func Pasted(g grid.Grid, seed, left, top, side int) grid.Grid {
	return g.Map(func(x, y int, value float64) float64 {
		if x < left || y < top || x >= left+side || y >= top+side {
			return value
		}
		return 128 + 1.5*(Landscape(seed, float64(x-left), float64(y-top))-128)
	})
}

// WithThing returns the picture with a thing that fills a box, and is then turned by an angle in radians. Each seed is
// another thing, which looks the same at any size.
func WithThing(g grid.Grid, seed int, box image.Rectangle, angle float64) grid.Grid {
	sin, cos := math.Sincos(angle)
	width, height := float64(box.Dx()), float64(box.Dy())
	return g.Map(func(x, y int, value float64) float64 {
		dx, dy := float64(x-box.Min.X)+0.5-width/2, float64(y-box.Min.Y)+0.5-height/2
		u, v := cos*dx+sin*dy, cos*dy-sin*dx
		if math.Abs(u) > width/2 || math.Abs(v) > height/2 {
			return value
		}
		u, v = 18*u/height, 18*v/height
		return 128 + 100*math.Tanh((Landscape(seed, u, v)-Landscape(seed, u+2, v+2))/12)
	})
}

// Crop returns a thing of WithThing alone.
func Crop(seed int, size compute.Size) *image.Gray {
	crop := image.NewGray(image.Rect(0, 0, size.Width, size.Height))
	g := WithThing(Flat(size, 0), seed, crop.Rect, 0)
	for i := range crop.Pix {
		crop.Pix[i] = byte(g.At(i%size.Width, i/size.Width) + 0.5)
	}
	return crop
}

// Overlap returns the intersection of two boxes over their union.
func Overlap(a, b image.Rectangle) float64 {
	common := a.Intersect(b)
	area := common.Dx() * common.Dy()
	return float64(area) / float64(a.Dx()*a.Dy()+b.Dx()*b.Dy()-area)
}

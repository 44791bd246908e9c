package parity

import (
	"hash/fnv"
	"math"
	"math/rand/v2"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

// bench is what a case works with: a device, inputs seeded by the case's name, and its results.
type bench struct {
	compute.Device
	arena   *compute.Arena
	random  *rand.Rand
	results Outcome
}

// deviceFailure unwinds a case whose device has failed.
type deviceFailure struct{ error }

func newBench(device compute.Device, name string) *bench {
	seed := fnv.New64a()
	_, _ = seed.Write([]byte(name)) // a hash never fails
	return &bench{Device: device, arena: compute.NewArena(device), random: rand.New(rand.NewPCG(seed.Sum64(), 0))}
}

func (b *bench) attempt(run func(*bench)) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case deviceFailure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	run(b)
	return nil
}

func (b *bench) must(err error) {
	if err != nil {
		panic(deviceFailure{err})
	}
}

func (b *bench) bytes(size int) compute.Addr {
	addr := b.arena.Bytes(size)
	b.must(b.arena.Err())
	return addr
}

// frame returns a frame of random bytes with no padding to spare, so that a stray access lands on
// other samples or outside the allocation.
func (b *bench) frame(format *compute.Format, size compute.Size) compute.Frame {
	align := map[compute.Encoding]int{compute.Uint8: 1, compute.Packed10: 4}[format.Encoding]
	if align == 0 {
		align = 2
	}
	_, total := compute.LayOut(format, size, 0, align)
	frame, _ := compute.LayOut(format, size, b.bytes(total), align)
	content := make([]byte, total)
	for i := range content {
		content[i] = byte(b.random.Uint32())
	}
	b.Upload(frame.Addrs[0], content)
	return frame
}

// floats returns a Float32 plane with no padding to spare.
func (b *bench) floats(size compute.Size) compute.Plane {
	return compute.Plane{Addr: b.bytes(4 * size.Area()), Stride: 4 * size.Width, Step: 4}.Cut(size)
}

func (b *bench) system(size compute.Size) compute.System {
	return compute.System{Mass: b.floats(size), East: b.floats(size), South: b.floats(size), RHS: b.floats(size)}
}

func (b *bench) fill(plane compute.Plane, value func(x, y int) float64) compute.Plane {
	b.must(grid.Write(b, plane, grid.Tabulate(plane.Size(), value)))
	return plane
}

func (b *bench) uniform(size compute.Size, low, high float64) compute.Plane {
	return b.fill(b.floats(size), func(int, int) float64 { return low + (high-low)*b.random.Float64() })
}

// scene fills a plane with edges, shading and noise of standard deviation sigma, all as shares of full scale.
func (b *bench) scene(plane compute.Plane, full, sigma float64) compute.Plane {
	return b.fill(plane, func(x, y int) float64 {
		value := 0.5 + 0.15*math.Sin(float64(x)/17)*math.Cos(float64(y)/11)
		if (x/29+y/23)%3 == 0 {
			value -= 0.25
		}
		return full * (value + sigma*b.random.NormFloat64())
	})
}

// expect records a plane's samples as a result.
func (b *bench) expect(name string, plane compute.Plane, t tolerance) {
	g, err := grid.Read(b, plane)
	b.must(err)
	b.results = append(b.results, result{name, g.Values, g.Width, t})
}

func (b *bench) expectSystem(s compute.System, rhs tolerance) {
	rough := tolerance{absolute: 1e-6, relative: 1e-3} // diffusivities come from an 11-bit root
	b.expect("mass", s.Mass, rough)
	b.expect("east", s.East, rough)
	b.expect("south", s.South, rough)
	b.expect("rhs", s.RHS, rhs)
}

// expectFloats records count float32 values as a result.
func (b *bench) expectFloats(name string, addr compute.Addr, count int, t tolerance) {
	b.expect(name, compute.Plane{Addr: addr, Stride: 4 * count, Width: count, Height: 1, Step: 4}, t)
	b.results[len(b.results)-1].width = 0
}

// sizes have every kind of edge: single samples, odd sides, less than a vector, more than a tile, and the
// widest tiles.
var sizes = []compute.Size{
	{Width: 1, Height: 1}, {Width: 2, Height: 3}, {Width: 1, Height: 40}, {Width: 37, Height: 1},
	{Width: 16, Height: 16}, quickSize, {Width: 481, Height: 19}, {Width: 130, Height: 301}, {Width: 1440, Height: 9},
}

var quickSize = compute.Size{Width: 65, Height: 63}

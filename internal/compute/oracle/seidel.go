package oracle

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

// Seidel is sequential Gauss-Seidel in float32, rounded as compute.Smoother.Lexicographic says.
type Seidel struct {
	Mass, East, South, RHS grid.Grid
	Omega                  float32
	Fused                  bool // whether the device has a fused multiply-add
}

// Sweep updates u in reading order. The conversions keep Go from fusing anything itself.
func (s Seidel) Sweep(u grid.Grid) {
	u.Each(func(x, y int, _ float64) {
		at := func(g grid.Grid, dx, dy int) float32 { return float32(g.At(x+dx, y+dy)) }
		west, east, north, south := at(s.East, -1, 0), at(s.East, 0, 0), at(s.South, 0, -1), at(s.South, 0, 0)
		gain := s.Omega / (at(s.Mass, 0, 0) + (west + east) + (north + south))
		sum := float32(gain * at(s.RHS, 0, 0))
		for _, term := range [...][2]float32{
			{1 - s.Omega, at(u, 0, 0)},
			{gain * east, at(u, 1, 0)}, {gain * south, at(u, 0, 1)}, {gain * north, at(u, 0, -1)}, {gain * west, at(u, -1, 0)},
		} {
			if s.Fused {
				sum = fused(term[0], term[1], sum)
			} else {
				sum += float32(term[0] * term[1])
			}
		}
		u.Set(x, y, float64(sum))
	})
}

// fused returns a·b + c rounded once. The product is exact in float64, and an inexact sum is moved to its
// odd neighbor, from which the second rounding cannot go astray.
func fused(a, b, c float32) float32 {
	product, addend := float64(a)*float64(b), float64(c)
	sum := product + addend
	taken := sum - product
	if lost := (product - (sum - taken)) + (addend - taken); lost != 0 && math.Float64bits(sum)&1 == 0 {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return float32(sum)
}

// Trial is a random job for the lexicographic smoothers, and the bits that it must give.
type Trial struct {
	compute.Relaxation // without its Smoother and Window
	device             compute.Device
	want               grid.Grid
}

// NewTrial puts a job on the device, in planes with no padding to spare. It starts from bytes plus a correction.
func NewTrial(device compute.Device, arena *compute.Arena, size compute.Size, sweeps int, fused bool) (*Trial, error) {
	random := rand.New(rand.NewPCG(uint64(size.Area()), uint64(sweeps)))
	var errs []error
	fill := func(plane compute.Plane, value func(x, y int) float64) (compute.Plane, grid.Grid) {
		g := grid.Tabulate(plane.Size(), func(x, y int) float64 { return float64(float32(value(x, y))) })
		if arena.Err() == nil {
			errs = append(errs, grid.Write(device, plane, g))
		}
		return plane, g
	}
	positive := func(columns, rows int) (compute.Plane, grid.Grid) {
		return fill(arena.Packed(size), func(x, y int) float64 {
			if x >= columns || y >= rows {
				return 0
			}
			return 0.01 + random.ExpFloat64()
		})
	}
	signed := func(int, int) float64 { return random.NormFloat64() }

	t := &Trial{Relaxation: compute.Relaxation{Out: arena.Packed(size), Sweeps: sweeps, Omega: 1.7}, device: device}
	s := Seidel{Omega: t.Omega, Fused: fused}
	var start, correction grid.Grid
	t.Mass, s.Mass = positive(size.Width, size.Height)
	t.East, s.East = positive(size.Width-1, size.Height)
	t.South, s.South = positive(size.Width, size.Height-1)
	t.RHS, s.RHS = fill(arena.Packed(size), signed)
	t.Correction, correction = fill(arena.Packed(size.Half()), signed)
	bytes := compute.Plane{Addr: arena.Bytes(size.Area()), Stride: size.Width, Encoding: compute.Uint8, Step: 1, Max: 255}
	t.X, start = fill(bytes.Cut(size), func(int, int) float64 { return float64(random.IntN(256)) })

	t.want = start.Map(func(x, y int, value float64) float64 { return float64(float32(value + correction.At(x/2, y/2))) })
	for range sweeps {
		s.Sweep(t.want)
	}
	return t, errors.Join(append(errs, arena.Err())...)
}

// Verify returns an error unless Out holds exactly the sequential result.
func (t *Trial) Verify() error {
	got, err := grid.Read(t.device, t.Out)
	if err != nil {
		return err
	}
	for i, value := range got.Values {
		if math.Float64bits(value) != math.Float64bits(t.want.Values[i]) {
			return fmt.Errorf("smoother %d, %d sweeps of %v in windows of %d: (%d, %d) is %v, want %v",
				t.Smoother, t.Sweeps, got.Size, t.Window, i%got.Width, i/got.Width, value, t.want.Values[i])
		}
	}
	return nil
}

// Package oracle is the reference device for tests: every operation in plain float64 Go, written
// from its description in package compute and sharing no code with the kernels.
package oracle

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

// Device is a compute.Device. An access outside an allocation panics.
type Device struct{ blocks [][]byte }

var _ compute.Device = (*Device)(nil)

// An address is a block's number above this many bits of offset.
const offsetBits = 36

// Alloc implements compute.Memory.
func (d *Device) Alloc(size int) (compute.Addr, error) {
	d.blocks = append(d.blocks, make([]byte, size))
	return compute.Addr(len(d.blocks)) << offsetBits, nil
}

// Free implements compute.Memory.
func (d *Device) Free(addr compute.Addr) { d.blocks[addr>>offsetBits-1] = nil }

// Upload implements compute.Memory.
func (d *Device) Upload(dst compute.Addr, src []byte) { copy(d.at(dst)[:len(src)], src) }

// Download implements compute.Memory.
func (d *Device) Download(dst []byte, src compute.Addr) { copy(dst, d.at(src)[:len(dst)]) }

// Wait implements compute.Memory.
func (d *Device) Wait() error { return nil }

func (d *Device) at(addr compute.Addr) []byte {
	return d.blocks[addr>>offsetBits-1][addr&(1<<offsetBits-1):]
}

func (d *Device) float(addr compute.Addr) float64 {
	return float64(math.Float32frombits(binary.LittleEndian.Uint32(d.at(addr))))
}

// This device's Wait never fails, so neither do read and write.
func (d *Device) read(p compute.Plane) grid.Grid {
	g, _ := grid.Read(d, p)
	return g
}

func (d *Device) write(p compute.Plane, g grid.Grid) { _ = grid.Write(d, p, g) }

// readOr returns a plane's samples, or a constant grid for an absent plane.
func (d *Device) readOr(p compute.Plane, size compute.Size, absent float64) grid.Grid {
	if p.Absent() {
		return grid.Tabulate(size, func(int, int) float64 { return absent })
	}
	return d.read(p)
}

// Copy implements compute.PixelOps.
func (d *Device) Copy(job compute.Copy) {
	in := d.read(job.In)
	if job.Changed != 0 && !slices.Equal(in.Values, d.read(job.Out).Values) {
		d.Upload(job.Changed, compute.AsBytes([]uint32{1}))
	}
	d.write(job.Out, in)
}

// Mix implements compute.PixelOps.
func (d *Device) Mix(job compute.Mix) {
	size := job.Out[0].Size()
	var in [3]grid.Grid
	for i, plane := range job.In {
		in[i] = d.readOr(plane, size, 0)
	}
	for i, out := range job.Out {
		if out.Absent() {
			continue
		}
		d.write(out, grid.Tabulate(size, func(x, y int) float64 {
			sum := float64(job.Matrix[i][3])
			for j := range in {
				sum += float64(job.Matrix[i][j]) * in[j].At(x, y)
			}
			return sum
		}))
	}
}

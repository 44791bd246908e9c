package cpu

// #include "kernels.h"
import "C"

import "github.com/mgvision/mgvision/internal/compute"

// tiling divides an area into tiles of one size, cut off at its right and bottom.
type tiling struct{ area, tile compute.Size }

// tileSamples is the least work that is worth handing to another thread.
const tileSamples = 8192

// strips tiles an area for a kernel that keeps a window of rows. Tiles start on even rows, and are
// high enough that the halo rows, which neighbouring tiles compute twice, stay a small share.
func (d *Device) strips(area compute.Size, halo int) tiling {
	columns := max(compute.CeilDiv(area.Width, C.TILE_WIDTH), 1)
	width := compute.RoundUp(max(compute.CeilDiv(area.Width, columns), 1), 12)
	return d.divide(area, width, max(4*halo, compute.CeilDiv(tileSamples, width)))
}

// bands tiles an area into whole rows, where each unit of the area is that many samples of work.
func (d *Device) bands(area compute.Size, samples int) tiling {
	width := max(area.Width, 1)
	return d.divide(area, width, compute.CeilDiv(4*tileSamples, width*samples))
}

// divide aims at four tiles a thread, so that a thread that starts late holds up no other.
func (d *Device) divide(area compute.Size, width, leastHeight int) tiling {
	rows := 1
	if d.threads > 1 {
		rows = compute.CeilDiv(4*d.threads, max(compute.CeilDiv(area.Width, width), 1))
		rows = max(min(rows, area.Height/leastHeight), 1)
	}
	height := compute.RoundUp(max(compute.CeilDiv(area.Height, rows), 1), 2)
	return tiling{area, compute.Size{Width: width, Height: height}}
}

// once is the tiling of a kernel that is called a single time.
var once = tiling{compute.Size{Width: 1, Height: 1}, compute.Size{Width: 1, Height: 1}}

func (t tiling) columns() int { return compute.CeilDiv(t.area.Width, t.tile.Width) }

func (t tiling) count() int { return t.columns() * compute.CeilDiv(t.area.Height, t.tile.Height) }

func (t tiling) bounds(index int) (x0, y0, x1, y1 int) {
	x0, y0 = index%t.columns()*t.tile.Width, index/t.columns()*t.tile.Height
	return x0, y0, min(x0+t.tile.Width, t.area.Width), min(y0+t.tile.Height, t.area.Height)
}

package cpu

// #include "kernels.h"
import "C"

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
)

// tiling divides an area into tiles of one size, cut off at its right and bottom.
type tiling struct{ area, tile compute.Size }

// tileSamples is the least work that is worth handing to another thread.
const tileSamples = 8192

// strips tiles an area for a kernel that keeps a window of rows, and computes a halo of that many rows
// on each side of a tile. Tiles start on even rows.
func (d *Device) strips(area compute.Size, halo int) tiling {
	columns := max(compute.CeilDiv(area.Width, C.TILE_WIDTH), 1)
	width := compute.RoundUp(max(compute.CeilDiv(area.Width, columns), 1), 12)
	return d.divide(area, width, max(2*halo, compute.CeilDiv(tileSamples, width*max(halo/2, 1))), 2*halo)
}

// blockStrips is strips for a kernel whose tiles start on blocks of that side, with a halo of one block.
func (d *Device) blockStrips(area compute.Size, side int) tiling {
	t := d.strips(area, side)
	t.tile = compute.Size{Width: compute.RoundUp(t.tile.Width, 3*side), Height: compute.RoundUp(t.tile.Height, side)}
	return t
}

// bands tiles an area into whole rows, where each unit of the area is that many samples of work.
func (d *Device) bands(area compute.Size, samples int) tiling {
	width := max(area.Width, 1)
	return d.divide(area, width, compute.CeilDiv(4*tileSamples, width*samples), 0)
}

// divide chooses the height that finishes soonest, if each tile costs that many extra rows. Low tiles
// share the work out evenly, and bound the wait for a thread that is late or slow.
func (d *Device) divide(area compute.Size, width, minHeight, extra int) tiling {
	const lateness = 0.3 // in tiles
	columns, height := max(compute.CeilDiv(area.Width, width), 1), max(area.Height, 1)
	best, soonest := height, math.Inf(1)
	for rows := 1; d.threads > 1 && rows*columns <= 8*d.threads && rows*minHeight <= area.Height; rows++ {
		rounds := float64(compute.CeilDiv(rows*columns, d.threads)) + lateness
		if time := rounds * (float64(height)/float64(rows) + float64(extra)); time < soonest {
			best, soonest = compute.CeilDiv(height, rows), time
		}
	}
	return tiling{area, compute.Size{Width: width, Height: compute.RoundUp(best, 2)}}
}

// once is the tiling of a kernel that is called a single time.
var once = tiling{compute.Size{Width: 1, Height: 1}, compute.Size{Width: 1, Height: 1}}

func (t tiling) columns() int { return compute.CeilDiv(t.area.Width, t.tile.Width) }

func (t tiling) count() int { return t.columns() * compute.CeilDiv(t.area.Height, t.tile.Height) }

func (t tiling) bounds(index int) (x0, y0, x1, y1 int) {
	x0, y0 = index%t.columns()*t.tile.Width, index/t.columns()*t.tile.Height
	return x0, y0, min(x0+t.tile.Width, t.area.Width), min(y0+t.tile.Height, t.area.Height)
}

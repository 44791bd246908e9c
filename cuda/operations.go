//go:build cuda

package cuda

// #include "kernels/geometry.h"
import "C"

import "github.com/mgvision/mgvision/internal/compute"

var (
	copyPlane     = declare("copy_plane", C.THREADS)
	mixPlanes     = declare("mix_planes", C.THREADS)
	binNoise      = declare("bin_noise", 8*C.MEASURED_BLOCKS)
	reduceNoise   = declare("reduce_noise", C.THREADS)
	measureBlocks = declare("measure_blocks", 8*C.MEASURED_BLOCKS)
	accumulate    = declare("accumulate", C.THREADS)
	mapNoise      = declare("map_noise", C.THREADS)
	filterDCT     = declare("filter_dct", C.THREADS)
	smoothTV      = declare("smooth_tv", C.THREADS)
	freezeTV      = declare("freeze_tv", C.THREADS)
	coarseGrids   = declare("coarse_grids", C.THREADS)
)

// tiles returns how many tiles of that width and height cover an area, across and down.
func tiles(area compute.Size, width, height int) compute.Size {
	return compute.Size{Width: compute.CeilDiv(area.Width, width), Height: compute.CeilDiv(area.Height, height)}
}

func plain(p compute.Plane) compute.Size { return tiles(p.Size(), C.PLAIN_SIDE, C.PLAIN_SIDE) }

// windows is tiles for a kernel whose windows have that many rows, and a halo on every side.
func windows(p compute.Plane, rows, halo int) compute.Size {
	return tiles(p.Size(), C.WINDOW_COLUMNS-2*halo, rows-2*halo)
}

var oneBlock = compute.Size{Width: 1, Height: 1}

func (d *device) Copy(job compute.Copy) {
	launch(d, copyPlane, job, tiles(job.Out.Size(), 32*C.COPY_BYTES, C.WARPS))
}

func (d *device) Mix(job compute.Mix) { joinOrLaunch(d, C.STEP_MIX, mixPlanes, job, plain(job.Out[0])) }

func (d *device) EstimateNoise(job compute.NoiseEstimation) {
	launch(d, binNoise, job, tiles(job.Blocks(), C.MEASURED_BLOCKS, 1))
	launch(d, reduceNoise, job, oneBlock)
}

func (d *device) MeasureBlocks(job compute.BlockMeasurement) {
	launch(d, measureBlocks, job, tiles(job.Blocks(), C.MEASURED_BLOCKS, 1))
}

func (d *device) Accumulate(job compute.Accumulation) {
	launch(d, accumulate, job, tiles(job.F.Size(), C.ACCUMULATION_SIDE, C.ACCUMULATION_SIDE))
}

func (d *device) MapNoise(job compute.NoiseMap) { launch(d, mapNoise, job, plain(job.Out)) }

func (d *device) FilterDCT(job compute.DCTFilter) {
	launch(d, filterDCT, job, tiles(job.In.Size(), C.DCT_COLUMNS, C.DCT_ROWS))
}

func (d *device) SmoothTV(job compute.TVSmoothing) {
	launch(d, smoothTV, job, windows(job.F, C.TV_ROWS, 2*job.Sweeps))
}

func (d *device) FreezeTV(job compute.TVLinearization) {
	launch(d, freezeTV, job, windows(job.F, C.LINEAR_ROWS, C.RESTRICTION_HALO))
}

func (d *device) RestrictTV(job compute.TVLinearization) {
	collect(d, coarseGrids, C.STEP_RESTRICT_TV, job, windows(job.F, C.LINEAR_ROWS, C.RESTRICTION_HALO))
}

func (d *device) Relax(job compute.Relaxation) {
	if job.Smoother.Lexicographic() {
		d.relaxInOrder(job)
		return
	}
	halo := compute.RoundUp(job.Sweeps, 2)
	if job.Smoother == compute.RedBlack {
		halo = 2 * job.Sweeps
	}
	collect(d, coarseGrids, C.STEP_RELAX, job, windows(job.Mass, C.LINEAR_ROWS, halo))
}

func (d *device) Restrict(job compute.Restriction) {
	collect(d, coarseGrids, C.STEP_RESTRICT, job, windows(job.Mass, C.LINEAR_ROWS, C.RESTRICTION_HALO))
}

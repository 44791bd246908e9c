package denoise

import (
	"github.com/mgvision/mgvision/internal/compute"
)

// field is a progressive picture or one field of an interlaced one, from frame to frame.
type field struct {
	channels [3]channel

	half         compute.Plane    // of the frame's luma
	halfStats    measuredPlane    // of that
	noiseLevels  [2]compute.Plane // the level function at each cell of the luma, and of subsampled chroma
	fullScale    float64          // of the luma, as far as the pictures use it
	hasTwins     bool             // this frame's blocks were compared with the last frame's
	motionSolver motionSolver
}

// channel is one component of a field.
type channel struct {
	component int

	// Of the frame in progress.
	in, before, out compute.Plane // before is the last frame's in, or absent
	noiseLevels     compute.Plane // absent if the noise is the same at any brightness
	strength        float64

	blockStats   measuredPlane
	noise        tracker
	globalChange float64 // see compute.Accumulation
	history      history
}

// active yields the channels that this frame denoises.
func (f *field) active(yield func(*channel) bool) {
	for i := range f.channels {
		if f.channels[i].strength > 0 && !yield(&f.channels[i]) {
			return
		}
	}
}

func (f *field) luma() *channel { return &f.channels[0] }

func (f *field) reset() {
	for i := range f.channels {
		f.channels[i].history.frames = 0
	}
}

// The blocks that are measured on a plane. The luma's give an estimate within about 2%.
const lumaBlocks, otherBlocks = 1500, 400

// measure issues the work that fetches a field's blocks, beside their twins where it has a history.
func (d *Denoiser) measure(f *field, s Settings) {
	f.hasTwins = f.luma().history.frames > 0
	for c := range f.active {
		job, blocks := compute.BlockMeasurement{In: c.in}, otherBlocks
		if c.history.frames > 0 {
			job.Before, job.Motion = c.before, f.motionSolver.vectorsOf(c)
		}
		if c.component == 0 {
			blocks = lumaBlocks
		}
		c.blockStats.measure(d, job, blocks)
	}
	if !f.hasTwins && s.Model == Auto && s.Sigma < 0 {
		f.halfStats.measure(d, compute.BlockMeasurement{In: f.half}, otherBlocks)
	}
}

// isCut reports whether a field shows another scene than its history. The flow says so too when a large
// graphic comes or goes, but then the rest of the picture stays.
func (f *field) isCut() bool {
	if !f.hasTwins || f.motionSolver.light[0].Continuity > 0 {
		return false
	}
	luma := f.luma()
	luma.blockStats.blocks = blockSet(luma.blockStats.blocks).withoutBlank()
	return len(luma.blockStats.blocks) < minBlocks || unexplained(luma.blockStats.blocks, &luma.noise.noise, f.fullScale) > 0.5
}

// mapNoise issues the work that finds the variance of each cell from the brightness of the luma there.
func (d *Denoiser) mapNoise(f *field) {
	luma := f.luma()
	for c := range f.active {
		c.noiseLevels = compute.Plane{}
	}
	if luma.noise.levels == uniform {
		return
	}
	cells, chromaCells := luma.in.Size().Cells(), f.channels[1].in.Size().Cells()
	level := d.filter.scratch(&d.filter.quarter, 2, cells)
	if d.arena.Need(&f.noiseLevels[0], cells); chromaCells != cells && chromaCells.Area() > 0 {
		d.arena.Need(&f.noiseLevels[1], chromaCells)
	}
	if d.arena.Err() != nil {
		return
	}
	halve(d.device, level, f.half)
	d.device.MapNoise(compute.NoiseMap{Out: f.noiseLevels[0], Level: level, Curve: luma.noise.levels, FullScale: float32(f.fullScale)})
	chroma := f.noiseLevels[0]
	if !f.noiseLevels[1].Absent() {
		across, down := d.subsampling()
		chroma = f.noiseLevels[1]
		d.resample(chroma, f.noiseLevels[0], across, down, 1)
	}
	luma.noiseLevels, f.channels[1].noiseLevels, f.channels[2].noiseLevels = f.noiseLevels[0], chroma, chroma
}

package denoise

import (
	"math"
	"slices"

	"github.com/mgvision/mgvision/internal/compute"
)

// measuredPlane is a lattice of measured blocks on one plane.
type measuredPlane struct {
	blocks []compute.BlockStats
	device compute.Addr
}

// minBlocks are needed for any estimate.
const minBlocks = 12

// measure issues the work that fetches up to about that many blocks. An odd spacing keeps them out of step
// with a codec's, whose edges are noise too, and those of a small plane overlap.
func (s *measuredPlane) measure(d *Denoiser, job compute.BlockMeasurement, blocks int) {
	job.Spacing = max(int(math.Ceil(math.Sqrt(float64(job.In.Size().Area())/float64(blocks))))|1, 3)
	count := job.Blocks().Area()
	if count > cap(s.blocks) {
		s.blocks = make([]compute.BlockStats, count)
		s.device = d.arena.Bytes(len(compute.AsBytes(s.blocks)))
	}
	if job.Out, s.blocks = s.device, s.blocks[:count]; d.arena.Err() == nil {
		d.device.MeasureBlocks(job)
		d.device.Download(compute.AsBytes(s.blocks), job.Out)
	}
}

// blockSet is some of a plane's measured blocks. Its methods reorder and change them.
type blockSet []compute.BlockStats

// withoutBlank drops the blocks that cannot show the noise: flat ones, as in black bars, and those in which
// samples tie for an extreme though the block is far from flat, as in graphics and where the picture clips.
func (s blockSet) withoutBlank() blockSet {
	return slices.DeleteFunc(s, func(b compute.BlockStats) bool {
		return b.Ties >= 56 || b.Ties >= 6 && ownPower(&b).mean() > 4
	})
}

// ownPower is that of a block in a single frame, whether or not it has a twin.
func ownPower(b *compute.BlockStats) (p bands) {
	for band := range p {
		p[band] = float64(b.Power[band] + b.Change[band]/2)
	}
	return p
}

func change(b *compute.BlockStats) bands {
	return bands{float64(b.Change[0]), float64(b.Change[1]), float64(b.Change[2])}
}

// detail orders blocks by their texture. It leaves out the high band, which thus stays unbiased.
func detail(b *compute.BlockStats) float64 {
	return float64(10*b.Power[lowBand] + 18*b.Power[middleBand])
}

func brightness(b *compute.BlockStats) float64 { return float64(b.Mean) }

func (s blockSet) mean(of func(*compute.BlockStats) float64) (mean float64) {
	for i := range s {
		mean += of(&s[i])
	}
	return mean / float64(max(len(s), 1))
}

func (s blockSet) meanPower() (mean bands) {
	for band := range mean {
		mean[band] = s.mean(func(b *compute.BlockStats) float64 { return ownPower(b)[band] })
	}
	return mean
}

// flatten scales a level function to a geometric mean of 1 over the blocks, if asked to, and divides their
// powers by it.
func (s blockSet) flatten(levels *levelFunction, fullScale float64, normalize bool) {
	if normalize {
		logs, count := 0.0, 0.0
		for i := 0; i < len(s); i += 1 + len(s)/256 {
			logs, count = logs+math.Log(levels.at(float64(s[i].Mean)/fullScale)), count+1
		}
		for i := range levels {
			levels[i] *= float32(math.Exp(-logs / max(count, 1)))
		}
	}
	for i := range s {
		factor := float32(1 / levels.at(float64(s[i].Mean)/fullScale))
		for band := range s[i].Power {
			s[i].Power[band] *= factor
			s[i].Change[band] *= factor
		}
	}
}

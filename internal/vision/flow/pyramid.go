package flow

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/multigrid"
)

// Pyramid is a picture's brightness from 0 to 255 at every scale. Its memory belongs to an arena.
type Pyramid struct {
	device compute.Device
	arena  *compute.Arena
	size   compute.Size
	levels []compute.Plane // level 0 only where it is needed

	finest int     // the finest level that holds the picture
	step   float32 // what one code of the picture is worth
}

// minSide is the side below which a level is not halved again.
const minSide = 12

// depth returns the number of levels in the pyramid of a picture.
func depth(size compute.Size) int {
	levels := 1
	for ; min(size.Width, size.Height) >= minSide; size = size.Half() {
		levels++
	}
	return levels
}

// NewPyramid returns an empty pyramid for pictures of that size.
func NewPyramid(device compute.Device, arena *compute.Arena, size compute.Size) *Pyramid {
	return &Pyramid{device: device, arena: arena, size: size, levels: make([]compute.Plane, depth(size))}
}

// Build issues the work that fills the levels from finest on with a plane whose largest code is full.
func (p *Pyramid) Build(in compute.Plane, full float32, finest int) error {
	finest = min(finest, len(p.levels)-1)
	for level := min(finest, 1); level < len(p.levels); level++ {
		p.arena.Need(&p.levels[level], multigrid.Grid(p.size, level))
	}
	if err := p.arena.Err(); err != nil {
		return err
	}
	gain := 255 / full
	p.finest, p.step = min(finest, 1), gain
	if finest == 0 {
		convert := compute.Convert(p.levels[0], in)
		convert.Matrix[0][0] = gain
		p.device.Mix(convert)
		in, gain = p.levels[0], 1
	}
	for _, level := range p.levels[1:] {
		p.device.Halve(compute.Halving{Out: level, In: in, Outer: 0.15, Gain: gain})
		in, gain = level, 1
	}
	return nil
}

// noiseShare returns the share of white noise's standard deviation that a level keeps.
func noiseShare(level int) float32 {
	if level == 0 {
		return 0.6 // less than all, since the data term averages over neighbors
	}
	// The coarsest levels get more than that, or a blank picture's flow would drift with its noise.
	return float32(max(0.3*math.Pow(0.45, float64(level-1)), 0.07))
}

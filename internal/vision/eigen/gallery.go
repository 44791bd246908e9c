package eigen

import (
	"math"
	"slices"

	"github.com/mgvision/mgvision/internal/vision/edges"
)

// sample is a shrunk training picture.
type sample struct {
	name    string
	picture []int16
	edges   edges.Picture
	normalization
	step float64 // its mean squared distance from the sample before
}

func newSample(name string, picture []int16) sample {
	sum, squares := 0.0, 0.0
	for _, p := range picture {
		sum, squares = sum+float64(p), squares+float64(p)*float64(p)
	}
	return sample{name: name, picture: picture, normalization: normalize(sum, squares, len(picture))}
}

// at returns a value of the normalized picture.
func (s *sample) at(i int) float64 { return s.gain*float64(s.picture[i]) + s.offset }

func distance(a, b *sample) float64 {
	sum := 0.0
	for i := range a.picture {
		d := a.at(i) - b.at(i)
		sum += d * d
	}
	return sum / float64(len(a.picture))
}

// gallery keeps a bounded number of a label's pictures. When it is full, the one that differs least
// from its predecessor goes, so a long video keeps its variety and loses its still stretches.
type gallery struct {
	samples  []sample
	capacity int
}

func (g *gallery) add(s sample) {
	g.samples = append(g.samples, s)
	g.link(len(g.samples) - 1)
	if len(g.samples) <= g.capacity {
		return
	}
	nearestDuplicate := 0
	for i := range g.samples {
		if g.samples[i].step <= g.samples[nearestDuplicate].step {
			nearestDuplicate = i
		}
	}
	if g.samples = slices.Delete(g.samples, nearestDuplicate, nearestDuplicate+1); nearestDuplicate < len(g.samples) {
		g.link(nearestDuplicate)
	}
}

func (g *gallery) link(i int) {
	if g.samples[i].step = math.Inf(1); i > 0 {
		g.samples[i].step = distance(&g.samples[i-1], &g.samples[i])
	}
}

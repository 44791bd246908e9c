package search

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/clutter"
	"github.com/mgvision/mgvision/internal/vision/edges"
	"github.com/mgvision/mgvision/internal/vision/eigen"
)

// The windows' samples and components, tuned on the public tracking sequences and on logos over the public cameras.
const (
	fineArea, cropComponents, logoComponents = 800, 12, 4
	coarseArea, coarseComponents             = 200, 4
	// A logo's strokes are thin, and it varies little.
	logoCoarseArea, logoCoarseComponents = 320, 2
	// singleVariation is the Variation of a label with one example. The other components then hold only its jitter and
	// its rim, by which any disc would pass for a round logo.
	singleVariation = 0.25
)

// The copies that a label is learned from. Their jitter covers what lies between two places and two levels of a scan.
const (
	copies                               = 384
	jitterAngle, jitterSize, jitterShift = 0.07, 0.06, 0.5 // in radians, of the size, and in samples
	lowestOpacity                        = 0.3
)

// sampler makes the pictures of edges that a target is learned from.
type sampler struct {
	frames  *clutter.Frames
	patches *patches
	random  *rand.Rand
}

// sample is a jittered copy of an example, in both windows.
type sample struct {
	example      int
	fine, coarse []float32
}

// newTarget returns a target with the windows that suit some examples, and no basis yet.
func newTarget(examples []*example) (*eigen.Target, error) {
	median := func(of func(*example) float64) *example {
		return slices.SortedStableFunc(slices.Values(examples), func(a, b *example) int { return cmp.Compare(of(a), of(b)) })[len(examples)/2]
	}
	usual, t := median((*example).aspect), &eigen.Target{Heights: [2]float64{math.Inf(1), 0}}
	for _, e := range examples {
		if ratio := e.aspect() / usual.aspect(); max(ratio, 1/ratio) > maxMismatch {
			return nil, fmt.Errorf("%s is %.0fx%.0f, and %s is %.0fx%.0f; crop them to about the same shape, or give each shape a label of its own",
				e.name, e.width, e.height, usual.name, usual.width, usual.height)
		}
		t.Heights = [2]float64{min(t.Heights[0], e.height), max(t.Heights[1], e.height)}
	}
	sized := median(func(e *example) float64 { return e.width * e.height })
	area := min(fineArea, 0.8*sized.width*sized.height)
	height := math.Round(math.Sqrt(area / usual.aspect()))
	t.Fine = eigen.Window{Width: int(math.Round(height * usual.aspect())), Height: int(height), Components: cropComponents}
	coarse, components := float64(coarseArea), coarseComponents
	if slices.ContainsFunc(examples, func(e *example) bool { return e.alpha != nil }) {
		t.Heights, t.Fine.Components = [2]float64{}, min(logoComponents*len(examples), cropComponents)
		if coarse = logoCoarseArea; len(examples) == 1 {
			components = logoCoarseComponents
		}
	}
	if len(examples) == 1 {
		t.Variation = singleVariation
	}
	t.Ratio = max(math.Sqrt(area/coarse), 1)
	side := func(fine int) int { return max(int(math.Round(float64(fine)/t.Ratio)), compute.ScanCell) }
	t.Coarse = eigen.Window{Width: side(t.Fine.Width), Height: side(t.Fine.Height), Components: components}
	return t, nil
}

// cut returns the edges in a target's windows, of a rendered example. Jitter is from 0 to 1.
func (s *sampler) cut(t *eigen.Target, e *example, rendered *image.Gray, jitter float64) (sample, error) {
	frame, err := s.frames.Upload(rendered)
	if err != nil {
		return sample{}, err
	}
	pixelShape, at := e.placement(rendered, t.Fine.Size())
	if err := s.patches.pyramid.load(frame, compute.Colorimetry{}, rendered.Rect, pixelShape); err != nil {
		return sample{}, err
	}
	within := func(bound float64) float64 { return jitter * bound * (2*s.random.Float64() - 1) }
	s.patches.begin()
	for _, w := range []struct {
		compute.Size
		step float64
	}{{t.Fine.Size(), 1}, {t.Coarse.Size(), t.Ratio}} {
		moved := pose{within(jitterShift * w.step), within(jitterShift * w.step), w.step * (1 + within(jitterSize)), within(jitterAngle)}
		s.patches.cut(at.then(moved), w.Size, compute.EdgeRadius)
	}
	pictures, err := s.patches.fetch()
	if err != nil {
		return sample{}, err
	}
	var fine, coarse edges.Picture
	pictures[0].InsetTo(&fine, compute.EdgeRadius)
	pictures[1].InsetTo(&coarse, compute.EdgeRadius)
	return sample{fine: fine.Values, coarse: coarse.Values}, nil
}

// isFlat reports whether an example has too few edges to be found by, on any background.
func (s *sampler) isFlat(e *example) (bool, error) {
	t, err := newTarget([]*example{e})
	if err != nil {
		return false, err
	}
	for _, level := range []byte{0, 255} {
		rendered := e.gray
		if e.alpha != nil {
			rendered = &image.Gray{Pix: slices.Repeat([]byte{level}, len(e.gray.Pix)), Stride: e.gray.Stride, Rect: e.gray.Rect}
			e.stamp(rendered, image.Point{}, 1)
		}
		cut, err := s.cut(t, e, rendered, 0)
		if err != nil || edges.Dot(cut.fine, cut.fine) > 3*energyFloor(t.Fine.Size()) {
			return false, err
		}
	}
	return true, nil
}

// samples returns as many copies of each example. The first ones are the examples in turn, with no jitter.
func (s *sampler) samples(t *eigen.Target, examples []*example) ([]sample, error) {
	all := make([]sample, compute.RoundUp(copies, len(examples)))
	for i := range all {
		e, jitter := examples[i%len(examples)], float64(min(i/len(examples), 1))
		var err error
		if all[i], err = s.cut(t, e, e.render(s.random, max(lowestOpacity, 1-jitter)), jitter); err != nil {
			return nil, err
		}
		all[i].example = i % len(examples)
	}
	return all, nil
}

// learn returns a copy of a target with the bases of some samples.
func learn(shape *eigen.Target, samples []sample) *eigen.Target {
	t := *shape
	var fine, coarse [][]float32
	for _, s := range samples {
		fine, coarse = append(fine, s.fine), append(coarse, s.coarse)
	}
	t.Fine.Basis, t.Coarse.Basis = principalComponents(fine, t.Fine.Components), principalComponents(coarse, t.Coarse.Components)
	negative := 0
	for _, picture := range fine {
		if edges.Dot(picture, t.Fine.Component(0)) < 0 {
			negative++
		}
	}
	t.EitherSign = negative > len(fine)/7
	return &t
}

// principalComponents returns the leading components of the pictures' directions, by orthogonal iteration. No mean is
// taken out, so the first is their common part. One with variance λ has the length √(λ/(λ + shrinkage)), so that a
// window gains little from a direction in which the thing seldom varies.
func principalComponents(pictures [][]float32, count int) []float32 {
	const rounds, shrinkage = 12, 0.005
	length, random := len(pictures[0]), rand.New(rand.NewPCG(1, 1))
	basis, next, variances := make([]float32, count*length), make([]float32, length), make([]float64, count)
	weights := make([]float32, len(pictures))
	for i, p := range pictures {
		weights[i] = 1 / (edges.Dot(p, p) + floorShare*float32(length)) / float32(len(pictures))
		edges.AddScaled(basis, weights[i], p)
	}
	for i := length; i < len(basis); i++ {
		basis[i] = float32(random.NormFloat64())
	}
	for range rounds {
		for k := range count {
			row := basis[k*length:][:length]
			clear(next)
			for i, p := range pictures {
				edges.AddScaled(next, weights[i]*edges.Dot(p, row), p)
			}
			for earlier := range slices.Chunk(basis[:k*length], length) {
				edges.AddScaled(next, -edges.Dot(next, earlier), earlier)
			}
			variances[k] = math.Sqrt(float64(edges.Dot(next, next)))
			clear(row)
			edges.AddScaled(row, float32(1/(variances[k]+1e-12)), next)
		}
	}
	for i := range basis {
		variance := variances[i/length]
		basis[i] *= float32(math.Sqrt(variance / (variance + shrinkage)))
	}
	return basis
}

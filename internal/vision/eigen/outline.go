package eigen

import (
	"math"
	"slices"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/edges"
)

// outline is the edges that a fixed view's pictures have in common. An eigenspace cannot tell them from what varies, so
// it takes a background for the logo that stood on it, and it takes neither a shift nor a cover. The outline does both.
type outline struct {
	Presence float64 `json:"presence"` // the least of a match
	Cosine   float64 `json:"cosine"`   // from which it is a match whatever the error; above 1 for never

	edges []float32 // the mean of the pictures'
}

const (
	outlineSide  = 32
	outlineReach = 4 // the samples by which a picture may have moved
)

func outlineSize(size compute.Size) compute.Size {
	return compute.Size{Width: min(size.Width, outlineSide), Height: min(size.Height, outlineSide)}
}

// likeness compares a picture's edges e with an outline m, at the shift that suits them best.
type likeness struct {
	presence float64 // e·m/‖m‖²: the share of the outline that is there, whatever else is
	cosine   float64
}

// comparer holds only scratch memory.
type comparer struct {
	correlator edges.Correlator
	padded     edges.Picture
}

func (c *comparer) compare(picture edges.Picture, outline []float32) likeness {
	picture.InsetTo(&c.padded, -outlineReach)
	product, _ := c.correlator.Best(c.padded, edges.Picture{Size: picture.Size, Values: outline})
	own, other := float64(edges.Dot(outline, outline))+1e-6, float64(edges.Dot(picture.Values, picture.Values))+1e-6
	return likeness{float64(product) / own, min(float64(product)/math.Sqrt(own*other), 1)}
}

func meanEdges(samples []sample) []float32 {
	mean := make([]float32, len(samples[0].edges.Values))
	for _, s := range samples {
		edges.AddScaled(mean, 1/float32(len(samples)), s.edges.Values)
	}
	return mean
}

// heldOutLikenesses compares each picture with the outline of the other folds, or a single one with itself.
func heldOutLikenesses(samples []sample) (all []likeness) {
	var c comparer
	if len(samples) == 1 {
		return []likeness{c.compare(samples[0].edges, samples[0].edges.Values)}
	}
	for first, end := range folds(len(samples)) {
		mean := meanEdges(slices.Concat(samples[:first], samples[end:]))
		for _, s := range samples[first:end] {
			all = append(all, c.compare(s.edges, mean))
		}
	}
	return all
}

// These were tuned on the public faces, and on logos and shifts over the public cameras.
const (
	presenceShare = 0.75 // of the least presence among a label's own pictures, which a match needs
	cosineShare   = 0.6  // of their median cosine, from which a picture is a match by its edges alone
	minCosine     = 0.4
	strangerGap   = 0.25 // of the way from the best stranger's cosine to 1, which that limit keeps
	exactError    = 0.03 // within which a picture is a match without its edges
)

// newOutline returns the outline of a label, with the limits that its own pictures give.
func newOutline(samples []sample, heldOut []likeness) *outline {
	const faint = 0.03 // the mean square of edges that are only noise or shading; a busy picture has 0.8
	o := &outline{Cosine: 2, edges: meanEdges(samples)}
	if edges.Dot(o.edges, o.edges) < faint*float32(len(o.edges)) {
		return o
	}
	var presences, cosines []float64
	for _, l := range heldOut {
		presences, cosines = append(presences, l.presence), append(cosines, l.cosine)
	}
	o.Presence, o.Cosine = presenceShare*min(max(slices.Min(presences), 0), 1), max(cosineShare*Quantile(cosines, 0.5), minCosine)
	return o
}

// Package eigen recognizes pictures by eigenspaces, after Fung and Mann: each label has the mean and
// the leading principal components of its pictures, and the label that reconstructs a picture best wins.
//
// Means and components are rows of int8, and a device multiplies them all by the raw picture in exact
// integers. Normalizing the picture, subtracting the mean and correcting for the rounding of the rows
// are all linear, so they are done afterwards, on those few products.
package eigen

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/area"
)

// The limits of a model.
const (
	MaxBytes      = 8 << 30
	MaxSide       = 2048 // of its pictures
	MaxComponents = 255
)

// Model is a set of eigenspaces. It never changes, and any number of goroutines may use it.
type Model struct {
	Size   compute.Size // to which pictures are scaled, unless it Searches
	Region area.Rect    // of the frame, on which it was trained
	Labels []Label

	ratio  float64 // see choose
	image  []byte  // the file, outside Go's heap
	matrix []byte  // every label's rows, within image
	users  atomic.Int32
	key    fileKey
}

// Label is one eigenspace.
type Label struct {
	Name       string
	Components int
	Views      []string // the names of its training pictures
	Threshold  float64  // the largest error that is a match
	Target     *Target  // if it is searched for; it then has no rows and no tables

	outline *outline // nil in version 1
	row     int      // the first of its rows in the matrix: the mean's, and then the components'
	tables
}

// tables are a label's numbers, as views of one list. With R its rows, x a normalized picture and
// m the mean, the coefficients are whiten·R[1:]·x − center.
type tables struct {
	head   *[3]float64 // m's scale from int8, Σ m, and Σ m²
	whiten []float64   // K×K
	center []float64   // whiten·R[1:]·m
	ones   []float64   // whiten·R[1:]·(1, 1, …)
	views  []float64   // each view's K coefficients
}

func tableLength(components, views int) int { return 3 + components*(components+2+views) }

func splitTables(numbers []float64, k int) tables {
	rest := numbers[3+k*k:]
	return tables{(*[3]float64)(numbers), numbers[3:][:k*k], rest[:k], rest[k : 2*k], rest[2*k:]}
}

// rowLength returns the samples in a row for pictures of that size. Zeros pad it.
func rowLength(size compute.Size) int { return compute.RoundUp(size.Area(), compute.ProjectionAlign) }

// PictureSize returns the size of a label's pictures.
func (m *Model) PictureSize(label int) compute.Size {
	if t := m.Labels[label].Target; t != nil {
		return t.Fine.Size()
	}
	return m.Size
}

// Pictures returns the number of a label's pictures.
func (m *Model) Pictures(label int) int {
	if t := m.Labels[label].Target; t != nil {
		return t.Fine.Components
	}
	return 1 + m.Labels[label].Components
}

// Picture returns a label's mean, for an index of 0, or one of its components, from −127 to 127. A Target's are of edges.
func (m *Model) Picture(label, index int) []int8 {
	if t := m.Labels[label].Target; t != nil {
		values := t.Fine.Component(index)
		picture, peak := make([]int8, len(values)), max(slices.Max(values), -slices.Min(values), 1e-9)
		for i, v := range values {
			picture[i] = int8(127 * v / peak)
		}
		return picture
	}
	row := m.matrix[(m.Labels[label].row+index)*rowLength(m.Size):][:m.Size.Area()]
	picture := make([]int8, len(row))
	copy(compute.AsBytes(picture), row)
	return picture
}

// Flat reports whether a label's mean has no contrast, and if so its brightness from 0 to 1.
func (m *Model) Flat(label int) (brightness float64, flat bool) {
	head, samples := m.Labels[label].head, float64(m.Size.Area())
	level := head[1] / samples
	return min(max(level-1, 0)/8, 1), level > 0.5 && head[2]/samples-level*level < 0.1
}

// A shrunk picture has brightness from 0 to white.
const (
	codesPerStep = 64
	white        = 255 * codesPerStep
)

// normalization turns a shrunk picture p into gain·p + offset, which has zero mean and unit variance,
// whatever the light. A flat picture has no variance to scale, and gets a level by its brightness instead.
type normalization struct{ gain, offset float64 }

func normalize(sum, squares float64, samples int) normalization {
	const flat = 3 * codesPerStep // the standard deviation below which a picture counts as flat
	mean := sum / float64(samples)
	padded := max(squares/float64(samples)-mean*mean, 0) + flat*flat
	share := flat * flat / padded
	flatness := share * share
	gain := math.Sqrt((1 - flatness) / padded)
	return normalization{gain, flatness*(1+8*mean/white) - gain*mean}
}

// score returns the label's mean squared reconstruction error, and fills in its coefficients.
// products are its rows' with the shrunk picture; squares is the normalized picture's with itself.
func (l *Label) score(products []int64, n normalization, squares float64, samples int, coefficients []float64) float64 {
	distance := squares - 2*(n.gain*l.head[0]*float64(products[0])+n.offset*l.head[1]) + l.head[2]
	for i := range l.Components {
		sum := 0.0
		for j, weight := range l.whiten[i*l.Components:][:i+1] {
			sum += weight * float64(products[1+j])
		}
		coefficients[i] = n.gain*sum + n.offset*l.ones[i] - l.center[i]
		distance -= coefficients[i] * coefficients[i]
	}
	return max(distance, 0) / float64(samples)
}

// closestView returns the training picture whose coefficients are nearest.
func (l *Label) closestView(coefficients []float64) string {
	best, minimum := 0, math.Inf(1)
	for view := range l.Views {
		distance := 0.0
		for i, c := range l.views[view*l.Components:][:l.Components] {
			distance += (c - coefficients[i]) * (c - coefficients[i])
		}
		if distance < minimum {
			best, minimum = view, distance
		}
	}
	return l.Views[best]
}

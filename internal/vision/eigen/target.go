package eigen

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/area"
)

// Target is what a label that is searched for looks like, as eigenspaces of its edges. Package search makes and uses it.
type Target struct {
	Fine       Window     `json:"fine"`        // is the thing's box, and decides
	Coarse     Window     `json:"coarse"`      // has the same center, and proposes places
	Ratio      float64    `json:"ratio"`       // the fine samples across a coarse one
	Heights    [2]float64 `json:"heights"`     // of the smallest and the largest crop, in pixels; zeros for a logo
	EitherSign bool       `json:"either-sign"` // it is lighter than some backgrounds, and darker than others
	Follow     float64    `json:"follow"`      // the largest robust error with which a find is followed

	// Variation is the most that Fine's other components may explain, over what the first does; 0 for any.
	Variation float64 `json:"variation"`

	Views []float32 `json:"-"` // each view's coefficients in Fine
}

// IsLogo reports whether it was learned from a picture with alpha, whose size says nothing.
func (t *Target) IsLogo() bool { return t.Heights[1] == 0 }

// Window is an eigenspace of pictures of edges.
type Window struct {
	Width      int `json:"width"`
	Height     int `json:"height"`
	Components int `json:"components"`

	// Basis holds the components in turn. They are orthogonal, and those that the thing has little of are shorter than 1.
	Basis []float32 `json:"-"`
}

// Size returns the size of the window's pictures.
func (w *Window) Size() compute.Size { return compute.Size{Width: w.Width, Height: w.Height} }

// Component returns one picture of the basis.
func (w *Window) Component(k int) []float32 { return w.Basis[k*w.Width*w.Height:][:w.Width*w.Height] }

func (w *Window) invalid() bool {
	return min(w.Width, w.Height) < compute.ScanCell || max(w.Width, w.Height) > compute.MaxWindowSide ||
		w.Size().Area() > compute.MaxWindowArea || w.Components < 1 || w.Components > MaxComponents
}

func (t *Target) invalid() bool {
	return t.Fine.invalid() || t.Coarse.invalid() || t.Ratio < 1 || t.Ratio > 4 || t.Variation < 0 ||
		t.Heights[0] < 0 || t.Heights[0] > t.Heights[1] || t.Heights[1] > 4*compute.MaxSide
}

// ClosestView returns the training picture of a label with a Target whose coefficients point most nearly the same way.
func (l *Label) ClosestView(coefficients []float32) string {
	best, maximum := 0, math.Inf(-1)
	for view := range l.Views {
		product, squares := 0.0, 1e-9
		for i, c := range l.Target.Views[view*len(coefficients):][:len(coefficients)] {
			product, squares = product+float64(c*coefficients[i]), squares+float64(c*c)
		}
		if cosine := product / math.Sqrt(squares); cosine > maximum {
			best, maximum = view, cosine
		}
	}
	return l.Views[best]
}

// Searches reports whether the model's labels have a Target, and not a fixed view.
func (m *Model) Searches() bool { return m.Labels[0].Target != nil }

// NewSearchModel returns the model of labels that have a Target. The caller must Release it.
func NewSearchModel(labels []Label) (*Model, error) {
	x := index{Region: [4]float64{area.Whole.Left, area.Whole.Top, area.Whole.Right, area.Whole.Bottom}}
	for _, l := range labels {
		x.Labels = append(x.Labels, indexLabel{Name: l.Name, Threshold: l.Threshold, Views: l.Views, Target: l.Target})
	}
	return assemble(&x, make([][]byte, len(labels)), make([][]float64, len(labels)))
}

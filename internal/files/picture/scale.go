package picture

import (
	"math"
	"slices"

	"github.com/mgvision/mgvision/internal/files/tiff"
)

// scale maps a TIFF's values to 16-bit levels.
type scale struct{ black, white float64 }

// position is 0 for black and 1 for white.
func (s scale) position(v float64) float64 { return (v - s.black) / (s.white - s.black) }

// level clips, and takes NaN for black.
func (s scale) level(v float64) uint16 {
	if x := s.position(v); x > 0 {
		return uint16(min(x, 1)*0xffff + 0.5)
	}
	return 0
}

func (s scale) orientedFor(p *tiff.Page) scale {
	if p.Photometric == tiff.WhiteIsZero {
		return scale{s.white, s.black}
	}
	return s
}

// hasFixedScale reports whether each value that the page can hold has a level of its own.
func hasFixedScale(p *tiff.Page) bool { return p.Format == tiff.Unsigned && p.Bits <= 16 }

func fixedScale(p *tiff.Page) scale { return scale{0, float64(int(1)<<p.Bits - 1)}.orientedFor(p) }

// isData reports false for NaN, and for the huge numbers that mark missing data.
func isData(v float64) bool { return math.Abs(v) < 1e30 }

// valueRange returns the range of some samples of each pixel, without the few that lie far from all others.
func valueRange(p *tiff.Page, first, count int) (low, high float64) {
	const wanted, tail = 1 << 16, 1000 // values looked at; one in a tail may be an outlier
	pixels := p.Width * p.Height
	var values []float64
	for i := 0; i < pixels; i += pixels*count/wanted | 1 {
		for k := range count {
			if v := p.At(i*p.Samples + first + k); isData(v) {
				values = append(values, v)
			}
		}
	}
	if len(values) == 0 {
		return 0, 0
	}
	slices.Sort(values)
	last := len(values) - 1
	low, high = values[last/tail], values[last-last/tail]
	if reach := 4 * (high - low); reach > 0 { // as far as stars may stand above a sky that is still resolved
		return max(values[0], low-reach), min(values[last], high+reach)
	}
	return values[0], values[last]
}

package picture

import (
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mgvision/mgvision/internal/files/tiff"
)

// Stack is a TIFF whose pages are filtered in their own type, and written with their own tags.
type Stack struct {
	reader *Reader
	// Order says which pages show the same thing.
	Order tiff.Order
}

// Stack returns nil unless the file is a TIFF whose samples are amounts, as those of a palette are not.
// ImageJ's palettes only tint what is an amount.
func (r *Reader) Stack() *Stack {
	if r.stack == nil || r.stack.First.Photometric == tiff.Palette && !tiff.IsImageJ(r.stack.First.Description) {
		return nil
	}
	return &Stack{r, tiff.OrderOf(r.stack.First.Description, r.pages)}
}

// Page returns page i upright, for a file of that name.
func (s *Stack) Page(i int, name string) (*tiff.Page, error) {
	page, err := s.reader.uprightPage(i)
	if err != nil {
		return nil, s.reader.explain(i, err)
	}
	page.Description = tiff.Renamed(page.Description, filepath.Base(s.reader.name), filepath.Base(name))
	return page, nil
}

// NewWriter starts a file that stores its numbers as the stack's does.
func (s *Stack) NewWriter(file *os.File) *tiff.Writer {
	return tiff.NewWriter(file, s.reader.stack.Encoding, s.reader.pages)
}

// Losses says what such a file does not keep, a sentence for each thing.
func (s *Stack) Losses() (losses []string) {
	if s.reader.stack.Skipped > 0 {
		losses = append(losses, "thumbnails and masks are left out")
	}
	if lost := s.reader.stack.First.Lost; len(lost) > 0 {
		losses = append(losses, "these tags are not kept: "+strings.Join(lost, ", "))
	}
	return losses
}

// Layer is the samples of each pixel that make one picture: red, green and blue, or any other sample alone.
type Layer struct {
	first, count int
	scale        *scale
}

// Layers returns all of a page but its alpha.
func (s *Stack) Layers() []Layer {
	var layers []Layer
	page := s.reader.stack.First
	for first := 0; first < page.Samples; first += layers[len(layers)-1].count {
		if layers = append(layers, Layer{first: first, count: 1}); first == 0 && page.Photometric == tiff.RGB {
			layers[0].count = 3
		}
	}
	return slices.DeleteFunc(layers, func(l Layer) bool { return l.first == page.Alpha() })
}

// Reset has the next page choose its scale afresh.
func (l *Layer) Reset() { l.scale = nil }

// Extract returns the layer of a page, and whether its scale differs from that of the page before.
func (l *Layer) Extract(page *tiff.Page) (p *Picture, rescaled bool) {
	rescaled = l.fit(page)
	formats := map[int]Format{1: Gray16, 3: ARGB64}
	if page.Bits == 8 && hasFixedScale(page) {
		formats = map[int]Format{1: Gray8, 3: RGB}
	}
	format := formats[l.count]
	p, _ = New(format, page.Width, page.Height) // Open has accepted the size
	levels := [3]uint16{0x8000, 0x8000, 0x8000}
	for y := range p.Height {
		row := p.Row(y)
		for x := range p.Width {
			for k := range l.count {
				if v := page.At((y*p.Width+x)*page.Samples + l.first + k); isData(v) { // a gap repeats its neighbor
					levels[k] = l.scale.level(v)
				}
			}
			format.put(row, x, color.NRGBA64{R: levels[0], G: levels[1], B: levels[2], A: 0xffff})
		}
	}
	return p, rescaled
}

// fit keeps the scale while the page's values lie within it and use a fair part of it.
func (l *Layer) fit(page *tiff.Page) (changed bool) {
	const margin, minShare = 0.25, 1.0 / 32
	if hasFixedScale(page) {
		l.scale = new(fixedScale(page))
		return false
	}
	low, high := valueRange(page, l.first, l.count)
	if s := l.scale; s != nil {
		if a, b := s.position(low), s.position(high); min(a, b) >= 0 && max(a, b) <= 1 && max(a-b, b-a) >= minShare {
			return false
		}
	}
	room := margin * (high - low)
	if room == 0 {
		room = max(high, -high, 1)
	}
	black := low - room
	if low >= 0 { // counts of light keep their zero
		black = max(black, 0)
	}
	changed, l.scale = l.scale != nil, new(scale{black, high + room}.orientedFor(page))
	return changed
}

// Merge adds to the page what a filter changed in the extracted picture. So the page keeps the precision
// that the picture lacks, and what lies outside the scale stays as it is.
func (l *Layer) Merge(page *tiff.Page, before, after *Picture) {
	step := (l.scale.white - l.scale.black) / 0xffff
	for y := range before.Height {
		was, is := before.Row(y), after.Row(y)
		for x := range before.Width {
			a, b := before.Format.get(was, x), after.Format.get(is, x)
			for k := range l.count {
				i := (y*before.Width+x)*page.Samples + l.first + k
				if v := page.At(i); a[k] != b[k] && l.scale.position(v) >= 0 && l.scale.position(v) <= 1 {
					page.Set(i, v+(float64(b[k])-float64(a[k]))*step)
				}
			}
		}
	}
}

package matching

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mgvision/mgvision/elements/internal/base"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/search"
)

// finds searches a frame, and follows what it has found.
type finds struct {
	*search.Searcher
	session  *session
	firstID  int // ids go on from those of the searcher before
	settings search.Settings
	searched bool // this frame
}

func (p *finds) plan(j *job, s *Settings) (work bool) {
	p.settings = search.Settings{
		Region: cmp.Or(s.part, area.Whole), OnlyNear: s.ROIType != "", Near: j.boxes,
		MinSize: s.MinSize, MaxSize: s.MaxSize, Threshold: s.Threshold, Elapsed: j.elapsed,
	}
	p.searched = false
	return !p.settings.OnlyNear || len(j.boxes) > 0 || !p.Idle()
}

func (p *finds) process(f *base.Frame) error {
	p.keepSizesInOrder(f.Element)
	p.settings.PixelShape, p.searched = f.Element.PixelShape(), true
	if err := p.Process(&f.In, f.Element.Colorimetry(), p.settings); err != nil {
		return err
	}
	if unfit := p.Unfit(); len(unfit) > 0 && !p.session.warnedOfSizes {
		p.session.warnedOfSizes = true
		f.Element.Warn(fmt.Errorf("%q cannot be found in this region of a %dx%d frame, at the sizes that are searched; "+
			"set min-size and max-size to its height, as fractions of the frame's", unfit[0], f.In.Width, f.In.Height))
	}
	return nil
}

// keepSizesInOrder goes on with the earlier sizes while min-size is above max-size, as it may be between setting the two.
func (p *finds) keepSizesInOrder(element gstbridge.Element) {
	s, kept := &p.settings, p.session
	err := checkSizes(s.MinSize, s.MaxSize)
	if err == nil {
		kept.minSize, kept.maxSize = s.MinSize, s.MaxSize
	} else if !kept.sizesCrossed {
		element.Warn(fmt.Errorf("%w (the earlier sizes stay in use)", err))
	}
	s.MinSize, s.MaxSize, kept.sizesCrossed = kept.minSize, kept.maxSize, err != nil
}

func (p *finds) collect(o *frameResult, _ *Settings) {
	o.byRegion, o.searched, o.best, o.results = true, true, result{}, o.results[:0]
	var labels []string
	if p.searched {
		o.best = p.Best()
		for _, f := range p.Finds() {
			f.ID += p.firstID
			o.results, labels, p.session.lastID = append(o.results, f), append(labels, f.Label), max(p.session.lastID, f.ID)
			o.best = o.results[0]
		}
	}
	slices.Sort(labels)
	o.state = strings.Join(labels, "\x00")
}

package matching

import (
	"cmp"
	"fmt"
	"image"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/overlay"
)

// draw outlines each result of a frame, and names it. The part is the one that a fixed view is matched in.
func (o *frameResult) draw(to *overlay.Overlay, size compute.Size, part area.Rect) {
	to.Reset(size)
	for _, r := range o.results {
		text, color := cmp.Or(r.Label, "(unknown)"), overlay.Distinct(r.ID)
		switch {
		case !o.byRegion:
			r.Box = part.Pixels(size.Width, size.Height)
		case o.searched:
			text += fmt.Sprintf(" #%d", r.ID)
		}
		if r.Label == "" {
			color = overlay.Color{0.7, 0.7, 0.7}
		}
		if r.Box != (image.Rectangle{}) {
			to.Box(color, 2, r.Box)
			to.Label(color, overlay.Point{X: float32(r.Box.Min.X), Y: float32(r.Box.Min.Y)}, text)
		}
	}
}

package demo

import (
	"context"

	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/media"
)

// remaker drops every second frame and has mgframerate make it again. That takes a later frame,
// so it has a pipeline of its own, and runs two frames behind.
type remaker struct {
	filter *media.Filter
	first  *picture.Picture
}

// next returns what to show in place of frame n.
func (m *remaker) next(ctx context.Context, n int, frame *picture.Picture) (_ *picture.Picture, err error) {
	if n == 0 {
		m.first = frame
		if m.filter, err = media.NewFilter(ctx, "", media.Element{Factory: "mgframerate", Properties: map[string]string{"rate": "0.5"}}); err != nil {
			return nil, err
		}
	}
	if n%2 == 0 {
		err = m.filter.Feed(ctx, frame)
	}
	if n < 2 || err != nil {
		return m.first, err
	}
	return m.filter.Next(ctx)
}

func (m *remaker) close() {
	if m.filter != nil {
		m.filter.Close()
	}
}

package pipelines

import (
	"context"

	"github.com/mgvision/mgvision/internal/files/atomicfile"
	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/files/tiff"
	"github.com/mgvision/mgvision/internal/gst/media"
)

// The channels of a stack have a history each only while there are no more than this, of no more pixels in all.
const maxHistories, maxHistoryPixels = 32, 1 << 26

// history is one channel of a stack, with the instance of the element that remembers it.
type history struct {
	layer  picture.Layer
	filter *media.Filter
}

// writeStack filters a TIFF in its own sample type, a page at a time and each channel apart.
func (j job) writeStack(ctx context.Context, reader *picture.Reader, file *atomicfile.File) ([]string, error) {
	stack := reader.Stack()
	page, err := stack.Page(0, file.Path())
	if err != nil {
		return nil, err
	}
	order, layers := stack.Order, stack.Layers()
	count := order.Lanes * len(layers)
	if order.Run == 1 || count > maxHistories || count > 1 && count*page.Width*page.Height > maxHistoryPixels {
		order = tiff.Order{Lanes: 1, Run: 1}
	}
	histories := make([]history, order.Lanes*len(layers))
	for i := range histories {
		if histories[i].layer = layers[i%len(layers)]; i > 0 && order.Run == 1 {
			histories[i].filter = histories[0].filter
			continue
		}
		if histories[i].filter, err = media.NewFilter(ctx, reader.Name(), j.filter); err != nil {
			return nil, err
		}
		defer histories[i].filter.Close() //nolint:gocritic // each serves to the last page
	}
	writer := stack.NewWriter(file.File)
	defer writer.Close()
	for i := range reader.Pages() {
		if i > 0 {
			if page, err = stack.Page(i, file.Path()); err != nil {
				return nil, err
			}
		}
		lane, starts := order.Place(i)
		for k := range layers {
			if err := histories[lane*len(layers)+k].apply(ctx, page, starts); err != nil {
				return nil, err
			}
		}
		if err := writer.Write(page); err != nil {
			return nil, atomicfile.Explain(file.Path(), err)
		}
		j.progress(i+1, float64(i+1)/float64(reader.Pages()))
	}
	return stack.Losses(), nil
}

func (h *history) apply(ctx context.Context, page *tiff.Page, starts bool) error {
	if starts {
		h.layer.Reset()
	}
	before, rescaled := h.layer.Extract(page)
	if starts || rescaled {
		h.filter.Restart()
	}
	after, err := h.filter.Apply(ctx, before)
	if err == nil {
		h.layer.Merge(page, before, after)
	}
	return err
}

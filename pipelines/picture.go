package pipelines

import (
	"context"

	"github.com/mgvision/mgvision/internal/atomicfile"
	"github.com/mgvision/mgvision/internal/media"
	"github.com/mgvision/mgvision/internal/picture"
)

// picture sends every page of a picture file through one instance of the element.
func (j job) picture(ctx context.Context, in, out string) error {
	reader, err := picture.Open(in)
	if err != nil {
		return err
	}
	defer reader.Close()
	file, err := atomicfile.Create(out, in)
	if err != nil {
		return err
	}
	defer file.Discard()
	pages := reader.Pages()
	writer, err := picture.NewWriter(file, out, pages)
	if err != nil {
		return atomicfile.Explain(out, err)
	}
	filter, err := media.NewFilter(ctx, in, j.filter)
	if err != nil {
		return err
	}
	defer filter.Close()

	var losses []string
	for i := range pages {
		page, err := reader.Page(i)
		if err != nil {
			return err
		}
		if page, err = filter.Apply(ctx, page); err != nil {
			return err
		}
		if err := writer.Write(page); err != nil {
			return atomicfile.Explain(out, err)
		}
		losses = append(losses, writer.Losses(page)...)
		j.progress(i+1, float64(i+1)/float64(pages))
	}
	if err := file.Commit(ctx); err != nil {
		return err
	}
	for _, loss := range losses {
		j.notice(out + ": " + loss)
	}
	return nil
}

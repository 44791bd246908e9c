package pipelines

import (
	"context"

	"github.com/mgvision/mgvision/internal/files/atomicfile"
	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/media"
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

// eachPage shows visit the pictures in a file. Pages count from 1 in a stack;
// a file's only picture is page 0.
func eachPage(path string, visit func(page int, p *picture.Picture) error) error {
	reader, err := picture.Open(path)
	if err != nil {
		return err
	}
	defer reader.Close()
	first := min(reader.Pages()-1, 1)
	for i := range reader.Pages() {
		p, err := reader.Page(i)
		if err != nil {
			return err
		}
		if err := visit(first+i, p); err != nil {
			return err
		}
	}
	return nil
}

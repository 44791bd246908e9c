package pipelines

import (
	"context"
	"slices"

	"github.com/mgvision/mgvision/internal/files/atomicfile"
	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/media"
)

// picture sends every page of a picture file through the element.
func (j job) picture(ctx context.Context, in, out string) error {
	reader, err := picture.OpenAny(ctx, in)
	if err != nil {
		return err
	}
	defer reader.Close()
	file, err := atomicfile.Create(out, in)
	if err != nil {
		return err
	}
	defer file.Discard()
	write := j.writePages
	if j.keepsSamples && reader.Stack() != nil && picture.IsTIFF(out) {
		write = j.writeStack
	}
	losses, err := write(ctx, reader, file)
	if err != nil {
		return err
	}
	if err := file.Commit(ctx); err != nil {
		return err
	}
	for _, loss := range losses {
		j.notice(out + ": " + loss)
	}
	return nil
}

// writePages sends the pages, as they look, through one instance of the element.
func (j job) writePages(ctx context.Context, reader *picture.Reader, file *atomicfile.File) (losses []string, err error) {
	pages := reader.Pages()
	writer, err := picture.NewWriter(file.File, file.Path(), pages)
	if err != nil {
		return nil, atomicfile.Explain(file.Path(), err)
	}
	defer writer.Close()
	filter, err := media.NewFilter(ctx, reader.Name(), j.filter)
	if err != nil {
		return nil, err
	}
	defer filter.Close()
	for i := range pages {
		page, err := reader.Page(i)
		if err != nil {
			return nil, err
		}
		if page, err = filter.Apply(ctx, page); err != nil {
			return nil, err
		}
		if err := writer.Write(page); err != nil {
			return nil, atomicfile.Explain(file.Path(), err)
		}
		for _, loss := range writer.Losses(page) {
			if !slices.Contains(losses, loss) {
				losses = append(losses, loss)
			}
		}
		j.progress(i+1, float64(i+1)/float64(pages))
	}
	return losses, nil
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

package pipelines

import (
	"context"
	"errors"
	"fmt"

	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/files/pipe"
	"github.com/mgvision/mgvision/internal/gst/media"
)

// checkDrawing refuses what cannot be drawn, before any input is matched.
func checkDrawing(inputs []string, out string) error {
	if len(inputs) != 1 {
		return fmt.Errorf("%s: it shows one input, and there are %d", out, len(inputs))
	}
	path, kind, err := examine(inputs[0])
	switch still := kind == fileInput && isStill(path); {
	case err != nil:
		return err
	case kind == streamInput && path != "":
		return fmt.Errorf("%s: drawing reads the input twice, which a pipe does not allow; save it as a file", path)
	case still && !picture.CanWrite(out):
		return fmt.Errorf("%s: the input is a picture; end the name in %s", out, picture.Extensions)
	case out == pipe.Standard:
		return errors.New("standard output is for the results; name a file for the drawing")
	case !still && kind != folderInput && !media.CanWrite(out) && (!isAnimated(path) || !picture.CanWrite(out)):
		return fmt.Errorf("%s: the input is a video; end the name in %s", out, media.Extensions)
	}
	return nil
}

// draw writes an input as an element that draws on it gives it.
func (j job) draw(ctx context.Context, in, out string) error {
	if path, _ := media.LocalPath(in); picture.CanWrite(out) {
		return j.picture(ctx, path, out)
	}
	return media.Transcode(ctx, in, out, media.Transcoding{Filters: []media.Element{j.filter}, Color: true}, j.observer())
}

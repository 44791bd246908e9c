package media

import (
	"context"
	"fmt"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/files/atomicfile"
	"github.com/mgvision/mgvision/internal/files/movie"
	"github.com/mgvision/mgvision/internal/files/picture"
)

// Writer encodes pictures as a video file, which appears at Commit.
type Writer struct {
	encoder *encoder
	feeder  feeder
}

// NewWriter starts output, in the format that its extension names. It fails if
// output is one of the inputs. A rate of zero stands for 25 frames a second.
// Close the Writer after use.
func NewWriter(output string, rate, pixelShape Ratio, inputs ...string) (*Writer, error) {
	c, err := containerFor(output)
	if err != nil {
		return nil, err
	}
	p, err := newPipeline(output, nil)
	if err != nil {
		return nil, err
	}
	file, err := atomicfile.Create(output, inputs...)
	if err != nil {
		return nil, err
	}
	e, err := newEncoder(p, c, toFile(file), Encoding{}, movie.Outline{})
	if err != nil {
		file.Discard()
		return nil, err
	}
	return &Writer{encoder: e, feeder: feeder{pipeline: p, rate: rate.orDefault(), pixelShape: pixelShape}}, nil
}

// Write adds a frame. The first one sets the video's size.
func (w *Writer) Write(ctx context.Context, p *picture.Picture) error {
	if w.feeder.source == nil {
		info, err := parseVideoCaps(gst.NewCapsFromString(w.feeder.capsOf(p)))
		if err != nil {
			return err
		}
		c, err := w.encoder.addVideo([]Element{pictureSource}, info, 0)
		if err != nil {
			return err
		}
		w.feeder.source = c[0]
		if err := w.encoder.play(ctx); err != nil {
			return err
		}
	}
	return w.feeder.push(ctx, p)
}

// Commit finishes the video and gives it its name.
func (w *Writer) Commit(ctx context.Context) error {
	if w.feeder.source == nil {
		return fmt.Errorf("%s: a video needs at least one frame", w.encoder.output)
	}
	endStream(w.feeder.source)
	for !w.encoder.ended {
		if err := w.encoder.poll(ctx, tick); err != nil {
			return err
		}
	}
	w.encoder.close()
	if err := w.encoder.amend(); err != nil {
		return err
	}
	return w.encoder.out.file.Commit(ctx)
}

// Close stops the encoder, and removes the video unless it was committed.
func (w *Writer) Close() {
	w.encoder.close()
	w.encoder.out.file.Discard()
}

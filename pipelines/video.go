package pipelines

import (
	"context"
	"errors"
	"fmt"

	"github.com/mgvision/mgvision/internal/gst/media"
)

// VideoOptions tunes Stabilize and Framerate. The zero value asks for the defaults. Its
// functions are called on the goroutine that made the call.
type VideoOptions struct {
	// Properties are the element's, as text: {"preset": "fast"}.
	Properties map[string]string

	// Codec is a video's: h264, h265, av1, vp9, prores or ffv1. Empty picks one that suits the video and the format.
	Codec string

	// Quality is the codec's, from 1 to 100. Zero stands for 80.
	Quality int

	// Progress, if set, is called as the work advances.
	Progress func(Progress)

	// Notice, if set, gets one line for each thing that the output cannot keep.
	Notice func(string)

	_ struct{}
}

// Stabilize sends the video in, a path or a URI, through mgstabilize and writes out, as Denoise does.
func Stabilize(ctx context.Context, in, out string, options VideoOptions) error {
	j, err := newVideoJob("mgstabilize", in, out, options)
	if err != nil {
		return err
	}
	return j.video(ctx, in, out)
}

// Framerate sends the video in, a path or a URI, through mgframerate and writes out, as Denoise does.
// fps is the output's frame rate, such as "50", "59.94" or "60000/1001"; empty keeps the input's.
// Sound follows the property rate, at its own pitch. Interlaced video is deinterlaced first.
func Framerate(ctx context.Context, in, out, fps string, options VideoOptions) error {
	j, err := newVideoJob("mgframerate", in, out, options)
	if err != nil {
		return err
	}
	speed, err := j.filter.Value("rate")
	if err != nil {
		return err
	}
	retiming := media.Retiming{Speed: speed.(float64)}
	if fps != "" {
		if retiming.Rate, err = media.ParseRate(fps); err != nil {
			return err
		}
	}
	return media.Transcode(ctx, in, out, media.Transcoding{Filters: []media.Element{j.filter}, Retiming: &retiming, Encoding: j.encoding}, j.observer())
}

func newVideoJob(factory, in, out string, options VideoOptions) (job, error) {
	if in == "" || out == "" {
		return job{}, errors.New("the input and the output each need a name")
	}
	if _, kind, err := examine(in); err != nil {
		return job{}, err
	} else if kind == folderInput {
		return job{}, fmt.Errorf("%s: a folder; give one video", in)
	}
	j, err := newJob(factory, options.Properties, options.Progress, options.Notice)
	j.encoding = media.Encoding{Codec: options.Codec, Quality: options.Quality}
	return j, err
}

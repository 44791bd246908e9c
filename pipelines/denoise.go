package pipelines

import (
	"context"
	"errors"
	"fmt"

	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/files/pipe"
	"github.com/mgvision/mgvision/internal/gst/media"
)

// DenoiseOptions tunes Denoise. The zero value asks for the defaults. Its
// functions are called on the goroutine that called Denoise.
type DenoiseOptions struct {
	// Properties are mgdenoise's, as text: {"strength": "1.5", "preset": "best"}.
	Properties map[string]string

	// Codec is a video's: h264, h265, av1, vp9, prores or ffv1. Empty picks one that suits the video and the format.
	Codec string

	// Quality is the codec's, from 1 to 100. Zero stands for 80.
	Quality int

	// Progress, if set, is called as the work advances.
	Progress func(Progress)

	// Notice, if set, gets one line for each thing that is skipped or that the
	// output cannot keep, such as bit depth.
	Notice func(string)

	_ struct{} // keeps literals keyed, so that fields can be added
}

// Denoise sends in through mgdenoise and writes out, in the format that out's
// extension names. The input is recognized by its content, and is one of these:
//
//   - A picture or a TIFF stack. It keeps its depth, alpha and color profile.
//   - A video, as a path or a URI. It keeps its depth, its other tracks and its chapters.
//   - A folder. Each picture in it is denoised on its own into the folder out,
//     which is created. One that fails does not stop the others, and the error
//     then joins one error for each, as [errors.Join] does.
//
// The name "-" is standard input, or Y4M on standard output.
//
// If ctx ends first, the unfinished file is removed and the error wraps ctx's.
func Denoise(ctx context.Context, in, out string, options DenoiseOptions) error {
	j, err := newJob("mgdenoise", options.Properties, options.Progress, options.Notice)
	if err != nil {
		return err
	}
	if in == "" || out == "" {
		return errors.New("the input and the output each need a name")
	}
	j.keepsSamples, j.encoding = true, media.Encoding{Codec: options.Codec, Quality: options.Quality}
	path, kind, err := examine(in)
	switch {
	case err != nil:
		return err
	case j.encoding != media.Encoding{} && !media.CanWrite(out):
		return fmt.Errorf("%s: a codec and a quality are for a video; end the name in %s", out, media.Extensions)
	case kind == folderInput && out == pipe.Standard:
		return fmt.Errorf("%s: a folder, and standard output takes only a video; name a folder for the output", path)
	case kind == folderInput:
		return j.folder(ctx, path, out)
	case kind == streamInput && (path == "" || !picture.CanWrite(out)), kind == fileInput && media.CanWrite(out) && isAnimated(path):
		return j.video(ctx, in, out)
	}
	err = j.picture(ctx, path, out)
	switch {
	case !errors.Is(err, picture.ErrNotPicture):
		return err
	case !picture.CanWrite(out):
		return j.video(ctx, in, out)
	case picture.HasExtension(path):
		return err
	}
	return fmt.Errorf("%w; if it is a video, end the output's name in %s", err, media.Extensions)
}

func (j job) video(ctx context.Context, in, out string) error {
	return media.Transcode(ctx, in, out, media.Transcoding{Filters: []media.Element{j.filter}, Encoding: j.encoding}, j.observer())
}

package media

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/files/atomicfile"
	"github.com/mgvision/mgvision/internal/files/pipe"
)

// Observer hears about a job, on the goroutine that runs it. Any function
// may be nil.
type Observer struct {
	// Progress gets the frames so far, and the fraction done or -1 if that is unknown.
	Progress func(frames int, fraction float64)
	// Notice gets a line for each thing that the output does not keep.
	Notice func(string)
	// Message gets what the elements of EachFrame post, with the name of the one that did.
	Message func(source, name string, fields map[string]any)
}

func (o Observer) progress(frames int, fraction float64) {
	if o.Progress != nil {
		o.Progress(frames, fraction)
	}
}

// Transcoding is what Transcode does to a video.
type Transcoding struct {
	Filters []Element
	// Color has gray video reach the filters as RGB, for them to draw on.
	Color bool
	// Retiming is set if the last filter changes the frame rate or the speed.
	Retiming *Retiming
	Encoding Encoding
}

// Transcode decodes input, a path or a URI, sends its video through the filters and
// writes it with its other tracks to output, in the format that the extension
// names. The output appears whole or not at all. pipe.Standard is Y4M on standard output.
func Transcode(ctx context.Context, input, output string, t Transcoding, observer Observer) error {
	c, err := containerFor(output)
	if err != nil {
		return err
	}
	if err := t.Encoding.checkFor(c, output); err != nil {
		return err
	}
	if output == pipe.Standard {
		out := pipe.NewWriter(ctx)
		defer out.Close()
		// In software, since what has been written cannot be tried again.
		if err := transcode(ctx, input, true, c, destination{Writer: out, name: "standard output"}, t, observer); err != nil {
			return err
		}
		return atomicfile.Explain("standard output", out.Finish(ctx))
	}
	path, _ := LocalPath(input)
	return withFallback(input, observer, func(software bool) error {
		file, err := atomicfile.Create(output, path)
		if err != nil {
			return err
		}
		defer file.Discard()
		if err := transcode(ctx, input, software, c, toFile(file), t, observer); err != nil {
			return err
		}
		return file.Commit(ctx)
	})
}

func transcode(ctx context.Context, input string, software bool, c container, out destination, t Transcoding, observer Observer) error {
	// Only decoded sound can be shifted to where the picture starts, and only AVI has no such shift.
	if t.Retiming.changesSpeed() || c.fixedRate && !strings.EqualFold(filepath.Ext(input), ".avi") {
		c.copies = nil
	}
	d, err := openDecoder(ctx, input, c.copyCaps(), software, observer.Notice)
	if err != nil {
		return err
	}
	defer d.close()
	outline := outlineOf(input, t.Retiming)
	outline.Texts = textsOf(d.video.pad)
	e, err := newEncoder(d.pipeline, c, out, t.Encoding, outline)
	if err != nil {
		return err
	}
	e.warnOfUnreadOutline()
	// The turn comes first, so that directions are those of the upright picture.
	turn, info := upright(d.info, d.orientation)
	deinterlace, info := t.Retiming.before(d.pipeline, info)
	filters, info := Branch{Elements: t.Filters, Color: t.Color}.filters(info)
	rate, info := t.Retiming.after(info)
	video, err := e.addVideo(slices.Concat([]Element{frameQueue}, turn, deinterlace, filters, rate), info, d.video.number())
	if err != nil {
		return err
	}
	d.video.branch = video.sink()
	dropStaleTags(video.sink())
	advanceTimestamps(video.sink(), d.info.Rate)
	frames := countBuffers(video[1].GetStaticPad("sink"))
	if err := addOtherStreams(d, e, t.Retiming); err != nil {
		return err
	}
	if err := d.start(ctx); err != nil {
		return err
	}
	for !d.ended {
		observer.progress(int(frames.Load()), d.fraction())
		if err := d.poll(ctx, tick); err != nil {
			return err
		}
	}
	if frames.Load() == 0 {
		return d.noFrames()
	}
	observer.progress(int(frames.Load()), 1)
	d.pipeline.close()
	return e.amend()
}

// addOtherStreams gives each track of sound or subtitles a branch, and says what is left out.
func addOtherStreams(d *decoder, e *encoder, retiming *Retiming) error {
	if e.muxer != nil {
		if err := d.lacks("audio/"); err != nil {
			return err
		}
	}
	for _, m := range d.missing {
		d.say("%s: a track of %s is not kept", e.output, m.detail)
	}
	for _, s := range d.streams {
		if len(e.outline.Chapters) > 0 {
			leaveChaptersToOutline(s.pad)
		}
		if s == d.video || e.outline.Tracks[s.number()].HoldsChapters {
			continue
		}
		track, err := addOtherStream(s, e, retiming)
		if err != nil {
			return err
		}
		if track != nil {
			s.branch = track.sink()
			e.groupAlternatives(s)
		}
	}
	return nil
}

// addOtherStream returns nil for a stream that is left out.
func addOtherStream(s *stream, e *encoder, retiming *Retiming) (chain, error) {
	switch kind := s.kind(); {
	case kind == "video":
		e.say("%s: only the first video stream is kept", e.output)
	case kind == "audio" && e.muxer == nil:
		e.say("%s: Y4M holds no sound; .mkv keeps it", e.output)
	case kind == "audio" && !retiming.keepsSound():
		e.say("%s: sound is kept only at a tenth to ten times the speed", e.output)
	case kind == "audio":
		return e.addAudio(s.caps(), retiming.sound(), s.number())
	case retiming.changesSpeed():
		e.say("%s: subtitles are kept only at the same speed", e.output)
	case e.container.subtitles == "" || !fits(s.caps(), e.container.subtitles):
		e.say("%s: subtitles of %s are not kept; .mkv keeps text, ASS and DVD subtitles, and .mp4 text", e.output, mediaType(s.caps()))
	default:
		return e.addSubtitles(s.caps(), s.number())
	}
	return nil, nil
}

func countBuffers(pad *gst.Pad) *atomic.Int64 {
	count := new(atomic.Int64)
	pad.AddProbe(gst.PadProbeTypeBuffer, func(*gst.Pad, *gst.PadProbeInfo) gst.PadProbeReturn {
		count.Add(1)
		return gst.PadProbeOK
	})
	return count
}

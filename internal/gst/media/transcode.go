package media

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/files/atomicfile"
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
}

// Transcode decodes input, a path or a URI, sends its video through the filters and
// writes it with every sound track to output, in the format that the extension
// names. The output appears whole or not at all.
func Transcode(ctx context.Context, input, output string, t Transcoding, observer Observer) error {
	c, err := containerFor(output)
	if err != nil {
		return err
	}
	path, _ := LocalPath(input)
	return withFallback(input, observer, func(software bool) error {
		file, err := atomicfile.Create(output, path)
		if err != nil {
			return err
		}
		defer file.Discard()
		if err := transcode(ctx, input, software, c, file, t, observer); err != nil {
			return err
		}
		return file.Commit(ctx)
	})
}

func transcode(ctx context.Context, input string, software bool, c container, file *atomicfile.File, t Transcoding, observer Observer) error {
	if t.Retiming.changesSpeed() {
		c.copies = nil
	}
	d, err := openDecoder(ctx, input, c.copyCaps(), software, observer.Notice)
	if err != nil {
		return err
	}
	defer d.close()
	e, err := newEncoder(d.pipeline, c, file)
	if err != nil {
		return err
	}
	// The turn comes first, so that directions are those of the upright picture.
	turn, info := upright(d.info, d.orientation)
	deinterlace, info := t.Retiming.before(d.pipeline, info)
	filters, info := Branch{Elements: t.Filters, Color: t.Color}.filters(info)
	rate, info := t.Retiming.after(info)
	video, err := e.addVideo(slices.Concat([]Element{frameQueue}, turn, deinterlace, filters, rate), info)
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
	return nil
}

// addOtherStreams gives each sound track a branch, and says what is left out.
func addOtherStreams(d *decoder, e *encoder, retiming *Retiming) error {
	if e.muxer != nil {
		if err := d.lacks("audio/"); err != nil {
			return err
		}
	}
	for _, s := range d.streams {
		switch kind := s.kind(); {
		case s == d.video:
		case kind == "video":
			d.say("%s: only the first video stream is kept", e.output)
		case kind != "audio":
			d.say("%s: subtitles are not kept", e.output)
		case e.muxer == nil:
			d.say("%s: Y4M holds no sound; .mkv keeps it", e.output)
		case !retiming.keepsSound():
			d.say("%s: sound is kept only at a tenth to ten times the speed", e.output)
		default:
			track, err := e.addAudio(s.caps(), retiming.sound())
			if err != nil {
				return err
			}
			s.branch = track.sink()
		}
	}
	return nil
}

func countBuffers(pad *gst.Pad) *atomic.Int64 {
	count := new(atomic.Int64)
	pad.AddProbe(gst.PadProbeTypeBuffer, func(*gst.Pad, *gst.PadProbeInfo) gst.PadProbeReturn {
		count.Add(1)
		return gst.PadProbeOK
	})
	return count
}

package media

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/files/picture"
)

// ErrEnough is what the callback of EachFrame returns to end it early without error.
var ErrEnough = errors.New("enough frames")

// Branch is one way through which EachFrame sends every frame.
type Branch struct {
	// Elements must give one frame for each frame, without delay. There may be none.
	Elements []Element
	// Format is what the result is converted to. Empty leaves it as it is, for
	// a caller that reads only metas.
	Format picture.Format
	// Color has gray video reach the elements as RGB, for them to draw on.
	Color bool
}

// filters returns the branch's elements behind the conversion that they need,
// and how to store what they make of video like info.
func (b Branch) filters(info VideoInfo) ([]Element, VideoInfo) {
	if info.onGPU && len(b.Elements) > 0 && !slices.ContainsFunc(b.Elements, func(e Element) bool { return !e.takesCUDA() }) {
		return b.Elements, info
	}
	convert := append(info.toHost(), element("videoconvert"))
	info.onGPU = false
	if b.Color && info.chroma == "mono" {
		format := picture.RGB
		if info.depth > 8 {
			format = picture.ARGB64
		}
		convert = append(convert, capsFilter("video/x-raw,format=%s,colorimetry=sRGB", format))
		info.samples, info.colors = samples{depth: 8, chroma: "420"}, guessedColors(info.Height)
	}
	return append(convert, b.Elements...), info
}

// EachFrame decodes the video of input, a path or a URI, and turns it upright.
// It calls visit for each frame in order, with that frame as each branch gives it.
func EachFrame(ctx context.Context, input string, branches []Branch, observer Observer, visit func([]Frame) error) error {
	visited := 0
	return withFallback(input, observer, func(software bool) error {
		seen := 0
		return eachFrame(ctx, input, software, branches, observer, func(frames []Frame) error {
			if seen++; seen <= visited {
				return nil
			}
			visited++
			return visit(frames)
		})
	})
}

func eachFrame(ctx context.Context, input string, software bool, branches []Branch, observer Observer, visit func([]Frame) error) error {
	d, err := openDecoder(ctx, input, nil, software, observer.Notice)
	if err != nil {
		return err
	}
	defer d.close()
	d.onMessage = observer.Message
	sinks, err := addBranches(d, branches)
	if err != nil {
		return err
	}
	if err := d.start(ctx); err != nil {
		return err
	}
	for frames := 0; ; frames++ {
		observer.progress(frames, d.fraction())
		ended, err := d.visitNext(ctx, sinks, visit)
		switch {
		case errors.Is(err, ErrEnough):
			return nil
		case ended && frames == 0:
			return d.noFrames()
		case ended || err != nil:
			return err
		}
	}
}

func addBranches(d *decoder, branches []Branch) ([]*gst.Element, error) {
	turn, info := upright(d.info, d.orientation)
	head, err := d.add(append(turn, element("tee"))...)
	if err != nil {
		return nil, err
	}
	d.video.branch = head.sink()
	advanceTimestamps(head.sink(), d.info.Rate)
	var sinks []*gst.Element
	for _, b := range branches {
		filters, result := b.filters(info)
		elements := append([]Element{frameQueue}, filters...)
		if b.Format != "" {
			elements = slices.Concat(elements, result.toHost(), []Element{element("videoconvert"), capsFilter("video/x-raw,format=%s", b.Format)})
		}
		c, err := d.add(append(elements, frameSink)...)
		if err != nil {
			return nil, err
		}
		if err := head.last().Link(c[0]); err != nil {
			return nil, err
		}
		sinks = append(sinks, c.last())
	}
	return sinks, nil
}

func (p *pipeline) visitNext(ctx context.Context, sinks []*gst.Element, visit func([]Frame) error) (ended bool, err error) {
	frames := make([]Frame, len(sinks))
	for i, sink := range sinks {
		frame, release, err := p.pull(ctx, sink)
		if errors.Is(err, io.EOF) {
			return true, nil
		}
		if err != nil {
			return false, err
		}
		defer release() //nolint:gocritic // each frame is held until visit has seen them all
		frames[i] = frame
	}
	return false, visit(frames)
}

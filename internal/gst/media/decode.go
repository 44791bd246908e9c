package media

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-gst/go-gst/gst"
)

// decodedCaps are the streams that the decoder hands over as they are.
const decodedCaps = cudaVideo + ";video/x-raw;audio/x-raw;text/x-raw;application/x-ssa;application/x-ass;subpicture/x-dvd;subpicture/x-dvb;subpicture/x-pgs"

// decoder is a pipeline that starts with a file or a URI. Its streams are held
// until start, so that a muxer has all of its inputs before the first buffer.
type decoder struct {
	*pipeline
	source *gst.Element // the one that adds the pads
	feed   *feed        // may be nil
	cancel func()
	pads   newPads

	streams     []*stream
	video       *stream
	info        VideoInfo
	orientation string // the video's image-orientation tag

	complete atomic.Bool
}

// openDecoder finds input's streams. Those that match the caps in keep are
// left encoded. Close the decoder after use.
func openDecoder(ctx context.Context, input string, keep []string, software bool, notice func(string)) (*decoder, error) {
	uri, name, err := locate(input)
	if err != nil {
		return nil, err
	}
	p, err := newPipeline(name, notice)
	if err != nil {
		return nil, err
	}
	mindCuts(p.bin, input)
	d := &decoder{pipeline: p}
	reading, cancel := context.WithCancel(ctx)
	d.cancel = cancel
	decode := element("uridecodebin", "caps", strings.Join(append([]string{decodedCaps}, keep...), ";"), "force-sw-decoders", strconv.FormatBool(software))
	if d.feed, err = openFeed(reading, input); err != nil {
		err = d.errorf("%w", err)
	} else {
		err = d.findStreams(ctx, uri, decode)
	}
	if err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

func (d *decoder) findStreams(ctx context.Context, uri string, decode Element) error {
	elements := []Element{decode}
	if d.feed == nil {
		decode.Properties["uri"] = uri
	} else {
		elements = []Element{d.feed.source(), {"decodebin", decode.Properties}}
	}
	c, err := d.add(elements...)
	if err != nil {
		return err
	}
	d.source = c.last()
	if err := cmp.Or(d.pads.hold(d.source, d.failures), d.pads.connect("no-more-pads", func() { d.complete.Store(true) })); err != nil {
		return err
	}
	if err := d.play(ctx); err != nil {
		return err
	}
	if d.feed != nil {
		d.feed.start(d.pipeline, c[0])
	}
	if err := d.await(ctx, &d.complete); err != nil {
		return err
	}
	d.streams = d.pads.take()
	i := slices.IndexFunc(d.streams, func(s *stream) bool { return s.kind() == "video" })
	if i < 0 {
		if err := d.lacks("video/", "image/"); err != nil {
			return err
		}
		return d.errorf("it has no video stream")
	}
	d.video = d.streams[i]
	if err := d.await(ctx, d.video.arrived); err != nil {
		return err
	}
	if d.warnOfStreamedCut(); !d.video.pad.HasCurrentCaps() {
		return d.noFrames()
	}
	d.orientation = orientationOf(d.video.pad)
	if d.info, err = parseVideoCaps(d.video.caps()); d.feed != nil {
		d.info.depth = cmp.Or(d.feed.video.depth, d.info.depth)
	}
	return err
}

var errNoFrames = errors.New("no frame could be decoded; check that the file is whole")

func (d *decoder) noFrames() error { return d.suspectHardware(d.errorf("%w", errNoFrames)) }

// await reads the bus until flag is set, and once more after that.
func (d *decoder) await(ctx context.Context, flag *atomic.Bool) error {
	failedBefore := false
	for polls := 1; !flag.Load(); polls++ {
		// decodebin swallows the error of a demuxer that fails while it is being connected.
		failed := polls%250 == 0 && d.hasFailedPad()
		if err := d.poll(ctx, 2*time.Millisecond); err != nil {
			return err
		}
		if failed && failedBefore {
			return cmp.Or(d.unknownPixels(), d.noFrames())
		}
		failedBefore = failedBefore || failed // its error may still be on its way
	}
	return d.poll(ctx, 0)
}

func (d *decoder) hasFailedPad() bool {
	elements, _ := d.bin.GetElementsRecursive() // the next look finds them
	return slices.ContainsFunc(elements, func(e *gst.Element) bool {
		pads, _ := e.GetSrcPads() // likewise
		return slices.ContainsFunc(pads, func(pad *gst.Pad) bool { return pad.GetLastFlowReturn() <= gst.FlowNotNegotiated })
	})
}

// lacks returns the first missing plugin for a media type with such a prefix.
func (d *decoder) lacks(prefixes ...string) error {
	for _, m := range d.missing {
		if slices.ContainsFunc(prefixes, m.is) {
			return d.errorf("%w", m)
		}
	}
	return nil
}

// start lets every stream flow into its branch.
func (d *decoder) start(ctx context.Context) error {
	if err := d.playAdded(ctx); err != nil {
		return err
	}
	for _, s := range d.streams {
		if s.branch != nil {
			if err := link(s.pad, s.branch); err != nil {
				return d.errorf("its %s: %w", s.kind(), err)
			}
		}
	}
	for _, s := range d.streams {
		s.pad.RemoveProbe(s.probe)
	}
	d.onPoll = d.followChanges
	return nil
}

// followChanges gives each stream that appears midway, as in a broadcast that
// changes its programme, the branch of the stream that it replaces.
func (d *decoder) followChanges() {
	for _, s := range d.pads.take() {
		for _, old := range d.streams {
			if old.branch != nil && !old.branch.IsLinked() && s.pad.Link(old.branch) == gst.PadLinkOK {
				break
			}
		}
		if !s.pad.IsLinked() {
			d.say("%s: a stream of %s that starts midway is left out", d.input, s.kind())
		}
		s.pad.RemoveProbe(s.probe)
	}
}

// fraction returns how much of the video has been decoded, or -1 if its length
// is unknown.
func (d *decoder) fraction() float64 {
	if d.feed != nil && d.feed.length > 0 {
		return min(float64(d.feed.read.Load())/float64(d.feed.length), 1)
	}
	hasPosition, position := d.video.branch.PeerQueryPosition(gst.FormatTime)
	hasLength, length := d.video.branch.PeerQueryDuration(gst.FormatTime)
	if !hasPosition || !hasLength || position < 0 || length <= 0 {
		return -1
	}
	return min(float64(position)/float64(length), 1)
}

func (d *decoder) close() {
	d.cancel()
	d.pipeline.close()
	if d.feed != nil {
		d.feed.close()
	}
	d.onPoll = nil
	d.pads.release()
	runtime.KeepAlive(d)
}

package media

// #include <stdlib.h>
// #include "hardware.h"
// #include "live.h"
import "C"

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

// LiveOptions describes a Live.
type LiveOptions struct {
	URL            *url.URL
	User, Password string
	Timeout        time.Duration // of an RTSP connection or answer
	Filters        []Element
	Encode         bool // Encoded will be called
	// GPU is the card, below GPUs, that decodes and filters, in the one context that all Lives share there; -1 is none.
	GPU      int
	Software bool // decoding is left to the CPU

	// Poll calls these.
	Message func(name string, fields map[string]any)
	Notice  func(string)
}

// Live is one connection to a camera, whose frames go through filters as they come. Frames that the
// filters have no time for are dropped. Errors may quote the URL.
type Live struct {
	*pipeline
	queue, sink, encoded *gst.Element
	counts               *C.MgFrameCounts // queue owns it
}

// FrameCounts counts the frames of a Live.
type FrameCounts struct {
	Arrived, Dropped, Processed uint64
	Latest                      time.Duration // the timestamp of the last to arrive; negative if it had none
}

// leakyQueue puts what follows on its own thread, and keeps only the newest frames for it.
var leakyQueue = element("queue", "leaky", "downstream", "max-size-buffers", "10", "max-size-bytes", "64000000", "max-size-time", "0")

// liveEncoder gives H.264 with no frame of delay, and its parameters at every key frame.
var liveEncoder = []Element{
	element("videoconvert"), element("videoscale"),
	capsFilter("video/x-raw,format=I420,width=[2,16384,2],height=[2,16384,2]"),
	element("x264enc", "tune", "zerolatency", "speed-preset", "veryfast", "threads", "2", "key-int-max", "25",
		"pass", "qual", "quantizer", "23", "bitrate", "8000"),
	element("h264parse", "config-interval", "-1"),
	capsFilter("video/x-h264,stream-format=byte-stream,alignment=au"),
	element("appsink", "sync", "false", "async", "false", "enable-last-sample", "false", "max-buffers", "25", "wait-on-eos", "false"),
}

// OpenLive starts to connect. Close the Live after use.
func OpenLive(ctx context.Context, options LiveOptions) (*Live, error) {
	p, err := newPipeline("", options.Notice)
	if err != nil {
		return nil, err
	}
	p.onMessage = func(s *gst.Structure) { options.Message(s.Name(), plainFields(s)) }
	l := &Live{pipeline: p}
	if err = l.build(options); err == nil {
		err = p.play(ctx)
	}
	if err != nil {
		p.close()
		return nil, err
	}
	return l, nil
}

func (l *Live) build(options LiveOptions) error {
	decoder, err := l.add(element("uridecodebin", "uri", options.URL.String(), "caps", "video/x-raw(ANY)", "expose-all-streams", "false",
		"force-sw-decoders", strconv.FormatBool(options.Software)))
	if err != nil {
		return err
	}
	C.mg_decode_on_card(native(decoder[0]), C.int(options.GPU))
	frames := VideoInfo{onGPU: options.GPU >= 0 && options.GPU < GPUs()} // or they may be
	if frames.onGPU {
		if err := gstbridge.SetSharedContext(l.bin.Unsafe(), options.GPU); err != nil && !options.Software {
			return hardwareError{err}
		} else if err != nil {
			frames.onGPU = false // the elements meet the fault too, and report it
		}
	}
	convert := []Element{element("videoconvert")} // which passes CUDA memory
	if slices.ContainsFunc(options.Filters, func(e Element) bool { return !e.takesCUDA() }) {
		convert = append(frames.toHost(), convert...)
	}
	// These sources may give frames faster than they were filmed.
	paced := slices.Contains([]string{"file", "http", "https"}, options.URL.Scheme)
	c, err := l.add(slices.Concat(
		[]Element{element("clocksync", "sync", strconv.FormatBool(paced), "sync-to-first", "true"), leakyQueue},
		convert, options.Filters,
		[]Element{element("tee"), element("fakesink", "sync", "false", "async", "false")})...)
	if err != nil {
		return err
	}
	l.queue, l.sink = c[1], c.last()
	l.counts = C.mg_live_attach(native(decoder[0]), sourceSettings(options), native(c[0]), native(l.queue), native(l.sink))
	if !options.Encode {
		return nil
	}
	branch, err := l.add(slices.Concat([]Element{leakyQueue}, frames.toHost(), liveEncoder)...)
	if err != nil {
		return err
	}
	l.encoded = branch.last()
	return c[len(c)-2].Link(branch[0])
}

func native(e *gst.Element) *C.GstElement { return (*C.GstElement)(e.Unsafe()) }

func sourceSettings(options LiveOptions) *C.GstStructure {
	settings := gstbridge.NewStructure("settings")
	if options.User != "" {
		settings.SetString("user-id", options.User)
		settings.SetString("user-pw", options.Password)
	}
	if scheme := options.URL.Scheme; strings.HasPrefix(scheme, "rtsp") {
		settings.SetString("latency", "200")
		settings.SetString("tcp-timeout", strconv.FormatInt(options.Timeout.Microseconds(), 10))
		if scheme == "rtsp" || scheme == "rtsps" {
			settings.SetString("protocols", "tcp") // which loses no packets, and tells when the server is gone
		}
	}
	return (*C.GstStructure)(settings.Unsafe())
}

// Poll handles what the elements have posted, and waits a moment if there is nothing. It returns
// io.EOF at the end of the stream.
func (l *Live) Poll(ctx context.Context) error {
	if err := l.poll(ctx, tick); err != nil || !l.ended {
		return err
	}
	return io.EOF
}

// FrameCounts returns the counts so far.
func (l *Live) FrameCounts() FrameCounts {
	defer runtime.KeepAlive(l)
	t := C.mg_live_read(l.counts)
	return FrameCounts{Arrived: uint64(t.arrived), Dropped: uint64(t.dropped), Processed: uint64(t.processed), Latest: time.Duration(t.latest)}
}

// Snapshot returns the last frame out of the filters as a JPEG. Any goroutine may call it.
func (l *Live) Snapshot() ([]byte, error) {
	defer runtime.KeepAlive(l)
	sample := C.mg_live_snapshot(native(l.sink))
	if sample == nil {
		return nil, fmt.Errorf("no frame could be made a JPEG; that takes a frame, and %s", packageGood)
	}
	defer C.gst_sample_unref(sample)
	return bufferBytes(C.gst_sample_get_buffer(sample)), nil
}

var errNoneYet = errors.New("no frame yet")

// Encoded waits a moment for the next frame out of the filters, and returns it as an H.264 access
// unit with start codes. One goroutine of its own may call it.
func (l *Live) Encoded() (unit []byte, timestamp time.Duration, err error) {
	defer runtime.KeepAlive(l)
	sink := (*C.GstAppSink)(l.encoded.Unsafe())
	sample := C.gst_app_sink_try_pull_sample(sink, C.GstClockTime(tick))
	if sample == nil {
		if C.gst_app_sink_is_eos(sink) != 0 {
			return nil, 0, io.EOF
		}
		return nil, 0, errNoneYet
	}
	defer C.gst_sample_unref(sample)
	buffer := C.gst_sample_get_buffer(sample)
	return bufferBytes(buffer), time.Duration(buffer.pts), nil
}

func bufferBytes(buffer *C.GstBuffer) []byte {
	content := make([]byte, C.gst_buffer_get_size(buffer))
	if len(content) > 0 {
		C.gst_buffer_extract(buffer, 0, C.gpointer(unsafe.Pointer(&content[0])), C.gsize(len(content)))
	}
	return content
}

// Close disconnects, and waits for the pipeline's threads.
func (l *Live) Close() { l.close() }

package media

// #include <stdlib.h>
// #include "hardware.h"
// #include "live.h"
import "C"

import (
	"cmp"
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
	Pin            string        // the SHA-256 of a certificate that an RTSP server may show, in hexadecimal
	Timeout        time.Duration // of a connection or an answer
	Repeat         bool          // the URL gives one JPEG, and is asked again and again
	Filters        []Element
	Encode         bool // Encoded will be called
	Sound          bool // is among the packets
	NoFrames       bool // only packets are wanted, so what can be kept as it is is not decoded
	// GPU is the card, below GPUs, that decodes and filters, in the one context that all Lives share there; -1 is none.
	GPU      int
	Software bool // decoding is left to the CPU

	// Poll calls these.
	Message func(source, name string, fields map[string]any)
	Packet  func(Packet) // may be nil
	Notice  func(string)
}

// Live is one connection to a camera, whose frames go through filters as they come. Frames that the
// filters have no time for are dropped. Errors may quote the URL.
type Live struct {
	*pipeline
	options                     LiveOptions
	first, queue, sink, encoded *gst.Element
	filters                     chain
	frames                      VideoInfo // says whether they may be on the GPU
	packets                     packetBranches
	onePicture                  bool // the server says that it sends a JPEG
	stopFetching                func()
	counts                      *C.MgFrameCounts // queue owns it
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
	packetSink,
}

// packetSink holds more than comes between two polls, even of sound.
var packetSink = element("appsink", "sync", "false", "async", "false", "enable-last-sample", "false", "max-buffers", "250", "wait-on-eos", "false")

// OpenLive starts to connect. Close the Live after use.
func OpenLive(ctx context.Context, options LiveOptions) (*Live, error) {
	p, err := newPipeline("", options.Notice)
	if err != nil {
		return nil, err
	}
	l := &Live{pipeline: p, options: options, stopFetching: func() {}}
	p.onMessage = l.message
	source, err := l.build()
	if err == nil {
		err = p.play(ctx)
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	if options.Repeat {
		l.fetchPictures(ctx, source)
	}
	return l, nil
}

// build returns the element that reads the URL, or that is fed its pictures.
func (l *Live) build() (*gst.Element, error) {
	if err := l.buildFilters(); err != nil {
		return nil, err
	}
	C.mg_live_set_up_decoders((*C.GstElement)(l.bin.Unsafe()), C.gboolean(gboolean(l.options.URL.Scheme != "file")))
	caps := rawVideo
	if l.options.Packet != nil {
		caps = l.packetCaps()
	}
	elements := []Element{l.decoder("uridecodebin", caps)}
	if elements[0].Properties["uri"] = l.options.URL.String(); l.options.Repeat {
		elements = []Element{pictureFeed, l.decoder("decodebin", caps)}
	}
	c, err := l.add(elements...)
	if err != nil {
		return nil, err
	}
	if C.mg_decode_on_card(native(c.last()), C.int(l.options.GPU)); !l.options.Repeat {
		C.mg_live_set_up_source(native(c[0]), sourceSettings(l.options))
	}
	if l.options.Packet != nil {
		return c[0], l.packets.pads.hold(c.last(), l.failures)
	}
	C.mg_live_link(native(c.last()), native(l.first))
	return c[0], nil
}

func gboolean(is bool) int {
	if is {
		return 1
	}
	return 0
}

const rawVideo = "video/x-raw(ANY)"

func (l *Live) decoder(factory, caps string) Element {
	return element(factory, "caps", caps, "expose-all-streams", "false", "force-sw-decoders", strconv.FormatBool(l.options.Software))
}

func (l *Live) buildFilters() error {
	o := &l.options
	if l.frames.onGPU = o.GPU >= 0 && o.GPU < GPUs(); l.frames.onGPU {
		if err := gstbridge.SetSharedContext(l.bin.Unsafe(), o.GPU); err != nil && !o.Software {
			return hardwareError{err}
		} else if err != nil {
			l.frames.onGPU = false // the elements meet the fault too, and report it
		}
	}
	convert := []Element{element("videoconvert")} // which passes CUDA memory
	if o.NoFrames {
		convert = nil
	} else if slices.ContainsFunc(o.Filters, func(e Element) bool { return !e.takesCUDA() }) {
		convert = append(l.toHost(), convert...)
	}
	// These sources may give frames faster than they were filmed.
	paced := slices.Contains([]string{"file", "http", "https"}, o.URL.Scheme) && !o.Repeat
	c, err := l.add(slices.Concat(
		[]Element{element("clocksync", "sync", strconv.FormatBool(paced), "sync-to-first", "true"), leakyQueue},
		convert, o.Filters,
		[]Element{element("tee"), element("fakesink", "sync", "false", "async", "false")})...)
	if err != nil {
		return err
	}
	l.first, l.queue, l.filters, l.sink = c[0], c[1], c[2+len(convert):len(c)-2], c.last()
	if l.counts = C.mg_live_count(native(l.queue), native(l.sink)); !o.Encode {
		return nil
	}
	branch, err := l.addEncoder(c[len(c)-2])
	if err == nil {
		l.encoded = branch.last()
	}
	return err
}

// toHost also takes the formats of a software decoder that cudadownload lacks, such as gray.
func (l *Live) toHost() []Element {
	if !l.frames.onGPU {
		return nil
	}
	return append([]Element{element("videoconvert")}, l.frames.toHost()...)
}

func (l *Live) addEncoder(tee *gst.Element) (chain, error) {
	branch, err := l.add(slices.Concat([]Element{leakyQueue}, l.toHost(), liveEncoder)...)
	if err != nil {
		return nil, err
	}
	return branch, tee.Link(branch[0])
}

// Tune gives the filters the properties of others, for which Changes allows it.
func (l *Live) Tune(filters []Element) error {
	for i, next := range filters {
		changes, _ := l.options.Filters[i].Changes(next)
		if err := set(l.filters[i], changes); err != nil {
			return err
		}
	}
	l.options.Filters = filters
	return nil
}

func (l *Live) message(source, name string, fields map[string]any) {
	headers, _ := fields["response-headers"].(map[string]any)
	for header, value := range headers {
		if strings.EqualFold(header, "Content-Type") {
			l.onePicture = strings.HasPrefix(strings.ToLower(fmt.Sprint(value)), "image/jp")
		}
	}
	if !l.mayBeOnePicture() {
		l.options.Message(source, name, fields)
	}
}

func (l *Live) mayBeOnePicture() bool { return l.onePicture && C.mg_live_read(l.counts).arrived <= 1 }

func native(e *gst.Element) *C.GstElement { return (*C.GstElement)(e.Unsafe()) }

func sourceSettings(options LiveOptions) *C.GstStructure {
	settings := gstbridge.NewStructure("settings")
	if options.User != "" {
		settings.SetString("user-id", options.User)
		settings.SetString("user-pw", options.Password)
	}
	if options.Sound {
		settings.SetString("mg-sound", "")
	}
	settings.SetString("mg-pin", options.Pin)
	if scheme := options.URL.Scheme; strings.HasPrefix(scheme, "rtsp") {
		settings.SetString("latency", "200")
		settings.SetString("tcp-timeout", strconv.FormatInt(options.Timeout.Microseconds(), 10))
		if scheme == "rtsp" || scheme == "rtsps" {
			settings.SetString("protocols", "tcp") // which loses no packets, and tells when the server is gone
		}
	}
	return (*C.GstStructure)(settings.Unsafe())
}

// ErrOnePicture ends a Live whose URL needs Repeat. Its picture has not been counted.
var ErrOnePicture = errors.New("it gave one picture")

// Poll handles what the elements have posted, and waits a moment if there is nothing. It returns
// io.EOF at the end of the stream.
func (l *Live) Poll(ctx context.Context) error {
	err := l.poll(ctx, tick)
	if l.options.Packet != nil && ctx.Err() == nil {
		err = cmp.Or(err, l.pollPackets())
	}
	switch {
	case err != nil || !l.ended:
		return err
	case l.mayBeOnePicture():
		return ErrOnePicture
	}
	return io.EOF
}

// FrameCounts returns the counts so far.
func (l *Live) FrameCounts() FrameCounts {
	defer runtime.KeepAlive(l)
	if l.mayBeOnePicture() {
		return FrameCounts{}
	}
	t := C.mg_live_read(l.counts)
	return FrameCounts{Arrived: uint64(t.arrived), Dropped: uint64(t.dropped), Processed: uint64(t.processed), Latest: time.Duration(t.latest)}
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
func (l *Live) Close() {
	l.stopFetching()
	l.close()
	l.packets.pads.release()
}

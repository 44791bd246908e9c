package media

// #include "hardware.h"
// #include "live.h"
// static GstBuffer *codec_data(GstCaps *caps) {
//   const GValue *value = gst_structure_get_value(gst_caps_get_structure(caps, 0), "codec_data");
//   return value ? gst_value_get_buffer(value) : NULL;
// }
import "C"

import (
	"cmp"
	"runtime"
	"time"

	"github.com/go-gst/go-gst/gst"
)

// Codec is that of a Packet.
type Codec int

// The codecs. A camera's other video becomes H.264, and its other sound AAC.
const (
	H264 Codec = iota
	H265
	AAC
)

// Packet is a frame as the camera sent it: video with start codes and with its parameters at each key frame, or raw AAC.
type Packet struct {
	Codec   Codec
	Data    []byte
	Key     bool          // it needs no other frame, though those after it may
	Config  []byte        // of AAC
	Time    time.Duration // when it is shown, on a clock that a Live's packets share
	Arrived time.Time
}

// packetBranches take a Live's streams before they are decoded.
type packetBranches struct {
	pads         newPads
	video, sound packetSource
	start        time.Time // for streams with no timestamps
}

type packetSource struct {
	sink  *gst.Element
	codec Codec
}

func (l *Live) packetCaps() string {
	caps := rawVideo + ";video/x-h264;video/x-h265"
	if l.options.Sound {
		caps += ";audio/x-raw;audio/mpeg,mpegversion={2,4},stream-format={raw,adts}"
	}
	return caps
}

// pollPackets gives new streams their branches, and hands on what has come through them.
func (l *Live) pollPackets() error {
	for _, s := range l.packets.pads.take() {
		var branch chain
		var err error
		switch kind := mediaType(s.caps()); {
		case s.kind() == "video" && l.packets.video.sink == nil:
			branch, err = l.addVideoBranch(kind)
		case s.kind() == "audio" && l.packets.sound.sink == nil:
			if branch, err = l.addSoundBranch(kind); err != nil {
				l.say("clips will have no sound: %v", err)
				branch, err = l.add(element("fakesink", "sync", "false", "async", "false"))
			}
		default:
			branch, err = l.add(element("fakesink", "sync", "false", "async", "false"))
		}
		if err != nil {
			return err
		}
		l.bin.SyncChildrenStates() // a failure is also posted
		if err := link(s.pad, branch.sink()); err != nil {
			return err
		}
		s.pad.RemoveProbe(s.probe)
	}
	l.drain(l.packets.sound)
	l.drain(l.packets.video)
	return nil
}

func (l *Live) addVideoBranch(kind string) (chain, error) {
	if kind == "video/x-raw" {
		head, err := l.add(element("tee"))
		if err != nil {
			return nil, err
		}
		encoder, err := l.addEncoder(head[0])
		if err != nil {
			return nil, err
		}
		l.packets.video = packetSource{encoder.last(), H264}
		return head, head[0].Link(l.first)
	}
	parser, codec := "h264parse", H264
	if kind == "video/x-h265" {
		parser, codec = "h265parse", H265
	}
	c, err := l.add(element(parser, "config-interval", "-1"), capsFilter("%s,stream-format=byte-stream,alignment=au", kind), element("tee"), packetSink)
	if err != nil {
		return nil, err
	}
	tee := c[2]
	if l.packets.video = (packetSource{c.last(), codec}); l.options.NoFrames {
		return c, tee.Link(l.first)
	}
	decodebin := l.decoder("decodebin", rawVideo)
	decodebin.Properties["async-handling"] = "true" // or the pipeline pauses for it, and the sink before it holds up its first frame
	decoder, err := l.add(decodebin)
	if err != nil {
		return nil, err
	}
	C.mg_decode_on_card(native(decoder[0]), C.int(l.options.GPU))
	C.mg_live_link(native(decoder[0]), native(l.first))
	return c, tee.Link(decoder[0])
}

func (l *Live) addSoundBranch(kind string) (chain, error) {
	elements := []Element{element("aacparse")}
	if kind == "audio/x-raw" {
		elements = []Element{element("audioconvert"), element("audioresample"), capsFilter("audio/x-raw,channels=[1,2]"), element("avenc_aac")}
	}
	c, err := l.add(append(elements, capsFilter("audio/mpeg,stream-format=raw"), packetSink)...)
	if err == nil {
		l.packets.sound = packetSource{c.last(), AAC}
	}
	return c, err
}

func (l *Live) drain(from packetSource) {
	defer runtime.KeepAlive(l)
	for from.sink != nil {
		sample := C.gst_app_sink_try_pull_sample((*C.GstAppSink)(from.sink.Unsafe()), 0)
		if sample == nil {
			return
		}
		buffer := C.gst_sample_get_buffer(sample)
		p := Packet{Codec: from.codec, Data: bufferBytes(buffer), Key: buffer.mini_object.flags&C.GST_BUFFER_FLAG_DELTA_UNIT == 0, Arrived: time.Now()}
		if config := C.codec_data(C.gst_sample_get_caps(sample)); config != nil {
			p.Config = bufferBytes(config)
		}
		l.packets.start = cmp.Or(l.packets.start, p.Arrived)
		p.Time = runningTime(C.gst_sample_get_segment(sample), buffer, p.Arrived.Sub(l.packets.start))
		C.gst_sample_unref(sample)
		l.options.Packet(p)
	}
}

func runningTime(segment *C.GstSegment, buffer *C.GstBuffer, otherwise time.Duration) time.Duration {
	for _, timestamp := range [...]C.GstClockTime{buffer.pts, buffer.dts} {
		var size C.guint64
		if segment != nil && segment.format == C.GST_FORMAT_TIME {
			if sign := C.gst_segment_to_running_time_full(segment, C.GST_FORMAT_TIME, timestamp, &size); sign != 0 {
				return time.Duration(sign) * time.Duration(size)
			}
		}
	}
	return otherwise
}

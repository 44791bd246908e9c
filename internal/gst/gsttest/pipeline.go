package gsttest

/*
#include "gsttest.h"

static GstSample *pull_sample(GstElement *sink, GstClockTime wait) {
  GstSample *sample = NULL;
  g_signal_emit_by_name(sink, "try-pull-sample", wait, &sample);
  return sample;
}
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/go-gst/go-gst/gst"
)

// Pipeline is a whole pipeline, with its own threads and clock, that a test acts on while it plays.
type Pipeline struct {
	Bus
	t        testing.TB
	pipeline *gst.Pipeline
	// Close stops the pipeline. It is called for you when the test ends.
	Close func()
}

// Parse builds a pipeline, given in gst-launch syntax.
func Parse(t testing.TB, description string) *Pipeline {
	t.Helper()
	pipeline, err := gst.NewPipelineFromString(description)
	if err != nil {
		t.Fatalf("%s: %v", description, err)
	}
	p := &Pipeline{t: t, pipeline: pipeline, Bus: Bus{c: C.gst_element_get_bus((*C.GstElement)(pipeline.Unsafe()))}}
	p.Close = sync.OnceFunc(func() {
		_ = pipeline.SetState(gst.StateNull) // it cannot fail
		runtime.KeepAlive(pipeline)
		C.gst_object_unref(C.gpointer(p.c))
	})
	t.Cleanup(p.Close)
	return p
}

// Start sets the pipeline playing.
func (p *Pipeline) Start() *Pipeline {
	p.t.Helper()
	if err := p.pipeline.SetState(gst.StatePlaying); err != nil {
		p.t.Fatal(err, ": ", p.drain(0))
	}
	return p
}

func (p *Pipeline) element(name string) *gst.Element {
	p.t.Helper()
	element, err := p.pipeline.GetElementByName(name)
	if err != nil {
		p.t.Fatal(err)
	}
	return element
}

// Pull returns the next frame from the appsink named out. An error on the bus ends the test.
func (p *Pipeline) Pull() Frame {
	p.t.Helper()
	sink := p.element("out")
	for began := time.Now(); time.Since(began) < 2*time.Minute && !p.ended; {
		sample := C.pull_sample((*C.GstElement)(sink.Unsafe()), C.GstClockTime(100*time.Millisecond))
		if err := p.drain(0); err != nil {
			p.t.Fatal(err)
		}
		if sample != nil {
			defer C.gst_sample_unref(sample)
			return fromBuffer(C.gst_sample_get_buffer(sample), C.gst_sample_get_caps(sample))
		}
	}
	p.t.Fatalf("no frame came out of %s", sink.GetName())
	return Frame{}
}

// Set changes a property of the element of that name.
func (p *Pipeline) Set(name, property, value string) { p.element(name).SetArg(property, value) }

// Get returns a property of the element of that name, as text.
func (p *Pipeline) Get(name, property string) string {
	element := p.element(name)
	defer runtime.KeepAlive(element)
	var value C.GValue
	C.g_object_get_property((*C.GObject)(element.Unsafe()), text(property), &value)
	defer C.g_value_unset(&value)
	return takeText(C.g_strdup_value_contents(&value))
}

// Go begins a change of state. An error on the bus so far ends the test.
func (p *Pipeline) Go(state gst.State) {
	p.t.Helper()
	if err := errors.Join(p.drain(0), p.pipeline.SetState(state)); err != nil {
		p.t.Fatal(err, ": ", p.drain(0))
	}
	// A source that is stopped while it negotiates may post this, whatever follows it.
	for err := p.drain(0); err != nil; err = p.drain(0) {
		if state > gst.StateReady || err.Error() != "Internal data stream error." {
			p.t.Fatal(err)
		}
	}
}

// Watch calls visit on the streaming thread, with each buffer that leaves the element of that name.
func (p *Pipeline) Watch(name string, visit func(*gst.Buffer)) {
	p.probe(name, func(_ *C.GstPad, buffer *C.GstBuffer) { visit(gst.ToGstBuffer(unsafe.Pointer(buffer))) })
}

// Seek makes a flushing seek.
func (p *Pipeline) Seek(to time.Duration) {
	p.t.Helper()
	if !p.pipeline.SeekTime(to, gst.SeekFlagFlush|gst.SeekFlagAccurate) {
		p.t.Fatalf("the seek to %v was refused", to)
	}
}

// Flush has the source of that name flush all that follows it, and go on.
func (p *Pipeline) Flush(name string) {
	p.t.Helper()
	source := p.element(name)
	if !source.SendEvent(gst.NewFlushStartEvent()) || !source.SendEvent(gst.NewFlushStopEvent(false)) {
		p.t.Fatal("the flush was refused")
	}
}

// Latency returns the answer to a latency query at the source pad of the element of that name.
func (p *Pipeline) Latency(name string) (live bool, minimum, maximum time.Duration) {
	p.t.Helper()
	query := gst.NewLatencyQuery()
	if !p.element(name).GetStaticPad("src").Query(query) {
		p.t.Fatalf("%s does not answer the latency query", name)
	}
	live, low, high := query.ParseLatency()
	return live, time.Duration(low), time.Duration(high)
}

func (p *Pipeline) probe(name string, visit func(*C.GstPad, *C.GstBuffer)) {
	p.element(name).GetStaticPad("src").AddProbe(gst.PadProbeTypeBuffer, func(pad *gst.Pad, info *gst.PadProbeInfo) gst.PadProbeReturn {
		visit((*C.GstPad)(pad.Unsafe()), (*C.GstBuffer)(unsafe.Pointer(info.GetBuffer().Instance())))
		return gst.PadProbeOK
	})
}

// Stamp does what a capture card does to the frames of the source of that name: it marks the top field
// as first, and adds a timecode, a caption and an AFD for each field, which differ from frame to frame.
func (p *Pipeline) Stamp(name string) {
	p.probe(name, func(_ *C.GstPad, buffer *C.GstBuffer) {
		n := C.guint(time.Duration(buffer.pts) / FrameTime)
		buffer.mini_object.flags |= C.guint(TopFirst)
		C.gst_buffer_add_video_time_code_meta_full(buffer, 25, 1, nil, C.GST_VIDEO_TIME_CODE_FLAGS_INTERLACED, 10, n/1500%60, n/25%60, n%25, 1)
		caption := [...]C.guint8{0xfc, C.guint8(n), 0x20}
		C.gst_buffer_add_video_caption_meta(buffer, C.GST_VIDEO_CAPTION_TYPE_CEA708_RAW, &caption[0], C.gsize(len(caption)))
		for field := range C.guint8(2) {
			C.gst_buffer_add_video_afd_meta(buffer, field, C.GST_VIDEO_AFD_SPEC_SMPTE_ST2016_1, C.GstVideoAFDValue(8+n%3))
		}
	})
}

// Record notes each frame at the source pad of the element of that name, in a line with its caps, times,
// flags, timecode, captions and AFD. It returns a function that gives the lines so far.
func (p *Pipeline) Record(name string) func() []string {
	var lock sync.Mutex
	var lines []string
	p.probe(name, func(pad *C.GstPad, buffer *C.GstBuffer) {
		lock.Lock()
		defer lock.Unlock()
		lines = append(lines, fmt.Sprintf("%s; at %v for %v; flags %#x;%s", takeText(C.gst_caps_to_string(currentCaps(pad))),
			time.Duration(buffer.pts), time.Duration(buffer.duration), Flags(buffer.mini_object.flags)&(Gap|Interlaced|TopFirst), ancillary(buffer)))
	})
	return func() []string {
		lock.Lock()
		defer lock.Unlock()
		return lines
	}
}

func ancillary(buffer *C.GstBuffer) (line string) {
	var state C.gpointer
	for meta := C.gst_buffer_iterate_meta(buffer, &state); meta != nil; meta = C.gst_buffer_iterate_meta(buffer, &state) {
		switch m := unsafe.Pointer(meta); meta.info.api {
		case C.gst_video_time_code_meta_api_get_type():
			line += " timecode " + takeText(C.gst_video_time_code_to_string(&(*C.GstVideoTimeCodeMeta)(m).tc))
		case C.gst_video_caption_meta_api_get_type():
			caption := (*C.GstVideoCaptionMeta)(m)
			line += fmt.Sprintf(" caption %d:%x", caption.caption_type, C.GoBytes(unsafe.Pointer(caption.data), C.int(caption.size)))
		case C.gst_video_afd_meta_api_get_type():
			afd := (*C.GstVideoAFDMeta)(m)
			line += fmt.Sprintf(" AFD %d:%d:%d", afd.field, afd.spec, afd.afd)
		}
	}
	return line
}

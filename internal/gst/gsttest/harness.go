// Package gsttest drives elements in tests: a Harness takes one frame at a time, and Play runs a
// whole pipeline. The elements must be registered first.
package gsttest

/*
#cgo pkg-config: gstreamer-check-1.0 gstreamer-video-1.0
#include "gsttest.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"
	"unsafe"
)

// Harness pushes frames through a chain of elements, on the caller's goroutine.
type Harness struct {
	Bus
	t       testing.TB
	harness *C.GstHarness
	caps    string
	next    time.Duration
	// Close stops the elements. It is called for you when the test ends.
	Close func()
}

// New starts a chain, given in gst-launch syntax.
func New(t testing.TB, description string) *Harness {
	t.Helper()
	var failure *C.GError
	bin := C.gst_parse_bin_from_description_full(text(description), C.TRUE, nil, C.GST_PARSE_FLAG_FATAL_ERRORS, &failure)
	if bin == nil {
		t.Fatalf("%s: %s", description, C.GoString(failure.message))
	}
	C.gst_object_ref_sink(C.gpointer(bin))
	h := &Harness{t: t, Bus: Bus{c: C.gst_bus_new()}}
	C.gst_element_set_bus(bin, h.c)
	h.harness = C.gst_harness_new_with_element(bin, text("sink"), text("src"))
	h.Close = sync.OnceFunc(func() {
		C.gst_harness_teardown(h.harness)
		C.gst_bus_set_flushing(h.c, C.TRUE)
		C.gst_object_unref(C.gpointer(bin))
		C.gst_object_unref(C.gpointer(h.c))
	})
	t.Cleanup(h.Close)
	return h
}

// Push returns what comes out for a frame. An error ends the test.
func (h *Harness) Push(f Frame) Frame {
	h.t.Helper()
	out, err := h.TryPush(f)
	if err != nil {
		h.t.Fatal(err)
	}
	return out
}

// PushAll returns what comes out for each frame.
func (h *Harness) PushAll(frames []Frame) []Frame {
	h.t.Helper()
	out := make([]Frame, len(frames))
	for i, f := range frames {
		out[i] = h.Push(f)
	}
	return out
}

// TryPush returns what comes out for a frame, or the first error on the bus.
func (h *Harness) TryPush(f Frame) (Frame, error) {
	held, err := h.TryHold(f)
	if err != nil {
		return Frame{}, err
	}
	defer held.Release()
	return held.Frame(), nil
}

// TryHold is TryPush that returns the buffer, which the caller must release.
func (h *Harness) TryHold(f Frame) (Held, error) {
	h.setCaps(f)
	memory, flow, err := h.push(f)
	if err != nil {
		return Held{}, err
	}
	buffer := C.gst_harness_try_pull(h.harness)
	if buffer == nil {
		return Held{}, fmt.Errorf("no frame came out: %s", C.GoString(C.gst_flow_get_name(flow)))
	}
	return hold(buffer, currentCaps(h.harness.sinkpad), C.gst_buffer_peek_memory(buffer, 0) == memory), nil
}

// Submit returns all that comes out for a frame, where that may be none or several. An error ends the test.
func (h *Harness) Submit(f Frame) (out []Frame) {
	h.t.Helper()
	if before := C.gst_pad_get_current_caps(h.harness.sinkpad); before != nil {
		defer C.gst_caps_unref(before)
		h.setCaps(f)
		out = h.pullAll(before)
	}
	h.setCaps(f)
	if _, _, err := h.push(f); err != nil {
		h.t.Fatal(err)
	}
	return append(out, h.Pending()...)
}

// Pending returns what has come out since the last frame went in.
func (h *Harness) Pending() []Frame { return h.pullAll(currentCaps(h.harness.sinkpad)) }

func (h *Harness) pullAll(caps *C.GstCaps) (out []Frame) {
	for buffer := C.gst_harness_try_pull(h.harness); buffer != nil; buffer = C.gst_harness_try_pull(h.harness) {
		out = append(out, fromBuffer(buffer, caps))
		C.gst_buffer_unref(buffer)
	}
	return out
}

func (h *Harness) setCaps(f Frame) {
	if caps := f.caps(); caps != h.caps {
		h.caps = caps
		C.gst_harness_set_src_caps_str(h.harness, text(caps))
	}
}

// push returns the memory that went in, which may be gone by then.
func (h *Harness) push(f Frame) (*C.GstMemory, C.GstFlowReturn, error) {
	if f.Time == Next {
		f.Time = h.next
	}
	h.next = f.Time + FrameTime
	var info C.GstVideoInfo
	C.gst_video_info_from_caps(&info, currentCaps(h.harness.srcpad))
	in := toBuffer(f, info)
	memory := C.gst_buffer_peek_memory(in, 0)
	flow := C.gst_harness_push(h.harness, in)
	return memory, flow, h.drain(0)
}

// currentCaps borrows the caps that a pad holds.
func currentCaps(pad *C.GstPad) *C.GstCaps {
	caps := C.gst_pad_get_current_caps(pad)
	C.gst_caps_unref(caps)
	return caps
}

// Flush does what a seek does.
func (h *Harness) Flush() {
	C.gst_harness_push_event(h.harness, C.gst_event_new_flush_start())
	C.gst_harness_push_event(h.harness, C.gst_event_new_flush_stop(C.TRUE))
	C.restart_segment(h.harness)
}

// StartStream announces a new stream.
func (h *Harness) StartStream() {
	C.gst_harness_push_event(h.harness, C.gst_event_new_stream_start(text("another")))
	h.caps = ""
}

// Entitle sends a tag with that title.
func (h *Harness) Entitle(title string) {
	C.gst_harness_push_event(h.harness, C.title_event(text(title)))
}

// Titles returns those of the tags that have come out since it was last called.
func (h *Harness) Titles() (titles []string) {
	for event := C.gst_harness_try_pull_event(h.harness); event != nil; event = C.gst_harness_try_pull_event(h.harness) {
		if title := C.take_title(event); title != nil {
			titles = append(titles, takeText(title))
		}
	}
	return titles
}

// ReportLate tells the chain, as a sink does, that frames before that running time come too late.
func (h *Harness) ReportLate(until time.Duration) {
	C.gst_harness_push_upstream_event(h.harness, C.gst_event_new_qos(C.GST_QOS_TYPE_UNDERFLOW, 2, 0, C.GstClockTime(until)))
}

// End ends the stream.
func (h *Harness) End() { C.gst_harness_push_event(h.harness, C.gst_event_new_eos()) }

// Latency returns the delay that the chain reports.
func (h *Harness) Latency() time.Duration {
	return time.Duration(C.gst_harness_query_latency(h.harness))
}

// Accepts reports whether the chain offers to take any of those caps.
func (h *Harness) Accepts(caps string) bool {
	wanted := C.gst_caps_from_string(text(caps))
	defer C.gst_caps_unref(wanted)
	offered := C.gst_pad_peer_query_caps(h.harness.srcpad, wanted)
	defer C.gst_caps_unref(offered)
	return C.gst_caps_is_empty(offered) == 0
}

// Set changes a property of the first element from that factory.
func (h *Harness) Set(factory, property, value string) {
	element := C.gst_harness_find_element(h.harness, text(factory))
	defer C.gst_object_unref(C.gpointer(element))
	C.gst_util_set_object_arg((*C.GObject)(unsafe.Pointer(element)), text(property), text(value))
}

// Text returns a string property of the first element from that factory.
func (h *Harness) Text(factory, property string) string {
	element := C.gst_harness_find_element(h.harness, text(factory))
	defer C.gst_object_unref(C.gpointer(element))
	var value C.GValue
	C.g_object_get_property((*C.GObject)(unsafe.Pointer(element)), text(property), &value)
	defer C.g_value_unset(&value)
	return C.GoString(C.g_value_get_string(&value))
}

// Restart stops the chain and starts it again, for a new stream.
func (h *Harness) Restart() {
	C.gst_element_set_state(h.harness.element, C.GST_STATE_NULL)
	C.gst_element_set_state(h.harness.element, C.GST_STATE_PLAYING)
	h.StartStream()
}

// Stats returns the stats property of the first element from that factory.
func (h *Harness) Stats(factory string) Fields {
	element := C.gst_harness_find_element(h.harness, text(factory))
	defer C.gst_object_unref(C.gpointer(element))
	stats := C.stats_of(element)
	defer C.gst_structure_free(stats)
	return fieldsOf(stats)
}

// Play runs a pipeline to its end, and returns what it posted and its first error.
func Play(description string) (*Bus, error) {
	c := C.CString(description)
	defer C.free(unsafe.Pointer(c))
	var failure *C.GError
	pipeline := C.gst_parse_launch_full(c, nil, C.GST_PARSE_FLAG_FATAL_ERRORS, &failure)
	if pipeline == nil {
		defer C.g_error_free(failure)
		return nil, errors.New(C.GoString(failure.message))
	}
	defer C.gst_object_unref(C.gst_object_ref_sink(C.gpointer(pipeline)))
	bus := &Bus{c: C.gst_element_get_bus(pipeline)}
	defer C.gst_object_unref(C.gpointer(bus.c))
	defer C.gst_element_set_state(pipeline, C.GST_STATE_NULL)
	C.gst_element_set_state(pipeline, C.GST_STATE_PLAYING) // a failure is also posted
	err := bus.drain(2 * time.Minute)
	if err == nil && !bus.ended {
		err = errors.New("the pipeline hung")
	}
	return bus, err
}

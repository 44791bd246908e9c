package gstbridge

// #include "bridge.h"
import "C"

import (
	"fmt"
	"sync"
	"unsafe"
)

// CUDAContext is a GstCudaContext, or none. It holds no reference.
type CUDAContext struct{ c *C.GstObject }

// Absent reports whether there is none.
func (c CUDAContext) Absent() bool { return c.c == nil }

// Handle returns the driver's CUcontext.
func (c CUDAContext) Handle() uintptr { return uintptr(C.mg_cuda_context_handle(c.c)) }

// GPU returns the number of the context's card.
func (c CUDAContext) GPU() int { return int(C.mg_cuda_context_gpu(c.c)) }

// Ref keeps the context, if there is one, alive until Unref, on any thread.
func (c CUDAContext) Ref() CUDAContext {
	if !c.Absent() {
		C.gst_object_ref(C.gpointer(c.c))
	}
	return c
}

// Unref undoes Ref.
func (c CUDAContext) Unref() {
	if !c.Absent() {
		C.gst_object_unref(C.gpointer(c.c))
	}
}

// CUDAContext returns the context of the frame in hand, or none unless the caps say CUDA memory.
func (e Element) CUDAContext() CUDAContext { return CUDAContext{e.c.context} }

func (e Element) element() *C.GstElement { return (*C.GstElement)(unsafe.Pointer(e.c)) }

// findContext gives the element a context for the pools that come before the first frame. Upstream's
// is the best guess, because the element goes on to follow the frames.
func (e Element) findContext() error {
	for _, source := range []func() *C.GstContext{
		func() *C.GstContext { return askPeer(e.c.parent.sinkpad) },
		e.givenContext,
		func() *C.GstContext { return askPeer(e.c.parent.srcpad) },
		e.askApplication,
		e.newContext,
	} {
		if wrapped := e.suitable(source()); wrapped != nil {
			C.mg_filter_set_context(e.c, C.mg_cuda_context_unwrap(wrapped))
			C.gst_context_unref(wrapped)
			return nil
		}
	}
	return fmt.Errorf("GStreamer cannot make a CUDA context on GPU %d; check cuda-device-id, and run mgvision doctor",
		max(e.filter().GPU(), 0))
}

// KnownContext returns a reference to the context that upstream has or the application has set, or none.
func (e Element) KnownContext() CUDAContext {
	if !e.takesCUDA() {
		return CUDAContext{}
	}
	wrapped := e.suitable(e.givenContext())
	if wrapped == nil {
		wrapped = e.suitable(askPeer(e.c.parent.sinkpad))
	}
	if wrapped == nil {
		return CUDAContext{}
	}
	defer C.gst_context_unref(wrapped)
	return CUDAContext{C.mg_cuda_context_unwrap(wrapped)}.Ref()
}

// shared holds a GstContext for each card, for as long as the process runs.
var shared = struct {
	sync.Mutex
	contexts map[int]*C.GstContext
}{contexts: map[int]*C.GstContext{}}

// SetSharedContext gives a pipeline, a GstElement, the process's one context on that card. LoadCUDA must have succeeded.
func SetSharedContext(pipeline unsafe.Pointer, gpu int) error {
	shared.Lock()
	defer shared.Unlock()
	if shared.contexts[gpu] == nil {
		context := CUDAContext{C.mg_cuda_context_new(C.int(gpu))}
		if context.Absent() {
			return fmt.Errorf("GStreamer cannot make a CUDA context on GPU %d; run mgvision doctor", gpu)
		}
		defer context.Unref()
		shared.contexts[gpu] = C.mg_cuda_context_wrap(context.c)
	}
	C.gst_element_set_context((*C.GstElement)(pipeline), shared.contexts[gpu])
	return nil
}

// shareContext answers a neighbor's query for a CUDA context, if the element has a say.
func (e Element) shareContext(query *C.GstQuery) bool {
	if !e.takesCUDA() {
		return false
	}
	wrapped := C.mg_filter_wrap_context(e.c)
	if wrapped == nil {
		wrapped = e.suitable(e.givenContext())
	}
	if wrapped == nil && e.filter().GPU() >= 0 {
		wrapped = e.newContext()
	}
	if wrapped == nil {
		return false
	}
	C.gst_query_set_context(query, wrapped)
	C.gst_context_unref(wrapped)
	return true
}

// suitable passes a GstContext on if it holds a context on a GPU that the filter accepts, and
// releases it otherwise.
func (e Element) suitable(wrapped *C.GstContext) *C.GstContext {
	if wrapped == nil {
		return nil
	}
	context, gpu := CUDAContext{C.mg_cuda_context_unwrap(wrapped)}, e.filter().GPU()
	if context.Absent() || gpu >= 0 && gpu != context.GPU() {
		C.gst_context_unref(wrapped)
		return nil
	}
	return wrapped
}

// Each of the sources below returns a reference, or nil.

// givenContext is the last that a bin or the application has set; GstElement keeps it.
func (e Element) givenContext() *C.GstContext {
	return C.gst_element_get_context(e.element(), key(C.MG_CUDA_CONTEXT))
}

func askPeer(pad *C.GstPad) (wrapped *C.GstContext) {
	query := C.gst_query_new_context(key(C.MG_CUDA_CONTEXT))
	defer C.gst_query_unref(query)
	if C.gst_pad_peer_query(pad, query) != 0 {
		C.gst_query_parse_context(query, &wrapped)
	}
	if wrapped == nil {
		return nil
	}
	return C.gst_context_ref(wrapped)
}

func (e Element) askApplication() *C.GstContext {
	C.gst_element_post_message(e.element(), C.gst_message_new_need_context(&e.element().object, key(C.MG_CUDA_CONTEXT)))
	return e.givenContext()
}

// newContext makes a context, and tells the pipeline of it.
func (e Element) newContext() *C.GstContext {
	context := CUDAContext{C.mg_cuda_context_new(C.int(max(e.filter().GPU(), 0)))}
	if context.Absent() {
		return nil
	}
	defer context.Unref()
	wrapped := C.mg_cuda_context_wrap(context.c)
	C.gst_element_set_context(e.element(), wrapped)
	C.gst_element_post_message(e.element(), C.gst_message_new_have_context(&e.element().object, C.gst_context_ref(wrapped)))
	return wrapped
}

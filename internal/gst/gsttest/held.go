package gsttest

// #include "gsttest.h"
import "C"

import (
	"sync"
	"unsafe"

	"github.com/go-gst/go-gst/gst"
)

// Held is a buffer that came out of a harness, and that nothing has mapped yet.
type Held struct {
	buffer *C.GstBuffer
	caps   *C.GstCaps
	shared bool
	// Release lets the buffer go.
	Release func()
}

func hold(buffer *C.GstBuffer, caps *C.GstCaps, shared bool) Held {
	C.gst_caps_ref(caps)
	return Held{buffer, caps, shared, sync.OnceFunc(func() {
		C.gst_buffer_unref(buffer)
		C.gst_caps_unref(caps)
	})}
}

// Buffer borrows the buffer.
func (h Held) Buffer() *gst.Buffer { return gst.ToGstBuffer(unsafe.Pointer(h.buffer)) }

// Frame copies the picture and the metas.
func (h Held) Frame() Frame {
	f := fromBuffer(h.buffer, h.caps)
	f.Shared = h.shared
	return f
}

// Hold is Push that keeps the buffer until it is released, or the test ends. It may outlive Close.
func (h *Harness) Hold(f Frame) Held {
	h.t.Helper()
	held, err := h.TryHold(f)
	if err != nil {
		h.t.Fatal(err)
	}
	h.t.Cleanup(held.Release)
	return held
}

package gstbridge

// #include <stdlib.h>
// #include "bridge.h"
import "C"

import (
	"strings"
	"unsafe"
)

type errorKind int

const (
	internalError errorKind = iota
	resourceError
	formatError
	streamError
)

func (k errorKind) code() (C.GQuark, C.int) {
	switch k {
	case resourceError:
		return C.gst_resource_error_quark(), C.GST_RESOURCE_ERROR_FAILED
	case formatError:
		return C.gst_stream_error_quark(), C.GST_STREAM_ERROR_FORMAT
	case streamError:
		return C.gst_stream_error_quark(), C.GST_STREAM_ERROR_FAILED
	default:
		return C.gst_core_error_quark(), C.GST_CORE_ERROR_FAILED
	}
}

// withText lends a string to C as valid UTF-8, which GLib insists on.
func withText(text string, use func(*C.char)) {
	c := C.CString(strings.ToValidUTF8(text, "\uFFFD"))
	defer C.free(unsafe.Pointer(c))
	use(c)
}

func (e Element) post(severity C.GstMessageType, kind errorKind, text string) {
	domain, code := kind.code()
	withText(text, func(c *C.char) { C.mg_post(e.c, severity, domain, code, c) })
}

// Warn posts a warning on the bus.
func (e Element) Warn(err error) { e.post(C.GST_MESSAGE_WARNING, resourceError, err.Error()) }

// NewMessage returns the structure of an element message about a frame, for Post.
func NewMessage(name string, t Timing) Structure {
	message := NewStructure(name)
	message.SetUint64("timestamp", t.Timestamp)
	message.SetUint64("stream-time", t.StreamTime)
	message.SetUint64("running-time", t.RunningTime)
	message.SetUint64("duration", t.Duration)
	return message
}

// Post hands a structure to the bus as an element message. Handlers may run at once, so hold no lock.
func (e Element) Post(message Structure) {
	C.gst_element_post_message(e.element(), C.gst_message_new_element(&e.element().object, message.c))
}

package gsttest

/*
#cgo pkg-config: gstreamer-controller-1.0
#include "gsttest.h"
#include <gst/controller/controller.h>
*/
import "C"

import (
	"time"
	"unsafe"
)

// Control has a controller give a property of the first element from that factory one value for each frame in turn.
func (h *Harness) Control(factory, property string, values ...float64) {
	h.t.Helper()
	element := C.gst_harness_find_element(h.harness, text(factory))
	defer C.gst_object_unref(C.gpointer(element))
	source := C.gst_interpolation_control_source_new()
	defer C.gst_object_unref(C.gpointer(source))
	for i, value := range values {
		C.gst_timed_value_control_source_set((*C.GstTimedValueControlSource)(unsafe.Pointer(source)),
			C.GstClockTime(time.Duration(i)*FrameTime), C.gdouble(value))
	}
	binding := C.gst_direct_control_binding_new_absolute(&element.object, text(property), source)
	if C.gst_object_add_control_binding(&element.object, binding) == 0 {
		h.t.Fatalf("%s cannot be controlled", property)
	}
}

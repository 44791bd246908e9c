package gstbridge

// #include "bridge.h"
import "C"

import (
	"errors"
	"math"
	"strings"
	"sync"

	"github.com/mgvision/mgvision/internal/compute"
)

// cudaSince gives the minor version from which GStreamer allocates a format in CUDA memory. Asked
// for any other, 1.22 aborts.
var cudaSince = map[string]int{
	"I420": 22, "YV12": 22, "NV12": 22, "NV21": 22, "Y42B": 22, "Y444": 22, "P010_10LE": 22, "I420_10LE": 22,
	"I422_10LE": 22, "RGB": 22, "BGR": 22, "RGBA": 22, "BGRA": 22, "RGBx": 22, "BGRx": 22,
	"YUY2": 22, "UYVY": 22, "I422_12LE": 22, "P016_LE": 22, "Y444_16LE": 22, "Y444_10LE": 24, "I420_12LE": 24, "Y444_12LE": 24,
}

// LoadCUDA loads GStreamer's CUDA library, once, or says why no frame can come in CUDA memory.
var LoadCUDA = sync.OnceValue(func() error {
	if fault := C.mg_cuda_load(); fault != nil {
		return errors.New(C.GoString(fault))
	}
	return nil
})

// TemplateCaps returns the caps of a filter's pads. The registry caches them, so they have CUDA
// memory whether or not it works here.
func TemplateCaps() string { return systemCaps() + ";" + cudaCaps(math.MaxInt) }

func systemCaps() string { return videoCaps("video/x-raw", func(string) bool { return true }) }

func cudaCaps(minor int) string {
	return videoCaps("video/x-raw("+C.MG_CUDA_FEATURE+")", func(format string) bool {
		since, carried := cudaSince[format]
		return carried && since <= minor
	})
}

// videoCaps leaves the size open, so that a frame past the limits gets an error that names them.
func videoCaps(media string, has func(format string) bool) string {
	var names []string
	for _, format := range compute.Formats {
		if has(format.Name) {
			names = append(names, format.Name)
		}
	}
	return media + ", format=(string){" + strings.Join(names, ",") +
		"}, width=(int)[1,max], height=(int)[1,max], framerate=(fraction)[0/1,max]"
}

// usableCaps are those that the running GStreamer can carry, without and with CUDA memory.
var usableCaps = sync.OnceValues(func() (system, all *C.GstCaps) {
	var major, minor, micro, nano C.guint
	C.gst_version(&major, &minor, &micro, &nano)
	parse := func(text string) *C.GstCaps {
		caps := C.gst_caps_from_string(intern(text))
		caps.mini_object.flags |= C.GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED
		return caps
	}
	return parse(systemCaps()), parse(systemCaps() + ";" + cudaCaps(max(int(minor), 22)))
})

// narrow returns the part of the caps that the element can work on. It looks for CUDA only if they
// leave room for CUDA memory.
func (e Element) narrow(caps *C.GstCaps) *C.GstCaps {
	usable, all := usableCaps()
	if C.gst_caps_is_subset(caps, usable) == 0 && e.takesCUDA() {
		usable = all
	}
	return C.gst_caps_intersect_full(caps, usable, C.GST_CAPS_INTERSECT_FIRST)
}

func (e Element) takesCUDA() bool { return e.filter().TakesCUDA() && LoadCUDA() == nil }

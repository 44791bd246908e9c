// Package gstbridge supplies what go-gst lacks or gets wrong, so that the elements are plain Go.
//
// Nothing here is owned by a finalizer: a buffer that waits for Go's collector stalls a bounded pool
// and swells an unbounded one.
package gstbridge

/*
#cgo pkg-config: gstreamer-video-1.0 gstreamer-base-1.0
#cgo CFLAGS: -Wall
#cgo LDFLAGS: -ldl
#include "bridge.h"
*/
import "C"

import (
	"unsafe"

	"github.com/go-gst/go-glib/glib"

	"github.com/mgvision/mgvision/internal/compute"
)

// Filter is the Go side of a video element whose output has its input's format and size. An error or a
// panic in any method becomes an error on the bus.
type Filter interface {
	glib.GoObjectSubclass
	// Attach hands the filter its element.
	Attach(Element)
	// WriteProperty and ReadProperty take the index at which the property was installed.
	WriteProperty(index int, value *glib.Value)
	ReadProperty(index int, value *glib.Value)
	// TakesCUDA reports whether frames may come in CUDA memory, and GPU on which card, or -1 for
	// any. Any thread may ask, also before Start.
	TakesCUDA() bool
	GPU() int

	Start() error
	Stop()
	// SetFormat announces the frames that follow. Their size is within the limits.
	SetFormat(VideoFormat) error
	// Interrupt says that the next frame does not continue the last: a flush or a new stream.
	Interrupt()
	// End comes before the end of the stream is passed on.
	End()
	// Prepare comes before each frame, once controlled properties have their values. It reports
	// whether the frame will be given new pixels.
	Prepare() (writes bool)
	// Process handles a frame. Unless Prepare asked to write, out is in, and only its metas may change.
	Process(in, out Buffer) error
}

// VideoFormat is what the caps say about the frames.
type VideoFormat struct {
	Format *compute.Format
	compute.Size
}

// ExtendsFilter registers a Filter with go-gst as a subclass of GstBaseTransform. GstVideoFilter
// will not do, because it maps every frame to the host.
var ExtendsFilter glib.Extendable = extendsFilter{}

type extendsFilter struct{}

func (extendsFilter) Type() glib.Type     { return glib.Type(C.gst_base_transform_get_type()) }
func (extendsFilter) ClassSize() int64    { return C.sizeof_GstBaseTransformClass }
func (extendsFilter) InstanceSize() int64 { return C.sizeof_MgFilter }

func (extendsFilter) InitClass(class unsafe.Pointer, filter glib.GoObjectSubclass) {
	glib.ExtendsObject.InitClass(class, filter)
	C.mg_filter_class_init((*C.GstBaseTransformClass)(class))
}

// Element is a filter's GstElement. It holds no reference.
type Element struct{ c *C.MgFilter }

func (e Element) filter() Filter { return glib.FromObjectUnsafePrivate(unsafe.Pointer(e.c)).(Filter) }

func (e Element) format() VideoFormat {
	info := &e.c.info
	return VideoFormat{
		Format: compute.FormatNamed(C.GoString(info.finfo.name)),
		Size:   compute.Size{Width: int(info.width), Height: int(info.height)},
	}
}

// Name returns the element's name.
func (e Element) Name() string {
	name := C.gst_object_get_name(&e.element().object)
	defer C.g_free(C.gpointer(name))
	return C.GoString(name)
}

// Colorimetry returns the matrix and the range that the caps give, or imply.
func (e Element) Colorimetry() compute.Colorimetry {
	var kr, kb C.gdouble // stay zero for gray and RGB
	C.gst_video_color_matrix_get_Kr_Kb(e.c.info.colorimetry.matrix, &kr, &kb)
	return compute.Colorimetry{
		Kr: float64(kr), Kb: float64(kb), FullRange: e.c.info.colorimetry._range == C.GST_VIDEO_COLOR_RANGE_0_255,
	}
}

func (e Element) prepare() {
	C.mg_filter_set_writes(e.c, boolean(e.filter().Prepare()))
}

func boolean(b bool) C.gboolean {
	if b {
		return C.TRUE
	}
	return C.FALSE
}

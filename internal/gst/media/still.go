package media

// #include "still.h"
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/mgvision/mgvision/internal/vision/area"
)

// Still is one frame out of a Live's filters. Close it after use.
type Still struct{ sample *C.GstSample }

// Object is a region of a frame: a mover, whose Type is "motion", or a find with its label.
type Object struct {
	Type string
	ID   int
	area.Rect
}

// Latest returns the last frame, or nil. Any goroutine may call it. Close it soon, since a decoder may have few.
func (l *Live) Latest() *Still {
	defer runtime.KeepAlive(l)
	if sample := C.mg_last_sample(native(l.sink)); sample != nil {
		return &Still{sample}
	}
	return nil
}

// Close releases the frame, which may be nil.
func (s *Still) Close() {
	if s != nil {
		C.gst_sample_unref(s.sample)
	}
}

// Objects returns the frame's regions.
func (s *Still) Objects() (objects []Object) {
	var info C.GstVideoInfo
	var state C.gpointer
	C.gst_video_info_from_caps(&info, C.gst_sample_get_caps(s.sample))
	width, height := float64(max(info.width, 1)), float64(max(info.height, 1))
	for {
		meta := C.gst_buffer_iterate_meta_filtered(C.gst_sample_get_buffer(s.sample), &state, C.gst_video_region_of_interest_meta_api_get_type())
		if meta == nil {
			return objects
		}
		r := (*C.GstVideoRegionOfInterestMeta)(unsafe.Pointer(meta))
		objects = append(objects, Object{C.GoString(C.g_quark_to_string(r.roi_type)), int(r.id), area.Rect{
			Left: float64(r.x) / width, Top: float64(r.y) / height, Right: float64(r.x+r.w) / width, Bottom: float64(r.y+r.h) / height,
		}})
	}
}

// Copy returns the frame in memory of its own, to keep for long, or nil.
func (s *Still) Copy() *Still {
	buffer := C.gst_buffer_copy_deep(C.gst_sample_get_buffer(s.sample))
	if buffer == nil {
		return nil
	}
	defer C.gst_buffer_unref(buffer)
	return &Still{C.gst_sample_new(buffer, C.gst_sample_get_caps(s.sample), nil, nil)}
}

// JPEG returns the frame with square pixels, and at most that wide.
func (s *Still) JPEG(maxWidth int) ([]byte, error) {
	scaled := C.mg_scale_for_jpeg(s.sample, C.int(maxWidth))
	if scaled == nil {
		return nil, errors.New("the frame cannot be read")
	}
	defer C.gst_sample_unref(scaled)
	encoded := C.mg_encode_jpeg(scaled)
	if encoded == nil {
		return nil, fmt.Errorf("the frame could not be made a JPEG; that takes %s", packageGood)
	}
	defer C.gst_sample_unref(encoded)
	return bufferBytes(C.gst_sample_get_buffer(encoded)), nil
}

package gstbridge

// #include "bridge.h"
import "C"

import (
	"fmt"
	"image"
	"unsafe"

	"github.com/go-gst/go-gst/gst"
)

// BufferOf returns the Buffer that go-gst wraps. The caller keeps the wrapper alive while using it.
func BufferOf(buffer *gst.Buffer) Buffer {
	return Buffer{(*C.GstBuffer)(unsafe.Pointer(buffer.Instance()))}
}

// Meta is a kind of custom meta.
type Meta struct {
	Name string
	// Geometric has the meta dropped by a scale, a crop or a flip. Any other follows the picture everywhere.
	Geometric bool
	// GeometryMarker is for a meta that is not Geometric, but has boxes from NewBox, at any depth. It names an
	// empty Geometric meta that goes ahead of it; wherever that is dropped, so are the boxes.
	GeometryMarker string
}

// NewBox returns a structure of x, y, width and height in pixels, for a meta with a GeometryMarker.
func NewBox(r image.Rectangle) Structure {
	box := NewStructure(C.MG_BOX)
	box.SetInt("x", r.Min.X)
	box.SetInt("y", r.Min.Y)
	box.SetInt("width", r.Dx())
	box.SetInt("height", r.Dy())
	return box
}

// Box returns the rectangle in a structure from NewBox.
func (s Structure) Box() image.Rectangle {
	return image.Rect(0, 0, s.Int("width"), s.Int("height")).Add(image.Pt(s.Int("x"), s.Int("y")))
}

// Register makes the meta known to GStreamer, unless it is already.
func (m Meta) Register() error {
	var marker *C.char
	if m.GeometryMarker != "" {
		if err := (Meta{Name: m.GeometryMarker, Geometric: true}).Register(); err != nil {
			return err
		}
		marker = key(m.GeometryMarker)
	}
	if C.mg_register_meta(key(m.Name), boolean(m.Geometric), marker) == C.FALSE {
		return fmt.Errorf("GStreamer refused to register %s", m.Name)
	}
	return nil
}

// Find returns the fields of a buffer's meta, which the buffer owns.
func (m Meta) Find(b Buffer) (fields Structure, found bool) {
	meta := C.gst_buffer_get_custom_meta(b.c, key(m.Name))
	if meta == nil {
		return Structure{}, false
	}
	return Structure{C.gst_custom_meta_get_structure(meta)}, true
}

// Replace gives a writable buffer an empty meta, in place of any earlier one, and returns its fields.
func (m Meta) Replace(b Buffer) Structure { return Structure{C.mg_replace_meta(b.c, key(m.Name))} }

// MarkGeometry says that the boxes of the meta that Replace is about to add are right for this buffer.
func (m Meta) MarkGeometry(b Buffer) { C.mg_replace_meta(b.c, key(m.GeometryMarker)) }

// Region is a GstVideoRegionOfInterestMeta, in pixels.
type Region struct {
	Type                string
	ID                  int
	X, Y, Width, Height int
}

// AddObject adds a region to a writable buffer and, from GStreamer 1.24, the same as a tracked object of GstAnalytics.
func (b Buffer) AddObject(r Region, confidence float64, firstSeen uint64) {
	var meta *C.GstVideoRegionOfInterestMeta
	withText(r.Type, func(kind *C.char) {
		meta = C.gst_buffer_add_video_region_of_interest_meta(b.c, kind, C.guint(r.X), C.guint(r.Y), C.guint(r.Width), C.guint(r.Height))
	})
	meta.id = C.gint(r.ID)
	C.mg_add_analytics(b.c, meta, C.float(confidence), C.GstClockTime(firstSeen))
}

// AppendRegions appends a buffer's regions of one type, in the order in which they were added. They
// are as upstream wrote them, and may lie outside the frame.
func (b Buffer) AppendRegions(regions []Region, ofType string) []Region {
	var quark C.GQuark
	withText(ofType, func(text *C.char) { quark = C.g_quark_try_string(text) })
	var state C.gpointer
	for quark != 0 {
		meta := C.gst_buffer_iterate_meta_filtered(b.c, &state, C.gst_video_region_of_interest_meta_api_get_type())
		if meta == nil {
			break
		}
		if r := (*C.GstVideoRegionOfInterestMeta)(unsafe.Pointer(meta)); r.roi_type == quark {
			regions = append(regions, Region{ofType, int(r.id), int(r.x), int(r.y), int(r.w), int(r.h)})
		}
	}
	return regions
}

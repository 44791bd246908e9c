package gsttest

// #include "gsttest.h"
import "C"

import (
	"cmp"
	"time"
	"unsafe"

	"github.com/mgvision/mgvision/internal/compute"
)

// Flags are a video buffer's.
type Flags uint

// The flags that tests use.
const (
	Discont    Flags = C.GST_BUFFER_FLAG_DISCONT
	Gap        Flags = C.GST_BUFFER_FLAG_GAP
	Interlaced Flags = C.GST_VIDEO_BUFFER_FLAG_INTERLACED
	TopFirst   Flags = C.GST_VIDEO_BUFFER_FLAG_TFF
)

// Special values of Frame.Time.
const (
	NoTime time.Duration = -1
	Next   time.Duration = -2 // a frame's duration after the frame before
)

// FrameTime is the duration of every frame.
const FrameTime = 40 * time.Millisecond

// toBuffer returns a new buffer that holds the frame.
func toBuffer(f Frame, info C.GstVideoInfo) *C.GstBuffer {
	var buffer *C.GstBuffer
	switch {
	case f.Pool.c != nil:
		buffer = f.Pool.acquire()
	case f.Layout == Padded || f.Layout == Separate:
		buffer = paddedBuffer(f, info)
	default:
		buffer = C.allocate_filled(info.size)
	}
	eachRow(f, buffer, &info, C.GST_MAP_WRITE, func(mapped, packed []byte) { copy(mapped, packed) })
	if f.Layout == Bare {
		defer C.gst_buffer_unref(buffer)
		buffer = C.gst_buffer_copy_region(buffer, C.GST_BUFFER_COPY_MEMORY, 0, C.gst_buffer_get_size(buffer))
	}
	if f.Layout == Short {
		C.gst_buffer_set_size(buffer, C.gssize(info.size/2))
	}
	buffer.pts, buffer.duration = C.GstClockTime(f.Time), C.GstClockTime(FrameTime)
	if f.Rate != "" {
		buffer.duration = C.GST_CLOCK_TIME_NONE
	}
	buffer.mini_object.flags |= C.guint(f.Flags)
	if f.Ancillary {
		C.add_ancillary(buffer)
	}
	for _, r := range f.Regions {
		C.gst_buffer_add_video_region_of_interest_meta(buffer, text(r.Type), C.guint(r.X), C.guint(r.Y), C.guint(r.Width), C.guint(r.Height))
	}
	return buffer
}

func paddedBuffer(f Frame, info C.GstVideoInfo) *C.GstBuffer {
	buffer, total := C.gst_buffer_new(), C.gsize(0)
	for plane := range f.Format.Planes() {
		gap := C.gsize(cmp.Or(f.Padding, 52))
		info.stride[plane] += C.gint(cmp.Or(f.Padding, 36))
		info.offset[plane] = total + gap
		size := gap + C.gsize(info.stride[plane])*C.gsize(f.Format.PlaneBytes(plane, f.Size).Height)
		if total += size; f.Layout == Separate {
			buffer = C.gst_buffer_append(buffer, C.allocate_filled(size))
		}
	}
	if f.Layout == Padded {
		buffer = C.gst_buffer_append(buffer, C.allocate_filled(total))
	}
	C.gst_buffer_add_video_meta_full(buffer, 0, info.finfo.format, C.guint(f.Width), C.guint(f.Height),
		info.finfo.n_planes, &info.offset[0], &info.stride[0])
	return buffer
}

// fromBuffer copies a buffer into Go's memory.
func fromBuffer(buffer *C.GstBuffer, caps *C.GstCaps) Frame {
	var info C.GstVideoInfo
	C.gst_video_info_from_caps(&info, caps)
	f := Frame{
		Format: compute.FormatNamed(C.GoString(info.finfo.name)), Size: compute.Size{Width: int(info.width), Height: int(info.height)},
		Caps: takeText(C.gst_caps_to_string(caps)), Time: time.Duration(buffer.pts),
		Flags: Flags(buffer.mini_object.flags) & (Discont | Gap | Interlaced | TopFirst), Metas: map[string]Fields{},
	}
	_, bytes := compute.LayOut(f.Format, f.Size, 0, 1)
	f.Data = make([]byte, bytes)
	eachRow(f, buffer, &info, C.GST_MAP_READ, func(mapped, packed []byte) { copy(packed, mapped) })

	var state C.gpointer
	for meta := C.gst_buffer_iterate_meta(buffer, &state); meta != nil; meta = C.gst_buffer_iterate_meta(buffer, &state) {
		switch {
		case C.gst_meta_info_is_custom(meta.info) != 0:
			f.Metas[C.GoString(C.g_type_name(meta.info._type))] = fieldsOf(C.gst_custom_meta_get_structure((*C.GstCustomMeta)(unsafe.Pointer(meta))))
		case meta.info.api == C.gst_video_region_of_interest_meta_api_get_type():
			r := (*C.GstVideoRegionOfInterestMeta)(unsafe.Pointer(meta))
			f.Regions = append(f.Regions, Region{C.GoString(C.g_quark_to_string(r.roi_type)), int(r.x), int(r.y), int(r.w), int(r.h)})
		default:
			f.Metas[C.GoString(C.g_type_name(meta.info.api))] = nil
		}
	}
	return f
}

// eachRow pairs the rows of a buffer with those of a frame.
func eachRow(f Frame, buffer *C.GstBuffer, info *C.GstVideoInfo, flags C.GstMapFlags, visit func(mapped, packed []byte)) {
	var mapped C.GstVideoFrame
	if C.gst_video_frame_map(&mapped, info, buffer, flags) == 0 {
		panic("a test buffer cannot be mapped")
	}
	defer C.gst_video_frame_unmap(&mapped)
	rest := f.Data
	for plane := range f.Format.Planes() {
		bytes := f.Format.PlaneBytes(plane, f.Size)
		for y := range bytes.Height {
			row := unsafe.Add(unsafe.Pointer(mapped.data[plane]), y*int(mapped.info.stride[plane]))
			visit(unsafe.Slice((*byte)(row), bytes.Width), rest[:bytes.Width])
			rest = rest[bytes.Width:]
		}
	}
}

func fieldsOf(structure *C.GstStructure) Fields {
	fields := Fields{}
	for i := range C.gst_structure_n_fields(structure) {
		name := C.gst_structure_nth_field_name(structure, C.guint(i))
		fields[C.GoString(name)] = valueOf(C.gst_structure_get_value(structure, name))
	}
	return fields
}

func valueOf(value *C.GValue) any {
	switch C.type_of(value) {
	case C.G_TYPE_INT:
		return int(C.g_value_get_int(value))
	case C.G_TYPE_UINT64:
		return uint64(C.g_value_get_uint64(value))
	case C.G_TYPE_DOUBLE:
		return float64(C.g_value_get_double(value))
	case C.G_TYPE_BOOLEAN:
		return C.g_value_get_boolean(value) != 0
	case C.G_TYPE_STRING:
		return C.GoString(C.g_value_get_string(value))
	case C.gst_structure_get_type():
		return fieldsOf(C.gst_value_get_structure(value))
	case C.gst_buffer_get_type():
		var mapped C.GstMapInfo
		if C.gst_buffer_map(C.buffer_of(value), &mapped, C.GST_MAP_READ) != 0 {
			defer C.gst_buffer_unmap(C.buffer_of(value), &mapped)
			return C.GoBytes(unsafe.Pointer(mapped.data), C.int(mapped.size))
		}
	}
	return nil
}

// text returns a copy for C that lasts as long as the process.
func text(s string) *C.char {
	c := C.CString(s)
	defer C.free(unsafe.Pointer(c))
	return C.g_intern_string(c)
}

func takeText(c *C.char) string {
	defer C.g_free(C.gpointer(c))
	return C.GoString(c)
}

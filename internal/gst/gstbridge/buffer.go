package gstbridge

// #include "bridge.h"
import "C"

import (
	"fmt"
	"time"

	"github.com/mgvision/mgvision/internal/compute"
)

// Buffer is a GstBuffer. It holds no reference.
type Buffer struct{ c *C.GstBuffer }

// NoTime is GST_CLOCK_TIME_NONE.
const NoTime = ^uint64(0)

// Timing places a buffer in time, in nanoseconds; any of it may be NoTime.
type Timing struct{ Timestamp, StreamTime, RunningTime, Duration uint64 }

// Timing returns a buffer's times in the element's current segment.
func (e Element) Timing(b Buffer) Timing {
	t := Timing{uint64(b.c.pts), NoTime, NoTime, uint64(b.c.duration)}
	if segment := &e.c.parent.segment; segment.format == C.GST_FORMAT_TIME {
		t.StreamTime = uint64(C.gst_segment_to_stream_time(segment, C.GST_FORMAT_TIME, b.c.pts))
		t.RunningTime = uint64(C.gst_segment_to_running_time(segment, C.GST_FORMAT_TIME, b.c.pts))
	}
	return t
}

// FrameTime returns a frame's nanoseconds by the caps, or 0 if they give no rate.
func (e Element) FrameTime() uint64 {
	if info := &e.c.info; info.fps_n > 0 {
		return uint64(info.fps_d) * 1e9 / uint64(info.fps_n)
	}
	return 0
}

// PixelShape returns a pixel's width over its height, by the caps, from 1/4 to 4.
func (e Element) PixelShape() float64 {
	return min(max(float64(e.c.info.par_n)/float64(max(e.c.info.par_d, 1)), 0.25), 4)
}

// Before returns the time that lies that long before a timestamp, but not before 0. NoTime stays.
func Before(timestamp uint64, span time.Duration) uint64 {
	if timestamp == NoTime {
		return NoTime
	}
	return timestamp - min(uint64(span), timestamp)
}

// Mapped is a buffer's picture.
type Mapped struct {
	compute.Frame
	// OnGPU says that the frame lies in the element's CUDAContext, not on the host.
	OnGPU bool
	// OnDefaultStream says that its memory has no stream, so work on it may be pending on the context's default one.
	OnDefaultStream bool
}

// MapInput maps a buffer for reading, until Unmap.
func (e Element) MapInput(b Buffer, format VideoFormat) (Mapped, error) {
	return e.mapFrame(&e.c.in, b, format, C.GST_MAP_READ)
}

// MapOutput maps a buffer for writing, until Unmap.
func (e Element) MapOutput(b Buffer, format VideoFormat) (Mapped, error) {
	// Packed components are written one at a time, each around the others.
	return e.mapFrame(&e.c.out, b, format, C.GST_MAP_READ|C.GST_MAP_WRITE)
}

func (e Element) mapFrame(mapped *C.GstVideoFrame, b Buffer, format VideoFormat, flags C.GstMapFlags) (Mapped, error) {
	frame := Mapped{Frame: compute.Frame{Format: format.Format, Size: format.Size}}
	if e.c.context != nil && C.mg_cuda_buffer_context(b.c) == e.c.context {
		frame.OnGPU, frame.OnDefaultStream = true, C.mg_cuda_buffer_has_stream(b.c) == 0
		flags |= C.MG_MAP_CUDA
	}
	fault := C.mg_map_frame(e.c, mapped, b.c, flags)
	if fault != nil {
		mapped.buffer = nil
	}
	for plane := 0; fault == nil && plane < format.Format.Planes(); plane++ {
		bytes := format.Format.PlaneBytes(plane, format.Size)
		fault = C.mg_check_plane(mapped, C.int(plane), C.gsize(bytes.Width), C.int(bytes.Height))
		frame.Addrs[plane], frame.Strides[plane] = compute.Addr(mapped.data[plane]), int(mapped.info.stride[plane])
	}
	if fault != nil {
		return frame, fmt.Errorf("a buffer of %d bytes is no %dx%d %s frame: %s",
			C.gst_buffer_get_size(b.c), format.Width, format.Height, format.Format.Name, C.GoString(fault))
	}
	frame.Interlaced = mapped.flags&C.GST_VIDEO_FRAME_FLAG_INTERLACED != 0
	return frame, nil
}

// Unmap ends whatever mappings the element holds.
func (e Element) Unmap() {
	for _, mapped := range [...]*C.GstVideoFrame{&e.c.in, &e.c.out} {
		if mapped.buffer != nil {
			C.gst_video_frame_unmap(mapped)
			mapped.buffer = nil
		}
	}
}

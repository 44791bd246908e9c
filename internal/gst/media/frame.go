package media

/*
#cgo pkg-config: gstreamer-1.0 gstreamer-app-1.0 gstreamer-video-1.0
#include <gst/app/app.h>
#include <gst/video/video.h>
*/
import "C"

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"
	"unsafe"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/files/picture"
)

// The flags of a video buffer that describe its fields.
const (
	flagInterlaced    = gst.BufferFlags(C.GST_VIDEO_BUFFER_FLAG_INTERLACED)
	flagTopFieldFirst = gst.BufferFlags(C.GST_VIDEO_BUFFER_FLAG_TFF)
)

// Frame is one frame that has passed through a branch. It is valid only until
// the callback that received it returns.
type Frame struct {
	Info VideoInfo
	// Buffer carries the timestamps and the metas. It is borrowed: do not unref it.
	Buffer *gst.Buffer
	// Time is where the frame starts in the video, as a player shows it, and End where it ends.
	Time, End time.Duration

	caps *gst.Caps
}

// Picture copies the pixels, which must be in one of package picture's formats.
func (f Frame) Picture() (*picture.Picture, error) {
	p, err := picture.New(picture.Format(f.Info.Format), f.Info.Width, f.Info.Height)
	if err != nil {
		return nil, err
	}
	return p, f.mapped(reading, func(mapped *C.GstVideoFrame) error {
		for y := range p.Height {
			copy(p.Row(y), unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(mapped.data[0]), y*int(mapped.info.stride[0]))), p.Width*p.Format.PixelBytes()))
		}
		return nil
	})
}

type access C.GstMapFlags

const (
	reading access = C.GST_MAP_READ
	writing access = C.GST_MAP_WRITE
)

// mapped maps the frame while visit runs.
func (f Frame) mapped(how access, visit func(*C.GstVideoFrame) error) error {
	defer runtime.KeepAlive(f)
	var info C.GstVideoInfo
	var mapped C.GstVideoFrame
	buffer := (*C.GstBuffer)(unsafe.Pointer(f.Buffer.Instance()))
	if C.gst_video_info_from_caps(&info, (*C.GstCaps)(f.caps.Unsafe())) == 0 ||
		C.gst_video_frame_map(&mapped, &info, buffer, C.GstMapFlags(how)|C.GST_VIDEO_FRAME_MAP_FLAG_NO_REF) == 0 {
		return errors.New("a frame cannot be mapped")
	}
	defer C.gst_video_frame_unmap(&mapped)
	return visit(&mapped)
}

// sampleRow is one row of one component: count samples of size bytes, step bytes apart.
type sampleRow struct {
	data              []byte
	step, size, count int
}

// eachSampleRow visits the rows of each component in turn.
func (f Frame) eachSampleRow(how access, visit func(sampleRow) error) error {
	return f.mapped(how, func(mapped *C.GstVideoFrame) error {
		format := mapped.info.finfo
		for c := range format.n_components {
			across, down := 1<<format.w_sub[c], 1<<format.h_sub[c]
			row := sampleRow{step: int(format.pixel_stride[c]), size: int(format.bits+7) / 8, count: (int(mapped.info.width) + across - 1) / across}
			offset := compute.RoundUp(int(format.poffset[c]), row.size) // GStreamer 1.22 has P016's V one byte after U
			first := unsafe.Add(unsafe.Pointer(mapped.data[format.plane[c]]), offset)
			for y := range (int(mapped.info.height) + down - 1) / down {
				row.data = unsafe.Slice((*byte)(unsafe.Add(first, y*int(mapped.info.stride[format.plane[c]]))), (row.count-1)*row.step+row.size)
				if err := visit(row); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// Computable is an element that holds a branch to the formats that the elements take.
func Computable() Element {
	var names []string
	for _, format := range compute.Formats {
		names = append(names, format.Name)
	}
	return capsFilter("video/x-raw,format={%s}", strings.Join(names, ","))
}

// Compute shows visit the pixels as an element on the CPU device would see
// them. The frame must have passed through Computable.
func (f Frame) Compute(visit func(*compute.Frame, compute.Colorimetry) error) error {
	frame := compute.Frame{Format: compute.FormatNamed(f.Info.Format), Size: compute.Size{Width: f.Info.Width, Height: f.Info.Height}}
	if err := compute.CheckSize(frame.Size); err != nil {
		return err
	}
	return f.mapped(reading, func(mapped *C.GstVideoFrame) error {
		for plane := range frame.Format.Planes() {
			frame.Addrs[plane], frame.Strides[plane] = compute.Addr(mapped.data[plane]), int(mapped.info.stride[plane])
		}
		frame.Interlaced = mapped.flags&C.GST_VIDEO_FRAME_FLAG_INTERLACED != 0
		var kr, kb C.gdouble // stay zero for gray and RGB
		C.gst_video_color_matrix_get_Kr_Kb(mapped.info.colorimetry.matrix, &kr, &kb)
		return visit(&frame, compute.Colorimetry{Kr: float64(kr), Kb: float64(kb), FullRange: f.Info.colors.levels == fullRange})
	})
}

// frameSink ends a chain whose frames are taken with pull.
var frameSink = element("appsink", "sync", "false", "async", "false", "max-buffers", "2", "enable-last-sample", "false")

// pull waits for a frameSink's next frame, which the caller releases. At the
// end of the stream it returns io.EOF.
func (p *pipeline) pull(ctx context.Context, sink *gst.Element) (frame Frame, release func(), err error) {
	defer runtime.KeepAlive(sink)
	appSink := (*C.GstAppSink)(sink.Unsafe())
	for {
		// An element posts its error before the stream ends, so the bus is read in between.
		ended := C.gst_app_sink_is_eos(appSink) != 0
		if err := p.poll(ctx, 0); err != nil {
			return Frame{}, nil, err
		}
		if ended {
			return Frame{}, nil, io.EOF
		}
		sample := C.gst_app_sink_try_pull_sample(appSink, C.GstClockTime(tick))
		if sample == nil {
			continue
		}
		release = func() { C.gst_sample_unref(sample) }
		frame.caps = gst.ToGstCaps(unsafe.Pointer(C.gst_sample_get_caps(sample)))
		frame.Buffer = gst.ToGstBuffer(unsafe.Pointer(C.gst_sample_get_buffer(sample)))
		if frame.Info, err = parseVideoCaps(frame.caps); err != nil {
			release()
			return Frame{}, nil, err
		}
		frame.Time, frame.End = timesOf(sample, frame.Info.Rate.orDefault())
		return frame, release, nil
	}
}

// timesOf returns the stream times between which a sample is shown.
func timesOf(sample *C.GstSample, rate Ratio) (start, end time.Duration) {
	buffer, segment := C.gst_sample_get_buffer(sample), C.gst_sample_get_segment(sample)
	if segment.format == C.GST_FORMAT_TIME {
		start = max(time.Duration(C.gst_segment_to_stream_time(segment, C.GST_FORMAT_TIME, buffer.pts)), 0) // no time is -1
	}
	if duration := time.Duration(buffer.duration); duration > 0 {
		return start, start + duration
	}
	return start, start + time.Second*time.Duration(rate.Den)/time.Duration(rate.Num)
}

// Clock returns a time in a video as 1:02:03.040.
func Clock(t time.Duration) string {
	ms := t.Round(time.Millisecond).Milliseconds()
	return fmt.Sprintf("%d:%02d:%02d.%03d", ms/3_600_000, ms/60_000%60, ms/1000%60, ms%1000)
}

// GStreamerVersion returns the version of the library in use, such as "1.22.0".
func GStreamerVersion() string {
	var major, minor, micro, nano C.guint
	C.gst_version(&major, &minor, &micro, &nano)
	return fmt.Sprintf("%d.%d.%d", major, minor, micro)
}

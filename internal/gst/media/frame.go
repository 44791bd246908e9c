package media

/*
#cgo pkg-config: gstreamer-1.0 gstreamer-app-1.0 gstreamer-video-1.0
#include <gst/app/app.h>
#include <gst/video/video.h>

static GstVideoFieldOrder field_order(GstVideoInfo *info) { return GST_VIDEO_INFO_FIELD_ORDER(info); }

// The first component of each plane gives the plane's size, in planar and in packed RGB formats.
static int row_bytes(GstVideoFrame *f, int plane) {
	return GST_VIDEO_FRAME_COMP_WIDTH(f, plane) * GST_VIDEO_FRAME_COMP_PSTRIDE(f, plane);
}
static int row_count(GstVideoFrame *f, int plane) { return GST_VIDEO_FRAME_COMP_HEIGHT(f, plane); }

static GstFlowReturn push_copy(void *source, void *data, gsize size, GstClockTime time, GstClockTime duration) {
	GstBuffer *buffer = gst_buffer_new_memdup(data, size);
	GST_BUFFER_PTS(buffer) = time;
	GST_BUFFER_DURATION(buffer) = duration;
	return gst_app_src_push_buffer(source, buffer);
}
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

// Ratio is a frame rate or the shape of a pixel.
type Ratio struct{ Num, Den int }

// String returns the ratio as caps spell it.
func (r Ratio) String() string { return fmt.Sprintf("%d/%d", r.Num, r.Den) }

// VideoInfo describes a stream of raw frames.
type VideoInfo struct {
	Format        string
	Width, Height int
	Rate          Ratio // 0/1 if it varies
	PixelShape    Ratio

	depth                       int
	chroma                      string // "420", "422", "444", or "mono"
	alpha, fullRange            bool
	interlaced, mixed, topFirst bool
	onGPU                       bool
}

func parseVideoCaps(caps *gst.Caps) (VideoInfo, error) {
	defer runtime.KeepAlive(caps)
	var info C.GstVideoInfo
	if C.gst_video_info_from_caps(&info, (*C.GstCaps)(caps.Unsafe())) == 0 {
		return VideoInfo{}, fmt.Errorf("%s is not raw video", caps)
	}
	format := info.finfo
	v := VideoInfo{
		Format: C.GoString(format.name), Width: int(info.width), Height: int(info.height),
		Rate: Ratio{int(info.fps_n), int(info.fps_d)}, PixelShape: Ratio{int(info.par_n), int(info.par_d)},
		depth: int(format.depth[0]), chroma: "444",
		alpha:      format.flags&C.GST_VIDEO_FORMAT_FLAG_ALPHA != 0 && format.flags&C.GST_VIDEO_FORMAT_FLAG_PALETTE == 0,
		fullRange:  info.colorimetry._range == C.GST_VIDEO_COLOR_RANGE_0_255,
		interlaced: info.interlace_mode != C.GST_VIDEO_INTERLACE_MODE_PROGRESSIVE,
		mixed:      info.interlace_mode == C.GST_VIDEO_INTERLACE_MODE_MIXED,
		topFirst:   C.field_order(&info) == C.GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST,
		onGPU:      strings.HasPrefix(caps.String(), cudaVideo),
	}
	switch {
	case format.flags&C.GST_VIDEO_FORMAT_FLAG_GRAY != 0:
		v.chroma = "mono"
	case format.h_sub[1] > 0:
		v.chroma = "420"
	case format.w_sub[1] > 0:
		v.chroma = "422"
	}
	return v, nil
}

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
	y := 0
	return p, f.eachRow(func(row []byte) {
		copy(p.Row(y), row)
		y++
	})
}

// read maps the frame while visit runs.
func (f Frame) read(visit func(*C.GstVideoFrame) error) error {
	defer runtime.KeepAlive(f)
	var info C.GstVideoInfo
	var mapped C.GstVideoFrame
	if C.gst_video_info_from_caps(&info, (*C.GstCaps)(f.caps.Unsafe())) == 0 ||
		C.gst_video_frame_map(&mapped, &info, (*C.GstBuffer)(unsafe.Pointer(f.Buffer.Instance())), C.GST_MAP_READ) == 0 {
		return errors.New("a frame cannot be mapped for reading")
	}
	defer C.gst_video_frame_unmap(&mapped)
	return visit(&mapped)
}

// eachRow visits the rows of each plane in turn, without their padding.
func (f Frame) eachRow(visit func(row []byte)) error {
	return f.read(func(mapped *C.GstVideoFrame) error {
		for plane := range C.int(mapped.info.finfo.n_planes) {
			size, stride := C.row_bytes(mapped, plane), int(mapped.info.stride[plane])
			for y := range int(C.row_count(mapped, plane)) {
				visit(unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(mapped.data[plane]), y*stride)), size))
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
	return f.read(func(mapped *C.GstVideoFrame) error {
		for plane := range frame.Format.Planes() {
			frame.Addrs[plane], frame.Strides[plane] = compute.Addr(mapped.data[plane]), int(mapped.info.stride[plane])
		}
		frame.Interlaced = mapped.flags&C.GST_VIDEO_FRAME_FLAG_INTERLACED != 0
		var kr, kb C.gdouble // stay zero for gray and RGB
		C.gst_video_color_matrix_get_Kr_Kb(mapped.info.colorimetry.matrix, &kr, &kb)
		return visit(&frame, compute.Colorimetry{Kr: float64(kr), Kb: float64(kb), FullRange: f.Info.fullRange})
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

// pictureSource starts a chain that a feeder pushes into.
var pictureSource = element("appsrc", "format", "time")

// feeder pushes pictures into a pictureSource as a video.
type feeder struct {
	pipeline         *pipeline
	source           *gst.Element
	rate, pixelShape Ratio
	caps             string
	pushed           int
}

func (f *feeder) appSource() *C.GstAppSrc { return (*C.GstAppSrc)(f.source.Unsafe()) }

func (f *feeder) capsOf(p *picture.Picture) string {
	return fmt.Sprintf("video/x-raw,format=%s,width=%d,height=%d,framerate=%s,pixel-aspect-ratio=%s,interlace-mode=progressive",
		p.Format, p.Width, p.Height, f.rate, f.pixelShape)
}

func (f *feeder) timeOf(frame int) C.GstClockTime {
	return C.gst_util_uint64_scale(C.guint64(frame), C.guint64(f.rate.Den)*C.guint64(time.Second), C.guint64(f.rate.Num))
}

// push copies p into the pipeline, once the picture before has been taken.
func (f *feeder) push(ctx context.Context, p *picture.Picture) error {
	defer runtime.KeepAlive(f)
	// appsrc's own blocking would outlast an error or a cancellation.
	for C.gst_app_src_get_current_level_bytes(f.appSource()) > 0 {
		if err := f.pipeline.poll(ctx, 2*time.Millisecond); err != nil {
			return err
		}
	}
	if p.Stride != (p.Width*p.Format.PixelBytes()+3)&^3 || len(p.Pix) != p.Stride*p.Height || len(p.Pix) == 0 {
		return errors.New("the picture's rows are not laid out as picture.New lays them out")
	}
	if caps := f.capsOf(p); caps != f.caps {
		f.caps = caps
		f.source.SetArg("caps", caps)
	}
	start, end := f.timeOf(f.pushed), f.timeOf(f.pushed+1)
	f.pushed++
	if C.push_copy(f.source.Unsafe(), unsafe.Pointer(&p.Pix[0]), C.gsize(len(p.Pix)), start, end-start) != C.GST_FLOW_OK {
		return errors.New("the pipeline has stopped")
	}
	return f.pipeline.poll(ctx, 0)
}

// end marks the end of the stream.
func (f *feeder) end() {
	C.gst_app_src_end_of_stream(f.appSource())
	runtime.KeepAlive(f)
}

// GStreamerVersion returns the version of the library in use, such as "1.22.0".
func GStreamerVersion() string {
	var major, minor, micro, nano C.guint
	C.gst_version(&major, &minor, &micro, &nano)
	return fmt.Sprintf("%d.%d.%d", major, minor, micro)
}

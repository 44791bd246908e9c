package media

/*
#include <gst/app/app.h>
#include <gst/video/video.h>

static GstFlowReturn push(void *source, GstBuffer *buffer, GstClockTime start, GstClockTime end) {
	GST_BUFFER_PTS(buffer) = start;
	GST_BUFFER_DURATION(buffer) = end - start;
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
	"time"
	"unsafe"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/files/picture"
)

var errStopped = errors.New("the pipeline has stopped")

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
	start, end := f.rate.timeOf(f.pushed), f.rate.timeOf(f.pushed+1)
	f.pushed++
	if C.push(f.source.Unsafe(), copyToBuffer(p.Pix), C.GstClockTime(start), C.GstClockTime(end)) != C.GST_FLOW_OK {
		return errStopped
	}
	return f.pipeline.poll(ctx, 0)
}

// rawLayout is a video that this package decodes itself.
type rawLayout struct {
	caps  string
	depth int // bits of a sample, which the caps' format may exceed
	// next fills a frame and returns when it ends. After the last it returns io.EOF.
	next func(Frame) (end time.Duration, err error)
}

// pushFrames gives a blocking appsrc all of a video.
func pushFrames(source *gst.Element, video rawLayout) error {
	defer runtime.KeepAlive(source)
	frame := Frame{caps: gst.NewCapsFromString(video.caps)}
	var layout C.GstVideoInfo
	var err error
	if frame.Info, err = parseVideoCaps(frame.caps); err != nil {
		return err
	}
	C.gst_video_info_from_caps(&layout, (*C.GstCaps)(frame.caps.Unsafe()))
	for ; ; frame.Time = frame.End {
		buffer := C.gst_buffer_new_allocate(nil, layout.size, nil)
		frame.Buffer = gst.ToGstBuffer(unsafe.Pointer(buffer))
		if frame.End, err = video.next(frame); err != nil {
			C.gst_buffer_unref(buffer)
			return err
		}
		if C.push(source.Unsafe(), buffer, C.GstClockTime(frame.Time), C.GstClockTime(frame.End)) != C.GST_FLOW_OK {
			return errStopped
		}
	}
}

// pushBytes gives a blocking appsrc all that in holds.
func pushBytes(source *gst.Element, in io.Reader) error {
	defer runtime.KeepAlive(source)
	for chunk := make([]byte, 1<<16); ; {
		n, err := in.Read(chunk)
		if err != nil {
			return err
		}
		if C.gst_app_src_push_buffer((*C.GstAppSrc)(source.Unsafe()), copyToBuffer(chunk[:n])) != C.GST_FLOW_OK {
			return errStopped
		}
	}
}

func copyToBuffer(data []byte) *C.GstBuffer {
	return C.gst_buffer_new_memdup(C.gconstpointer(unsafe.SliceData(data)), C.gsize(len(data)))
}

// endStream tells an appsrc that nothing follows.
func endStream(source *gst.Element) {
	C.gst_app_src_end_of_stream((*C.GstAppSrc)(source.Unsafe()))
	runtime.KeepAlive(source)
}

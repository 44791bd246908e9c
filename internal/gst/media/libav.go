package media

/*
#include <gst/gst.h>

static void stop_direct_rendering(GstBin *pipeline, GstBin *parent, GstElement *element, gpointer unused) {
	const char *type = G_OBJECT_TYPE_NAME(element);
	if (g_object_class_find_property(G_OBJECT_GET_CLASS(element), "direct-rendering") && !g_str_equal(type, "avdec_h264")) {
		g_object_set(element, "direct-rendering", FALSE, NULL);
	}
}

static void guard_decoders(void *pipeline) { g_signal_connect(pipeline, "deep-element-added", G_CALLBACK(stop_direct_rendering), NULL); }
*/
import "C"

import (
	"runtime"
	"strings"

	"github.com/go-gst/go-gst/gst"
)

// guardDecoders has FFmpeg's decoders use memory of their own. With GStreamer's, they crash on a pixel
// format for which GStreamer has no name. The usual profiles of H.264 have none such, and save a copy.
func guardDecoders(bin *gst.Pipeline) {
	C.guard_decoders(bin.Unsafe())
	runtime.KeepAlive(bin)
}

// unknownPixels returns an error if one of FFmpeg's video decoders has found no format for its frames.
func (p *pipeline) unknownPixels() error {
	elements, _ := p.bin.GetElementsRecursive() // without them, the error is GStreamer's own
	for _, e := range elements {
		codec, isLibav := strings.CutPrefix(e.TypeFromInstance().Name(), "avdec_")
		if isLibav && fits(e.GetStaticPad("src").GetPadTemplateCaps(), "video/x-raw") && !e.GetStaticPad("src").HasCurrentCaps() {
			return p.errorf("GStreamer cannot hold the pixel format of this %s video (it lacks gray10le, gray12le, gbrp16le, rgb48 and 16-bit YUV); "+
				"pipe it in, as with ffmpeg -i IN -strict -1 -pix_fmt yuv444p16le -f yuv4mpegpipe - | mgvision denoise - OUT", strings.ToUpper(codec))
		}
	}
	return nil
}

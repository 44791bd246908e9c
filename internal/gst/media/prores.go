package media

/*
#include <gst/video/video.h>

static GstPadProbeReturn name_colors(GstPad *pad, GstPadProbeInfo *info, gpointer codes) {
	enum { COLORS_AT = 22 };
	info->data = gst_buffer_make_writable(info->data);
	gst_buffer_fill(info->data, COLORS_AT, codes, 3);
	return GST_PAD_PROBE_OK;
}

static void add_name_colors(void *pad, int primaries, int transfer, int matrix) {
	guint8 codes[] = {gst_video_color_primaries_to_iso(primaries), gst_video_transfer_function_to_iso(transfer), gst_video_color_matrix_to_iso(matrix)};
	gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, name_colors, g_memdup2(codes, sizeof codes), g_free);
}
*/
import "C"

import (
	"runtime"

	"github.com/go-gst/go-gst/gst"
)

// nameProResColors writes the colorimetry into each frame's header. The encoder leaves it unknown there,
// and FFmpeg believes that over the container.
func nameProResColors(pad *gst.Pad, c colors) {
	C.add_name_colors(pad.Unsafe(), C.int(c.primaries), C.int(c.transfer), C.int(c.matrix))
	runtime.KeepAlive(pad)
}

package media

/*
#include <gst/video/video.h>

// A frame that is shown for longer than this after the cut is kept.
#define MAX_SLIVER (50 * GST_MSECOND)

static GstPadProbeReturn end_at_cut(GstPad *pad, GstPadProbeInfo *info, gpointer unused) {
	GstEvent *event = gst_pad_get_sticky_event(pad, GST_EVENT_SEGMENT, 0);
	if (!event) {
		return GST_PAD_PROBE_OK;
	}
	const GstSegment *segment;
	gst_event_parse_segment(event, &segment);
	GstClockTime start = GST_BUFFER_PTS(info->data), length = GST_BUFFER_DURATION(info->data);
	if (segment->format == GST_FORMAT_TIME && GST_CLOCK_TIME_IS_VALID(length) && start < segment->start && start + length > segment->start) {
		GstClockTime before = segment->start - start;
		if (before > GST_MSECOND && length - before < MAX_SLIVER) {
			info->data = gst_buffer_make_writable(info->data);
			GST_BUFFER_DURATION(info->data) = before;
		}
	}
	gst_event_unref(event);
	return GST_PAD_PROBE_OK;
}

static void mind_cuts(GstBin *pipeline, GstBin *parent, GstElement *element, gpointer unused) {
	if (GST_IS_VIDEO_DECODER(element)) {
		gst_pad_add_probe(GST_VIDEO_DECODER_SINK_PAD(element), GST_PAD_PROBE_TYPE_BUFFER, end_at_cut, NULL, NULL);
	}
}

static void add_mind_cuts(void *pipeline) { g_signal_connect(pipeline, "deep-element-added", G_CALLBACK(mind_cuts), NULL); }
*/
import "C"

import (
	"runtime"

	"github.com/go-gst/go-gst/gst"
)

// mindCuts has a file that was trimmed without encoding play as it does elsewhere: without the rest
// of the frame in which the cut falls.
func mindCuts(bin *gst.Pipeline) {
	C.add_mind_cuts(bin.Unsafe())
	runtime.KeepAlive(bin)
}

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
	if (!GST_CLOCK_TIME_IS_VALID(length)) {
		length = 40 * GST_MSECOND; // as the decoder takes it
	}
	if (segment->format == GST_FORMAT_TIME && start < segment->start && start + length > segment->start) {
		GstClockTime before = segment->start - start;
		if (before > GST_MSECOND && length - before < MAX_SLIVER) {
			info->data = gst_buffer_make_writable(info->data);
			GST_BUFFER_DURATION(info->data) = before;
		}
	}
	gst_event_unref(event);
	return GST_PAD_PROBE_OK;
}

typedef struct {
	guint64 offset, size;
	guint8 bytes[8];
} Patch;

static GstPadProbeReturn apply_patch(GstPad *pad, GstPadProbeInfo *info, gpointer data) {
	const Patch *patch = data;
	if (info->offset <= patch->offset && patch->offset + patch->size <= info->offset + gst_buffer_get_size(info->data)) {
		info->data = gst_buffer_make_writable(info->data);
		gst_buffer_fill(info->data, patch->offset - info->offset, patch->bytes, patch->size);
	}
	return GST_PAD_PROBE_OK;
}

static void mind_cuts(GstBin *pipeline, GstBin *parent, GstElement *element, Patch *patch) {
	if (GST_IS_VIDEO_DECODER(element)) {
		gst_pad_add_probe(GST_VIDEO_DECODER_SINK_PAD(element), GST_PAD_PROBE_TYPE_BUFFER, end_at_cut, NULL, NULL);
	} else if (patch->size && g_str_equal(G_OBJECT_TYPE_NAME(element), "GstQTDemux")) {
		gst_pad_add_probe(element->sinkpads->data, GST_PAD_PROBE_TYPE_PULL | GST_PAD_PROBE_TYPE_BUFFER, apply_patch, g_memdup2(patch, sizeof *patch), g_free);
	}
}

static gboolean is_pulling(void *element) { return GST_PAD_MODE(GST_ELEMENT(element)->sinkpads->data) == GST_PAD_MODE_PULL; }

static void free_patch(gpointer patch, GClosure *unused) { g_free(patch); }

static void add_mind_cuts(void *pipeline, Patch patch) {
	g_signal_connect_data(pipeline, "deep-element-added", G_CALLBACK(mind_cuts), g_memdup2(&patch, sizeof patch), free_patch, 0);
}
*/
import "C"

import (
	"runtime"
	"time"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/files/movie"
	"github.com/mgvision/mgvision/internal/files/pipe"
)

// mindCuts has a file that was trimmed without encoding play as it does elsewhere: without the rest
// of the frame in which the cut falls, and with all of its sound.
func mindCuts(bin *gst.Pipeline, input string) {
	var patch C.Patch
	if path, local := LocalPath(input); local && !pipe.Is(path) {
		offset, bytes := movie.UntrimmedLength(path)
		patch.offset, patch.size = C.guint64(offset), C.guint64(len(bytes))
		for i, b := range bytes {
			patch.bytes[i] = C.guint8(b)
		}
	}
	C.add_mind_cuts(bin.Unsafe(), patch)
	runtime.KeepAlive(bin)
}

// warnOfStreamedCut speaks of a trimmed MP4 that mindCuts could not read ahead.
func (d *decoder) warnOfStreamedCut() {
	const reordering = 300 * time.Millisecond   // by which any video may start late
	elements, _ := d.bin.GetElementsRecursive() // without them there is nothing to say
	for _, e := range elements {
		if e.TypeFromInstance().Name() != "GstQTDemux" || C.is_pulling(e.Unsafe()) != 0 || e.GetStaticPad("video_0") == nil {
			continue
		}
		if event := e.GetStaticPad("video_0").GetStickyEvent(gst.EventTypeSegment, 0); event != nil && time.Duration(event.ParseSegment().GetStart()) > reordering {
			d.say("%s: GStreamer may lose the end of a trimmed MP4 that comes through a pipe or a network; give it as a file", d.input)
		}
	}
}

package media

/*
#include <gst/gst.h>

static GstPadProbeReturn unescape(GstPad *pad, GstPadProbeInfo *info, gpointer unused) {
	static const char *const entities[][2] = {{"&lt;", "<"}, {"&gt;", ">"}, {"&quot;", "\""}, {"&apos;", "'"}, {"&#39;", "'"}, {"&amp;", "&"}};
	GstBuffer *buffer = info->data = gst_buffer_make_writable(info->data);
	GString *text = g_string_set_size(g_string_new(NULL), gst_buffer_get_size(buffer));
	gst_buffer_extract(buffer, 0, text->str, text->len);
	for (gsize i = 0; i < G_N_ELEMENTS(entities); i++) {
		g_string_replace(text, entities[i][0], entities[i][1], 0);
	}
	gsize size = text->len;
	char *data = g_string_free(text, FALSE);
	gst_buffer_replace_all_memory(buffer, gst_memory_new_wrapped(0, data, size + 1, 0, size, data, g_free));
	return GST_PAD_PROBE_OK;
}

static void add_unescape(void *pad) { gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, unescape, NULL, NULL); }

static GstPadProbeReturn end_last_cue(GstPad *pad, GstPadProbeInfo *info, gpointer data) {
	GstClockTime *end = data;
	if (info->type & GST_PAD_PROBE_TYPE_BUFFER) {
		*end = GST_BUFFER_DURATION_IS_VALID(info->data) ? GST_BUFFER_PTS(info->data) + GST_BUFFER_DURATION(info->data) : 0;
	} else if (GST_EVENT_TYPE(info->data) == GST_EVENT_EOS && *end) {
		GstBuffer *blank = gst_buffer_new_memdup("", 1);
		GST_BUFFER_PTS(blank) = *end, GST_BUFFER_DURATION(blank) = GST_MSECOND;
		gst_pad_chain(pad, blank);
	}
	return GST_PAD_PROBE_OK;
}

static void add_end_last_cue(void *pad) {
	gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, end_last_cue, g_new0(GstClockTime, 1), g_free);
}
*/
import "C"

import (
	"runtime"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/files/movie"
)

const plainText = "text/x-raw"

// addSubtitles adds a track for subtitles with those caps, which the container holds.
func (e *encoder) addSubtitles(caps *gst.Caps, source int) (chain, error) {
	var elements []Element
	escaped := textField(caps, "format") == "pango-markup"
	if escaped { // by matroskademux, for display; muxers take only what the text was before
		elements = []Element{element("capssetter", "caps", plainText+",format=utf8")}
	}
	track, err := e.addTrack("subtitle", elements, source)
	if err != nil {
		return nil, err
	}
	pad := track.sink()
	defer runtime.KeepAlive(pad)
	if escaped {
		C.add_unescape(pad.Unsafe())
	}
	if e.container.family == movie.MP4 { // FFmpeg shows the last cue only if another follows
		C.add_end_last_cue(pad.Unsafe())
	}
	return track, nil
}

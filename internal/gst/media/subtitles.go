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
*/
import "C"

import (
	"runtime"

	"github.com/go-gst/go-gst/gst"
)

const plainText = "text/x-raw"

// addSubtitles adds a track for subtitles with those caps, which the container holds.
func (e *encoder) addSubtitles(caps *gst.Caps, source int) (chain, error) {
	if textField(caps, "format") != "pango-markup" {
		return e.addTrack("subtitle", nil, source)
	}
	// matroskademux escapes the text for display, and muxers take only what it was before.
	track, err := e.addTrack("subtitle", []Element{element("capssetter", "caps", plainText+",format=utf8")}, source)
	if err == nil {
		pad := track.sink()
		C.add_unescape(pad.Unsafe())
		runtime.KeepAlive(pad)
	}
	return track, err
}

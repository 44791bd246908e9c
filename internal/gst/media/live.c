// The signal handlers and probes of a live pipeline. In Go, each call would leave objects to finalizers.
#include "live.h"
#include <gst/rtsp/gstrtspmessage.h>

static gboolean has_property(gpointer object, const char *name) {
  return g_object_class_find_property(G_OBJECT_GET_CLASS(object), name) != NULL;
}

static gboolean apply_setting(GQuark field, const GValue *value, gpointer source) {
  const char *name = g_quark_to_string(field);
  GParamSpec *spec = g_object_class_find_property(G_OBJECT_GET_CLASS(source), name);
  if (spec && spec->value_type == G_TYPE_STRING)
    g_object_set_property(source, name, value); // deserializing would strip quotes and backslashes
  else if (spec)
    gst_util_set_object_arg(source, name, g_value_get_string(value));
  return TRUE;
}

static gboolean is_wanted(G_GNUC_UNUSED GstElement *source, G_GNUC_UNUSED guint index, GstCaps *caps,
                          GstStructure *settings) {
  const char *media = gst_structure_get_string(gst_caps_get_structure(caps, 0), "media");
  return !g_strcmp0(media, "video") ||
         (!g_strcmp0(media, "audio") && gst_structure_has_field(settings, "mg-sound"));
}

static gboolean is_pinned(G_GNUC_UNUSED GstElement *source, G_GNUC_UNUSED GObject *connection,
                          GObject *certificate, G_GNUC_UNUSED guint faults, GstStructure *settings) {
  g_autoptr(GByteArray) encoded = NULL;
  g_object_get(certificate, "certificate", &encoded, NULL);
  g_autofree char *sum = g_compute_checksum_for_data(G_CHECKSUM_SHA256, encoded->data, encoded->len);
  return !g_strcmp0(sum, gst_structure_get_string(settings, "mg-pin"));
}

// rtspsrc sends a refused password nine times, which locks accounts. A request's first try may carry no
// password, and its second a nonce that has just expired. Without a user there is no fourth.
static gboolean limit_logins(GstElement *source, GstRTSPMessage *message, GstStructure *settings) {
  int last = 0, tries = 0, method = message->type_data.request.method;
  if (message->type != GST_RTSP_MESSAGE_REQUEST || gst_structure_has_field(settings, "mg-logged-in"))
    return TRUE;
  gst_structure_get(settings, "mg-method", G_TYPE_INT, &last, "mg-tries", G_TYPE_INT, &tries, NULL);
  tries = method == last ? tries + 1 : 1;
  gst_structure_set(settings, "mg-method", G_TYPE_INT, method, "mg-tries", G_TYPE_INT, tries, NULL);
  if (method == GST_RTSP_SETUP)
    gst_structure_set(settings, "mg-logged-in", G_TYPE_BOOLEAN, TRUE, NULL);
  g_object_set(source, "user-id", tries < 3 ? gst_structure_get_string(settings, "user-id") : NULL, NULL);
  return TRUE;
}

static void set_up_source(G_GNUC_UNUSED GstElement *decoder, GstElement *source, GstStructure *settings) {
  gst_structure_foreach(settings, apply_setting, source);
  if (!g_signal_lookup("select-stream", G_OBJECT_TYPE(source)))
    return;
  g_signal_connect(source, "select-stream", G_CALLBACK(is_wanted), settings);
  g_signal_connect(source, "accept-certificate", G_CALLBACK(is_pinned), settings);
  g_signal_connect(source, "before-send", G_CALLBACK(limit_logins), settings);
}

void mg_live_set_up_source(GstElement *decoder, GstStructure *settings) {
  g_object_set_data_full(G_OBJECT(decoder), "mg-settings", settings, (GDestroyNotify)gst_structure_free);
  g_signal_connect(decoder, "source-setup", G_CALLBACK(set_up_source), settings);
}

static GstPadProbeReturn stamp(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info, gpointer data) {
  gint64 *first = data, now = g_get_monotonic_time();
  if (!*first)
    *first = now;
  info->data = gst_buffer_make_writable(info->data);
  GST_BUFFER_PTS(info->data) = (now - *first) * GST_USECOND;
  return GST_PAD_PROBE_OK;
}

static void stamp_parts(G_GNUC_UNUSED GstElement *demuxer, GstPad *pad) {
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, stamp, g_new0(gint64, 1), g_free);
}

static void set_up_decoder(G_GNUC_UNUSED GstBin *pipeline, G_GNUC_UNUSED GstBin *parent, GstElement *element,
                           gpointer from_server) {
  if (from_server && !g_strcmp0(G_OBJECT_TYPE_NAME(element), "GstMultipartDemux")) {
    g_object_set(element, "single-stream", TRUE, NULL); // or nothing comes out until megabytes have come in
    g_signal_connect(element, "pad-added", G_CALLBACK(stamp_parts), NULL);
  }
  if (!GST_IS_VIDEO_DECODER(element))
    return;
  // Frames before the first key frame would come out gray, and that key frame would look like a cut.
  if (has_property(element, "output-corrupt"))
    g_object_set(element, "output-corrupt", FALSE, NULL);
  // It would otherwise start a thread for each core, and hold a frame in each.
  const char *names[] = {"max-threads", "threads", "n-threads"};
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
    if (has_property(element, names[i]))
      gst_util_set_object_arg(G_OBJECT(element), names[i], "1");
}

void mg_live_set_up_decoders(GstElement *pipeline, gboolean from_server) {
  g_signal_connect(pipeline, "deep-element-added", G_CALLBACK(set_up_decoder), GINT_TO_POINTER(from_server));
}

static void link_video(G_GNUC_UNUSED GstElement *decoder, GstPad *pad, GstElement *first) {
  GstPad *sink = gst_element_get_static_pad(first, "sink");
  gst_pad_link(pad, sink); // a second video stream is refused, and left out
  gst_object_unref(sink);
}

void mg_live_link(GstElement *decoder, GstElement *first) {
  g_signal_connect(decoder, "pad-added", G_CALLBACK(link_video), first);
}

static void count(guint64 *counter) { __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED); }

static GstPadProbeReturn count_arrival(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info, gpointer data) {
  MgFrameCounts *counts = data;
  __atomic_store_n(&counts->latest, GST_BUFFER_PTS(info->data), __ATOMIC_RELAXED);
  count(&counts->arrived);
  return GST_PAD_PROBE_OK;
}

static GstPadProbeReturn count_result(G_GNUC_UNUSED GstPad *pad, G_GNUC_UNUSED GstPadProbeInfo *info,
                                      gpointer data) {
  count(&((MgFrameCounts *)data)->processed);
  return GST_PAD_PROBE_OK;
}

static void count_drop(G_GNUC_UNUSED GstElement *queue, MgFrameCounts *counts) { count(&counts->dropped); }

static void probe(GstElement *element, GstPadProbeCallback callback, MgFrameCounts *counts) {
  GstPad *pad = gst_element_get_static_pad(element, "sink");
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, callback, counts, NULL);
  gst_object_unref(pad);
}

MgFrameCounts *mg_live_count(GstElement *queue, GstElement *sink) {
  MgFrameCounts *counts = g_new0(MgFrameCounts, 1);
  g_object_set_data_full(G_OBJECT(queue), "mg-counts", counts, g_free);
  g_signal_connect(queue, "overrun", G_CALLBACK(count_drop), counts);
  probe(queue, count_arrival, counts);
  probe(sink, count_result, counts);
  return counts;
}

MgFrameCounts mg_live_read(MgFrameCounts *counts) {
  MgFrameCounts now;
  now.arrived = __atomic_load_n(&counts->arrived, __ATOMIC_RELAXED);
  now.dropped = __atomic_load_n(&counts->dropped, __ATOMIC_RELAXED);
  now.processed = __atomic_load_n(&counts->processed, __ATOMIC_RELAXED);
  now.latest = __atomic_load_n(&counts->latest, __ATOMIC_RELAXED);
  return now;
}

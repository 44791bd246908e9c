// The signal handlers and probes of a live pipeline. In Go, each call would leave objects to finalizers.
#include "live.h"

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

static gboolean is_video(G_GNUC_UNUSED GstElement *source, G_GNUC_UNUSED guint index, GstCaps *caps) {
  return g_strcmp0(gst_structure_get_string(gst_caps_get_structure(caps, 0), "media"), "video") == 0;
}

static void set_up_source(G_GNUC_UNUSED GstElement *decoder, GstElement *source, GstStructure *settings) {
  gst_structure_foreach(settings, apply_setting, source);
  if (g_signal_lookup("select-stream", G_OBJECT_TYPE(source)))
    g_signal_connect(source, "select-stream", G_CALLBACK(is_video), NULL);
}

static void set_up_decoder(G_GNUC_UNUSED GstBin *decoder, G_GNUC_UNUSED GstBin *parent, GstElement *element) {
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

static void link_video(G_GNUC_UNUSED GstElement *decoder, GstPad *pad, GstElement *first) {
  GstPad *sink = gst_element_get_static_pad(first, "sink");
  gst_pad_link(pad, sink); // a second video stream is refused, and left out
  gst_object_unref(sink);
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

MgFrameCounts *mg_live_attach(GstElement *decoder, GstStructure *settings, GstElement *first,
                              GstElement *queue, GstElement *sink) {
  g_object_set_data_full(G_OBJECT(decoder), "mg-settings", settings, (GDestroyNotify)gst_structure_free);
  g_signal_connect(decoder, "source-setup", G_CALLBACK(set_up_source), settings);
  g_signal_connect(decoder, "deep-element-added", G_CALLBACK(set_up_decoder), NULL);
  g_signal_connect(decoder, "pad-added", G_CALLBACK(link_video), first);

  MgFrameCounts *counts = g_new0(MgFrameCounts, 1);
  g_object_set_data_full(G_OBJECT(queue), "mg-tally", counts, g_free);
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

GstSample *mg_live_snapshot(GstElement *sink) {
  GstSample *frame = NULL;
  g_object_get(sink, "last-sample", &frame, NULL);
  if (!frame)
    return NULL;
  // CUDA memory comes to the host when it is mapped, so the caps need only not mention it.
  g_autoptr(GstCaps) plain = gst_caps_copy(gst_sample_get_caps(frame));
  gst_caps_set_features(plain, 0, NULL);
  frame = gst_sample_make_writable(frame);
  gst_sample_set_caps(frame, plain);
  GstCaps *jpeg = gst_caps_new_empty_simple("image/jpeg");
  GstSample *picture = gst_video_convert_sample(frame, jpeg, 5 * GST_SECOND, NULL);
  gst_caps_unref(jpeg);
  gst_sample_unref(frame);
  return picture;
}

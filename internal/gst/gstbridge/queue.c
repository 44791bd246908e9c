// The queued mode: an input is submitted, and then none or several outputs are taken.
#include "bridge.h"
#include "_cgo_export.h"

// These say something once, so only the first output of a source has them.
static gboolean drop_unrepeatable(GstBuffer *buffer G_GNUC_UNUSED, GstMeta **meta,
                                  gpointer data G_GNUC_UNUSED) {
  GType api = (*meta)->info->api;
  if (api == GST_VIDEO_CAPTION_META_API_TYPE || api == GST_VIDEO_TIME_CODE_META_API_TYPE)
    *meta = NULL;
  return TRUE;
}

// Reports whether a meta says where things are in the picture, and not how the frame is laid out or what lies
// over it.
gboolean mg_has_places(const GstMeta *meta) {
  GType api = meta->info->api;
  if (api == GST_VIDEO_CROP_META_API_TYPE || api == GST_VIDEO_AFD_META_API_TYPE ||
      api == GST_VIDEO_BAR_META_API_TYPE || api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE)
    return FALSE;
  return gst_meta_api_type_has_tag(api, g_quark_from_static_string(GST_META_TAG_VIDEO_SIZE_STR)) ||
         g_str_has_prefix(g_type_name(api), "GstAnalytics");
}

// Leaves *out NULL if no output is due.
static GstFlowReturn take_output(MgFilter *filter, gboolean draining, GstBuffer **out) {
  MgOutput next = {0};
  *out = NULL;
  if (!mgNext(filter, draining, &next))
    return GST_FLOW_ERROR;
  if (!next.source)
    return GST_FLOW_OK;
  mg_push_events(filter, GST_BUFFER_PTS(next.source));
  filter->moving = next.moved;
  GstFlowReturn flow = mg_prepare_output_buffer(&filter->parent, next.source, out);
  filter->moving = FALSE;
  if (flow != GST_FLOW_OK)
    return flow;
  GST_BUFFER_PTS(*out) = next.timestamp;
  GST_BUFFER_DTS(*out) = GST_CLOCK_TIME_NONE;
  GST_BUFFER_DURATION(*out) = next.duration;
  if (filter->changes_rate)
    GST_BUFFER_OFFSET(*out) = GST_BUFFER_OFFSET_END(*out) = GST_BUFFER_OFFSET_NONE;
  if (next.repeat) {
    GST_BUFFER_FLAG_UNSET(*out, GST_BUFFER_FLAG_DISCONT);
    gst_buffer_foreach_meta(*out, drop_unrepeatable, NULL);
  }
  mg_clear_once(*out);
  if (mgRender(filter, *out))
    return GST_FLOW_OK;
  gst_clear_buffer(out);
  return GST_FLOW_ERROR;
}

// The base class calls this after each input, until it yields nothing.
GstFlowReturn mg_generate_output(GstBaseTransform *base, GstBuffer **out) {
  MgFilter *filter = (MgFilter *)base;
  if (!filter->queued)
    return mg_parent_class()->generate_output(base, out);
  g_autoptr(GstBuffer) in = g_steal_pointer(&base->queued_buf);
  if (in && !mgProcess(filter, in, NULL))
    return GST_FLOW_ERROR;
  if (in)
    mg_date_events(filter);
  return take_output(filter, FALSE, out);
}

// Pushes all that is held back. The next frame starts afresh.
GstFlowReturn mg_drain(MgFilter *filter) {
  GstFlowReturn flow = GST_FLOW_OK;
  GstBuffer *out;
  if (!filter->queued)
    return flow;
  while (flow == GST_FLOW_OK && (flow = take_output(filter, TRUE, &out)) == GST_FLOW_OK && out)
    flow = gst_pad_push(filter->parent.srcpad, out);
  mgDrained(filter);
  filter->holding = FALSE;
  mg_push_events(filter, GST_CLOCK_TIME_NONE);
  return flow;
}

void mg_drain_if_backward(MgFilter *filter, GstBuffer *buffer) {
  if (!GST_BUFFER_PTS_IS_VALID(buffer))
    return;
  if (GST_BUFFER_PTS(buffer) < filter->last_timestamp)
    mg_drain(filter);
  filter->last_timestamp = GST_BUFFER_PTS(buffer);
}

// Reports whether an event must not overtake the frames that are held back.
gboolean mg_ends_run(MgFilter *filter, GstEvent *event) {
  switch (GST_EVENT_TYPE(event)) {
  case GST_EVENT_CAPS: {
    GstCaps *next;
    gst_event_parse_caps(event, &next);
    g_autoptr(GstCaps) current = gst_pad_get_current_caps(filter->parent.sinkpad);
    return current && !gst_caps_is_equal(current, next);
  }
  case GST_EVENT_SEGMENT: {
    const GstSegment *next;
    gst_event_parse_segment(event, &next);
    GstSegment current = filter->parent.segment;
    current.position = next->position;
    return !gst_segment_is_equal(&current, next);
  }
  case GST_EVENT_STREAM_START:
  case GST_EVENT_SEGMENT_DONE:
  case GST_EVENT_GAP:
  case GST_EVENT_EOS:
    return TRUE;
  default:
    return FALSE;
  }
}

// Takes the caps, and returns them followed by the same at any frame rate.
GstCaps *mg_with_any_rate(GstCaps *caps) {
  GstCaps *any = gst_caps_copy(caps);
  gst_caps_set_simple(any, "framerate", GST_TYPE_FRACTION_RANGE, 0, 1, G_MAXINT, 1, NULL);
  return gst_caps_merge(caps, any);
}

// Of the rates that the other side allows, takes the nearest.
GstCaps *mg_fixate_caps(GstBaseTransform *base, GstPadDirection direction, GstCaps *caps, GstCaps *other) {
  int n, d;
  if (!gst_caps_is_empty(other) &&
      gst_structure_get_fraction(gst_caps_get_structure(caps, 0), "framerate", &n, &d)) {
    other = gst_caps_make_writable(other);
    gst_structure_fixate_field_nearest_fraction(gst_caps_get_structure(other, 0), "framerate", n, d);
  }
  return mg_parent_class()->fixate_caps(base, direction, caps, other);
}

void mg_set_delay(MgFilter *filter, int frames) {
  const GstVideoInfo *info = &filter->info;
  GstClockTime latency = info->fps_n > 0
                             ? gst_util_uint64_scale_int_ceil(frames * GST_SECOND, info->fps_d, info->fps_n)
                             : (GstClockTime)frames * GST_SECOND / 25; // a guess, for a variable rate
  if (frames > filter->delay && gst_pad_has_current_caps(filter->parent.srcpad))
    gst_base_transform_reconfigure_sink(&filter->parent); // upstream's pool must grow
  filter->delay = frames;
  GST_OBJECT_LOCK(filter);
  gboolean changed = latency != filter->latency;
  filter->latency = latency;
  GST_OBJECT_UNLOCK(filter);
  if (changed)
    gst_element_post_message(GST_ELEMENT(filter), gst_message_new_latency(GST_OBJECT(filter)));
}

void mg_add_latency(MgFilter *filter, GstQuery *query) {
  gboolean live;
  GstClockTime min, max;
  gst_query_parse_latency(query, &live, &min, &max);
  GST_OBJECT_LOCK(filter);
  GstClockTime own = filter->latency;
  GST_OBJECT_UNLOCK(filter);
  gst_query_set_latency(query, live, min + own, GST_CLOCK_TIME_IS_VALID(max) ? max + own : max);
}

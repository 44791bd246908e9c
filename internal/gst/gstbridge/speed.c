// A filter that changes the speed stretches the stream's time, and what events and queries say of it.
#include "bridge.h"

static gboolean changes_speed(MgFilter *filter) { return filter->speed > 0 && filter->speed != 1; }

static guint64 scaled(guint64 time, double factor) {
  return GST_CLOCK_TIME_IS_VALID(time) ? (guint64)MIN(time * factor + 0.5, (double)(G_MAXINT64 / 2)) : time;
}

GstClockTime mg_output_time(MgFilter *filter, GstClockTime time) {
  return changes_speed(filter) ? scaled(time, 1 / filter->speed) : time;
}

static gint64 input_time(MgFilter *filter, gint64 time) {
  return time < 0 ? time : (gint64)scaled(time, filter->speed);
}

// Returns an event that stands for another, and drops that one.
static GstEvent *replace(GstEvent *old, GstEvent *event) {
  gst_event_set_seqnum(event, gst_event_get_seqnum(old));
  gst_event_unref(old);
  return event;
}

// Takes a downstream event through the base class. That keeps the input's segment, and so must not push it.
gboolean mg_push_at_speed(MgFilter *filter, GstEvent *event) {
  GstBaseTransform *base = &filter->parent;
  if (changes_speed(filter) && GST_EVENT_TYPE(event) == GST_EVENT_GAP) {
    GstClockTime start, duration;
    gst_event_parse_gap(event, &start, &duration);
    event =
        replace(event, gst_event_new_gap(mg_output_time(filter, start), mg_output_time(filter, duration)));
  }
  if (!changes_speed(filter) || GST_EVENT_TYPE(event) != GST_EVENT_SEGMENT)
    return mg_parent_class()->sink_event(base, event);
  gst_event_copy_segment(event, &base->segment);
  base->have_segment = TRUE;
  GstSegment out = base->segment;
  guint64 *times[] = {&out.base, &out.offset, &out.start, &out.stop, &out.time, &out.position, &out.duration};
  for (gsize i = 0; i < G_N_ELEMENTS(times) && out.format == GST_FORMAT_TIME; i++)
    *times[i] = mg_output_time(filter, *times[i]);
  return gst_pad_push_event(base->srcpad, replace(event, gst_event_new_segment(&out)));
}

gboolean mg_src_event(GstBaseTransform *base, GstEvent *event) {
  MgFilter *filter = (MgFilter *)base;
  if (changes_speed(filter) && GST_EVENT_TYPE(event) == GST_EVENT_SEEK) {
    double rate;
    GstFormat format;
    GstSeekFlags flags;
    GstSeekType start_type, stop_type;
    gint64 start, stop;
    gst_event_parse_seek(event, &rate, &format, &flags, &start_type, &start, &stop_type, &stop);
    if (format == GST_FORMAT_TIME)
      event = replace(event, gst_event_new_seek(rate, format, flags, start_type, input_time(filter, start),
                                                stop_type, input_time(filter, stop)));
  } else if (changes_speed(filter) && GST_EVENT_TYPE(event) == GST_EVENT_QOS) {
    GstQOSType type;
    double proportion;
    GstClockTimeDiff lateness;
    GstClockTime time;
    gst_event_parse_qos(event, &type, &proportion, &lateness, &time);
    time = scaled(time, filter->speed);
    event = replace(event,
                    gst_event_new_qos(type, proportion, MAX(lateness * filter->speed, -(double)time), time));
  }
  return mg_parent_class()->src_event(base, event);
}

// Puts the answer to a query at the source pad in the output's time.
void mg_answer_at_speed(MgFilter *filter, GstQuery *query) {
  const GstSegment *input = &filter->parent.segment;
  GstFormat format;
  gint64 time, end;
  gboolean seekable;
  if (!changes_speed(filter))
    return;
  if (GST_QUERY_TYPE(query) == GST_QUERY_DURATION) {
    gst_query_parse_duration(query, &format, &time);
    if (format == GST_FORMAT_TIME)
      gst_query_set_duration(query, format, mg_output_time(filter, time));
  } else if (GST_QUERY_TYPE(query) == GST_QUERY_POSITION) {
    gst_query_parse_position(query, &format, &time);
    if (input->format == GST_FORMAT_TIME) // the base class has placed an output's time in the input's segment
      time = gst_segment_to_stream_time(input, GST_FORMAT_TIME, input->position);
    if (format == GST_FORMAT_TIME)
      gst_query_set_position(query, format, mg_output_time(filter, time));
  } else if (GST_QUERY_TYPE(query) == GST_QUERY_SEEKING) {
    gst_query_parse_seeking(query, &format, &seekable, &time, &end);
    if (format == GST_FORMAT_TIME)
      gst_query_set_seeking(query, format, seekable, mg_output_time(filter, time),
                            mg_output_time(filter, end));
  }
}

// The C half of package gsttest.
#pragma once
#include <gst/check/gstharness.h>
#include <gst/video/video.h>
#include <stdlib.h>

static inline void add_ancillary(GstBuffer *buffer) {
  const guint8 caption[] = {0xfc, 0x94, 0x20};
  gst_buffer_add_video_time_code_meta_full(buffer, 25, 1, NULL, 0, 1, 2, 3, 4, 0);
  gst_buffer_add_video_caption_meta(buffer, GST_VIDEO_CAPTION_TYPE_CEA708_RAW, caption, sizeof caption);
  gst_buffer_add_video_afd_meta(buffer, 0, GST_VIDEO_AFD_SPEC_SMPTE_ST2016_1,
                                GST_VIDEO_AFD_16_9_LETTER_16_9_FULL);
}

static inline GType type_of(const GValue *value) { return G_VALUE_TYPE(value); }
static inline GstBuffer *buffer_of(const GValue *value) { return gst_value_get_buffer(value); }

static inline GstStructure *stats_of(GstElement *element) {
  GstStructure *stats;
  g_object_get(element, "stats", &stats, NULL);
  return stats;
}

static inline void restart_segment(GstHarness *harness) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  gst_harness_push_event(harness, gst_event_new_segment(&segment));
}

static inline GstEvent *title_event(const char *title) {
  return gst_event_new_tag(gst_tag_list_new(GST_TAG_TITLE, title, NULL));
}

// Takes an event. Returns its title, which the caller frees, or NULL.
static inline char *take_title(GstEvent *event) {
  GstTagList *tags;
  char *title = NULL;
  if (GST_EVENT_TYPE(event) == GST_EVENT_TAG) {
    gst_event_parse_tag(event, &tags);
    gst_tag_list_get_string(tags, GST_TAG_TITLE, &title);
  }
  gst_event_unref(event);
  return title;
}

static inline GstBuffer *allocate_filled(gsize size) {
  GstBuffer *buffer = gst_buffer_new_allocate(NULL, size, NULL);
  gst_buffer_memset(buffer, 0, 0xa5, size);
  return buffer;
}

// The report of the leak tracer, which must be the only one, or NULL.
static inline GstStructure *live_objects(void) {
  GstStructure *report = NULL;
  GList *tracers = gst_tracing_get_active_tracers();
  if (tracers)
    g_signal_emit_by_name(tracers->data, "get-live-objects", &report);
  g_list_free_full(tracers, gst_object_unref);
  return report;
}

static inline const char *held_type_name(const GValue *value) {
  return G_VALUE_HOLDS_OBJECT(value) ? G_OBJECT_TYPE_NAME(g_value_get_object(value))
                                     : G_VALUE_TYPE_NAME(value);
}

// standin.c
gboolean register_stand_in(const char *name, guint rank, const char *chain);

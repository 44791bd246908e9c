// The C half of package gstbridge.
#pragma once
#include <gst/base/gstbasetransform.h>
#include <gst/video/video.h>

// An instance of any of our elements.
typedef struct {
  GstBaseTransform parent;
  GstVideoInfo info;
  gboolean writes; // whether frames go to new buffers
  GstVideoFrame in, out;
} MgFilter;

void mg_filter_class_init(GstBaseTransformClass *klass);
void mg_filter_set_writes(MgFilter *filter, gboolean writes);

// pools.c
gboolean mg_decide_allocation(GstBaseTransform *base, GstQuery *query);
gboolean mg_propose_allocation(GstBaseTransform *base, GstQuery *decided, GstQuery *query);
void mg_clear_once(GstBuffer *buffer);

// frame.c; each returns NULL or what is wrong with the buffer.
const char *mg_map_frame(MgFilter *filter, GstVideoFrame *frame, GstBuffer *buffer, GstMapFlags flags);
const char *mg_check_plane(const GstVideoFrame *frame, int plane, gsize row_bytes, int rows);

// bus.c
GstDebugCategory *mg_new_category(const char *name, const char *description);
void mg_log(GstDebugCategory *category, GstDebugLevel level, MgFilter *filter, const char *text);
void mg_post(MgFilter *filter, GstMessageType type, GQuark domain, int code, const char *text);

static inline GstBaseTransformClass *mg_parent_class(void) {
  return g_type_class_peek(GST_TYPE_BASE_TRANSFORM);
}

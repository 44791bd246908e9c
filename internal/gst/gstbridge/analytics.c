// GstAnalytics metas, which GStreamer has from 1.24.
#include "bridge.h"
#include <dlfcn.h>

typedef struct {
  guint id;
  gpointer meta;
} Entry; // GstAnalyticsMtd

static struct {
  gpointer (*get)(GstBuffer *), (*add)(GstBuffer *);
  gboolean (*add_box)(gpointer, GQuark, int, int, int, int, float, Entry *);
  gboolean (*add_track)(gpointer, guint64, GstClockTime, Entry *);
  gboolean (*see)(Entry *, GstClockTime);
  gboolean (*relate)(gpointer, int, guint, guint);
} analytics;

static gpointer load(G_GNUC_UNUSED gpointer data) {
  guint major, minor, micro, nano;
  gst_version(&major, &minor, &micro, &nano);
  void *library = minor >= 24 ? mg_open_library("libgstanalytics-1.0.so.0") : NULL;
#define FIND(field, name) (analytics.field = dlsym(library, name))
  return GINT_TO_POINTER(library && FIND(get, "gst_buffer_get_analytics_relation_meta") &&
                         FIND(add, "gst_buffer_add_analytics_relation_meta") &&
                         FIND(add_box, "gst_analytics_relation_meta_add_od_mtd") &&
                         FIND(add_track, "gst_analytics_relation_meta_add_tracking_mtd") &&
                         FIND(see, "gst_analytics_tracking_mtd_update_last_seen") &&
                         FIND(relate, "gst_analytics_relation_meta_set_relation"));
}

void mg_add_analytics(GstBuffer *buffer, const GstVideoRegionOfInterestMeta *region, float confidence,
                      GstClockTime first_seen) {
  static GOnce once = G_ONCE_INIT;
  if (!g_once(&once, load, NULL))
    return;
  const int relate_to = 1 << 3;
  gpointer meta = analytics.get(buffer);
  if (!meta)
    meta = analytics.add(buffer);
  Entry box, track;
  if (analytics.add_box(meta, region->roi_type, region->x, region->y, region->w, region->h, confidence,
                        &box) &&
      analytics.add_track(meta, region->id, first_seen, &track)) {
    analytics.see(&track, GST_BUFFER_PTS(buffer));
    analytics.relate(meta, relate_to, box.id, track.id);
  }
}

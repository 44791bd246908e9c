// Logging, errors and warnings: GStreamer offers them as macros, which Go cannot call.
#include "bridge.h"

GstDebugCategory *mg_new_category(const char *name, const char *description) {
  GstDebugCategory *category = NULL;
  GST_DEBUG_CATEGORY_INIT(category, name, 0, description);
  return category;
}

void mg_log(MgFilter *filter, GstDebugLevel level, const char *text) {
  GST_CAT_LEVEL_LOG(filter->category, level, filter, "%s", text);
}

void mg_post(MgFilter *filter, GstMessageType type, GQuark domain, int code, const char *text) {
  gst_element_message_full(GST_ELEMENT(filter), type, domain, code, g_strdup(text), NULL, "mgvision", "", 0);
}

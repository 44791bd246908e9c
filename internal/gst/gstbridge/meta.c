// Custom metas.
#include "bridge.h"

GstStructure *mg_replace_meta(GstBuffer *buffer, const char *name) {
  GstCustomMeta *earlier = gst_buffer_get_custom_meta(buffer, name);
  if (earlier)
    gst_buffer_remove_meta(buffer, &earlier->meta);
  return gst_custom_meta_get_structure(gst_buffer_add_custom_meta(buffer, name));
}

// videoconvert announces a scale even when it changes only the format. A new pixel aspect ratio at the
// same size brings borders.
static gboolean keeps_geometry(GQuark type, gpointer data) {
  if (GST_META_TRANSFORM_IS_COPY(type))
    return TRUE;
  if (!GST_VIDEO_META_TRANSFORM_IS_SCALE(type))
    return FALSE;
  const GstVideoMetaTransform *scale = data;
  const GstVideoInfo *in = scale->in_info, *out = scale->out_info;
  return in->width == out->width && in->height == out->height &&
         gst_util_fraction_compare(in->par_n, in->par_d, out->par_n, out->par_d) == 0;
}

static GstStructure *copy_meta(GstBuffer *to, GstCustomMeta *meta) {
  const GstStructure *fields = gst_custom_meta_get_structure(meta);
  GstStructure *copy = mg_replace_meta(to, g_type_name(meta->meta.info->type));
  for (int i = 0; i < gst_structure_n_fields(fields); i++) {
    const char *name = gst_structure_nth_field_name(fields, i);
    gst_structure_set_value(copy, name, gst_structure_get_value(fields, name));
  }
  return copy;
}

static gboolean transform_geometric(GstBuffer *to, GstCustomMeta *meta, GstBuffer *from G_GNUC_UNUSED,
                                    GQuark type, gpointer data, gpointer user_data G_GNUC_UNUSED) {
  return keeps_geometry(type, data) && copy_meta(to, meta);
}

static void drop_boxes(GstStructure *fields) {
  for (int i = gst_structure_n_fields(fields) - 1; i >= 0; i--) {
    const char *name = gst_structure_nth_field_name(fields, i);
    if (!gst_structure_has_field_typed(fields, name, GST_TYPE_STRUCTURE))
      continue;
    GstStructure *nested = g_value_get_boxed(gst_structure_get_value(fields, name));
    if (nested && gst_structure_has_name(nested, MG_BOX))
      gst_structure_remove_field(fields, name);
    else if (nested)
      drop_boxes(nested);
  }
}

// Elements copy a meta without tags and never tell it what became of the picture. But they go through
// the metas in order, so the marker has met its fate by now.
static gboolean transform_marked(GstBuffer *to, GstCustomMeta *meta, GstBuffer *from G_GNUC_UNUSED,
                                 GQuark type G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED, gpointer marker) {
  GstStructure *copy = copy_meta(to, meta);
  if (!gst_buffer_get_custom_meta(to, marker))
    drop_boxes(copy);
  return TRUE;
}

gboolean mg_register_meta(const char *name, gboolean geometric, const char *marker) {
  static const char *none[] = {NULL}, *geometry[] = {GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                                                     GST_META_TAG_VIDEO_ORIENTATION_STR, NULL};
  if (gst_meta_get_info(name))
    return TRUE;
  if (geometric)
    return gst_meta_register_custom(name, geometry, transform_geometric, NULL, NULL) != NULL;
  return gst_meta_register_custom(name, none, marker ? transform_marked : NULL, (gpointer)marker, NULL) !=
         NULL;
}

// Single frames of a live pipeline. Each function returns a new reference, or NULL.
#include <gst/video/video.h>

GstSample *mg_last_sample(GstElement *sink);
// Returns a copy in the host's memory, with square pixels and a JPEG's colors.
GstSample *mg_scale_for_jpeg(GstSample *sample, int max_width);
GstSample *mg_encode_jpeg(GstSample *scaled);

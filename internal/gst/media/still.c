#include "still.h"

GstSample *mg_last_sample(GstElement *sink) {
  GstSample *frame = NULL;
  g_object_get(sink, "last-sample", &frame, NULL);
  return frame;
}

GstSample *mg_scale_for_jpeg(GstSample *sample, int max_width) {
  GstVideoInfo from, to;
  GstVideoFrame in, out;
  // CUDA memory comes to the host when it is mapped.
  if (!gst_video_info_from_caps(&from, gst_sample_get_caps(sample)) ||
      !gst_video_frame_map(&in, &from, gst_sample_get_buffer(sample), GST_MAP_READ))
    return NULL;
  double shown = (double)from.width * from.par_n / from.par_d;
  int width = CLAMP(shown + 0.5, 1, max_width),
      height = MAX(from.height * MIN(max_width / shown, 1) + 0.5, 1);
  from.interlace_mode = in.info.interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
  in.flags = 0;
  gst_video_info_set_format(&to, GST_VIDEO_FORMAT_I420, width, height);
  to.fps_n = from.fps_n, to.fps_d = from.fps_d;
  // A JPEG has the full range, and its encoder takes whatever it is given for that.
  to.colorimetry = from.colorimetry;
  to.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255, to.colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_BT601;
  g_autoptr(GstBuffer) buffer = gst_buffer_new_allocate(NULL, to.size, NULL);
  GstVideoConverter *converter = gst_video_converter_new(&from, &to, NULL);
  GstSample *scaled = NULL;
  if (converter && gst_video_frame_map(&out, &to, buffer, GST_MAP_WRITE)) {
    gst_video_converter_frame(converter, &in, &out);
    gst_video_frame_unmap(&out);
    g_autoptr(GstCaps) caps = gst_video_info_to_caps(&to);
    scaled = gst_sample_new(buffer, caps, NULL, NULL);
  }
  g_clear_pointer(&converter, gst_video_converter_free);
  gst_video_frame_unmap(&in);
  return scaled;
}

GstSample *mg_encode_jpeg(GstSample *scaled) {
  g_autoptr(GstCaps) jpeg = gst_caps_new_empty_simple("image/jpeg");
  return gst_video_convert_sample(scaled, jpeg, 5 * GST_SECOND, NULL);
}

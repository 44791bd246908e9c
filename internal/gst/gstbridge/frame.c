// Mapping buffers as frames, with the checks that gst_video_frame_map leaves out or only asserts.
#include "bridge.h"

const char *mg_map_frame(MgFilter *filter, GstVideoFrame *frame, GstBuffer *buffer, GstMapFlags flags) {
  const GstVideoInfo *info = &filter->info;
  GstVideoInfo pitched = *info;
  const GstVideoMeta *meta = gst_buffer_get_video_meta(buffer);
  if (meta && (meta->format != info->finfo->format || meta->n_planes != info->finfo->n_planes ||
               meta->width < (guint)info->width || meta->height < (guint)info->height))
    return "its video meta contradicts the caps";
  if (!meta && flags & MG_MAP_CUDA) {
    // CUDA memory has a pitch of its own.
    const GstVideoInfo *layout = mg_cuda_buffer_layout(buffer);
    if (layout->finfo != info->finfo || layout->width < info->width || layout->height < info->height)
      return "its CUDA memory contradicts the caps";
    memcpy(pitched.offset, layout->offset, sizeof pitched.offset);
    memcpy(pitched.stride, layout->stride, sizeof pitched.stride);
    info = &pitched;
  }
  if (!meta && gst_buffer_get_size(buffer) < info->size)
    return "it is smaller than the caps call for";
  // A reference would keep the buffer's metas from being written.
  if (!gst_video_frame_map(frame, info, buffer, flags | (GstMapFlags)GST_VIDEO_FRAME_MAP_FLAG_NO_REF))
    return "its memory cannot be mapped";
  // Others' work on the memory may be pending, and mapping it may have begun an upload.
  if (flags & MG_MAP_CUDA)
    mg_cuda_buffer_sync(buffer);
  return NULL;
}

const char *mg_check_plane(const GstVideoFrame *frame, int plane, gsize row_bytes, int rows) {
  const GstMapInfo *map = &frame->map[frame->meta ? plane : 0];
  const guint8 *data = frame->data[plane];
  int stride = frame->info.stride[plane];
  if (stride < 0 || (gsize)stride < row_bytes)
    return "its stride is shorter than a row";
  // Memory that maps in its own way, such as a decoder's surface, may not say where it lies.
  gboolean located = map->data && data >= map->data && data <= map->data + map->size;
  if (located && (gsize)(data - map->data) + (gsize)stride * (rows - 1) + row_bytes > map->size)
    return "a plane runs past the end of its memory";
  return NULL;
}

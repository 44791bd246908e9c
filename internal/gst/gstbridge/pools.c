// Negotiating buffer pools with both neighbors.
#include "bridge.h"

// Gives the pool its configuration, or the one that it offers in return if that will do.
static gboolean configure(GstBufferPool *pool, GstCaps *caps, guint size, guint min, guint max,
                          gboolean meta) {
  GstStructure *config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, caps, size, min, max);
  mg_check_allocations(pool, config);
  if (meta)
    gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (gst_buffer_pool_set_config(pool, config))
    return TRUE;
  config = gst_buffer_pool_get_config(pool);
  if (gst_buffer_pool_config_validate_params(config, caps, size, min, max))
    return gst_buffer_pool_set_config(pool, config);
  gst_structure_free(config);
  return FALSE;
}

// A CUDA pool pads the rows, so its buffers are larger than it was asked for.
static guint buffer_size(GstBufferPool *pool) {
  guint size = 0;
  GstStructure *config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_get_params(config, NULL, &size, NULL, NULL);
  gst_structure_free(config);
  return size;
}

// A pool gives no reason when it fails, and upstream would report only that the stream has stopped.
static void report_no_frame(MgFilter *filter) {
  g_autofree char *text =
      g_strdup_printf("cannot allocate a %dx%d frame in %s", filter->info.width, filter->info.height,
                      filter->context ? "CUDA memory: the GPU is out of memory, or has failed"
                                      : "its pool: out of memory, or the pool has failed");
  mg_post(filter, GST_MESSAGE_ERROR, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED, text);
}

GstFlowReturn mg_prepare_output_buffer(GstBaseTransform *base, GstBuffer *in, GstBuffer **out) {
  GstFlowReturn flow = mg_parent_class()->prepare_output_buffer(base, in, out);
  if (flow == GST_FLOW_ERROR)
    report_no_frame((MgFilter *)base);
  return flow;
}

// Takes downstream's pool where it accepts our frames, and makes one otherwise.
gboolean mg_decide_allocation(GstBaseTransform *base, GstQuery *query) {
  MgFilter *filter = (MgFilter *)base;
  GstCaps *caps;
  gst_query_parse_allocation(query, &caps, NULL);
  GstBufferPool *pool = NULL;
  guint size = 0, min = 0, max = 0;
  gboolean offered = gst_query_get_n_allocation_pools(query) > 0;
  if (offered)
    gst_query_parse_nth_allocation_pool(query, 0, &pool, &size, &min, &max);
  size = MAX(size, filter->info.size);

  gboolean meta = gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
  if (pool && filter->context && mg_cuda_pool_context(pool) != filter->context)
    gst_clear_object(&pool);
  if (pool && !configure(pool, caps, size, min, max, meta))
    gst_clear_object(&pool);
  if (!pool) {
    pool = filter->context ? mg_cuda_pool_new(filter->context) : gst_video_buffer_pool_new();
    size = filter->info.size, max = 0;
    if (!configure(pool, caps, size, min, max, meta)) {
      gst_object_unref(pool);
      report_no_frame(filter);
      return FALSE;
    }
  }
  size = buffer_size(pool);
  GST_CAT_DEBUG_OBJECT(filter->category, filter, "output frames of %u bytes from %" GST_PTR_FORMAT, size,
                       pool);
  if (offered)
    gst_query_set_nth_allocation_pool(query, 0, pool, size, min, max);
  else
    gst_query_add_allocation_pool(query, pool, size, min, max);
  gst_object_unref(pool);
  return TRUE;
}

static void offer_pool(MgFilter *filter, GstQuery *query) {
  GstCaps *caps;
  gboolean wanted;
  GstVideoInfo info;
  gst_query_parse_allocation(query, &caps, &wanted);
  if (!caps || !gst_video_info_from_caps(&info, caps))
    return;
  GstBufferPool *pool = NULL;
  if (wanted && !mg_caps_say_cuda(caps))
    pool = gst_video_buffer_pool_new();
  else if (wanted && filter->context && info.finfo == filter->info.finfo) // a format that it can hold
    pool = mg_cuda_pool_new(filter->context);
  guint held = filter->queued ? filter->delay + 1 : 0;
  GST_CAT_DEBUG_OBJECT(filter->category, filter, "offering %" GST_PTR_FORMAT "; %u frames are held", pool,
                       held);
  if (!pool || configure(pool, caps, info.size, held, 0, FALSE))
    gst_query_add_allocation_pool(query, pool, pool ? buffer_size(pool) : info.size, held, 0);
  gst_clear_object(&pool);
}

gboolean mg_propose_allocation(GstBaseTransform *base, GstQuery *decided, GstQuery *query) {
  if (!decided) {
    // The buffers go on as they are, so downstream answers. It may not leave cropping to itself,
    // though, because we read the whole picture.
    guint index;
    if (!gst_pad_peer_query(base->srcpad, query))
      return FALSE;
    while (gst_query_find_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, &index))
      gst_query_remove_nth_allocation_meta(query, index);
    return TRUE;
  }
  offer_pool((MgFilter *)base, query);
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
  return TRUE;
}

// Zeroes a pooled buffer on its first use, so that the padding of its rows never holds stale memory.
void mg_clear_once(GstBuffer *buffer) {
  GQuark cleared = g_quark_from_static_string("mgvision-cleared");
  if (gst_mini_object_get_qdata(GST_MINI_OBJECT(buffer), cleared))
    return;
  if (gst_memory_is_type(gst_buffer_peek_memory(buffer, 0), GST_ALLOCATOR_SYSMEM))
    gst_buffer_memset(buffer, 0, 0, gst_buffer_get_size(buffer));
  gst_mini_object_set_qdata(GST_MINI_OBJECT(buffer), cleared, buffer, NULL);
}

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
  // The GstCudaContext while the caps say CUDA memory, else NULL. The streaming thread changes it,
  // under the object's lock.
  GstObject *context;
  GstDebugCategory *category;

  // The queued mode, where outputs do not pair off with inputs.
  gboolean queued, changes_rate;
  int out_fps_n, out_fps_d;
  double speed;    // the input's seconds in one of the output's; 0 for 1
  gboolean moving; // the output in hand shows things elsewhere than its source does
  GstClockTime last_timestamp;
  int delay;            // frames that are held back
  GstClockTime latency; // of those; under the object's lock
  gboolean holding;     // some are held back now
  GQueue waiting;       // the events between and after them
} MgFilter;

// An output of the queued mode.
typedef struct {
  GstBuffer *source; // the input whose metas and flags it takes
  GstClockTime timestamp, duration;
  gboolean repeat; // an earlier output had that source
  gboolean moved;
} MgOutput;

void mg_filter_class_init(GstBaseTransformClass *klass);
void mg_filter_set_writes(MgFilter *filter, gboolean writes);
void mg_filter_set_context(MgFilter *filter, GstObject *context);
GstContext *mg_filter_wrap_context(MgFilter *filter);

// speed.c
GstClockTime mg_output_time(MgFilter *filter, GstClockTime time);
gboolean mg_push_at_speed(MgFilter *filter, GstEvent *event);
gboolean mg_src_event(GstBaseTransform *base, GstEvent *event);
void mg_answer_at_speed(MgFilter *filter, GstQuery *query);

// queue.c
gboolean mg_has_places(const GstMeta *meta);
GstFlowReturn mg_generate_output(GstBaseTransform *base, GstBuffer **out);
GstFlowReturn mg_drain(MgFilter *filter);
void mg_drain_if_backward(MgFilter *filter, GstBuffer *buffer);
gboolean mg_ends_run(MgFilter *filter, GstEvent *event);
GstCaps *mg_with_any_rate(GstCaps *caps);
GstCaps *mg_fixate_caps(GstBaseTransform *base, GstPadDirection direction, GstCaps *caps, GstCaps *other);
void mg_set_delay(MgFilter *filter, int frames);
void mg_add_latency(MgFilter *filter, GstQuery *query);

// waiting.c
gboolean mg_hold_event(MgFilter *filter, GstEvent *event);
void mg_date_events(MgFilter *filter);
void mg_push_events(MgFilter *filter, GstClockTime timestamp);
void mg_drop_events(MgFilter *filter);

// library.c
void *mg_open_library(const char *name);

// analytics.c. Repeats a region as a tracked object, where GStreamer has such metas.
void mg_add_analytics(GstBuffer *buffer, const GstVideoRegionOfInterestMeta *region, float confidence,
                      GstClockTime first_seen);

// libgstcuda.c. Nothing but mg_cuda_load may be called until that has returned NULL, not a fault.
// Only the functions named new and wrap return a reference.
#define MG_CUDA_FEATURE "memory:CUDAMemory"
#define MG_CUDA_CONTEXT "gst.cuda.context"
#define MG_MAP_CUDA (GST_MAP_FLAG_LAST << 1)
const char *mg_cuda_load(void);
GstObject *mg_cuda_context_new(int gpu);
guintptr mg_cuda_context_handle(GstObject *context);
int mg_cuda_context_gpu(GstObject *context);
GstContext *mg_cuda_context_wrap(GstObject *context);
GstObject *mg_cuda_context_unwrap(GstContext *wrapped);
GstBufferPool *mg_cuda_pool_new(GstObject *context);
GstObject *mg_cuda_pool_context(GstBufferPool *pool); // NULL for any other pool
GstObject *mg_cuda_buffer_context(GstBuffer *buffer); // NULL unless it is one CUDA memory
const GstVideoInfo *mg_cuda_buffer_layout(GstBuffer *buffer);
void mg_cuda_buffer_sync(GstBuffer *buffer); // waits for its stream, if it has one
gboolean mg_cuda_buffer_has_stream(GstBuffer *buffer);

static inline gboolean mg_caps_say_cuda(const GstCaps *caps) {
  return gst_caps_features_contains(gst_caps_get_features(caps, 0), MG_CUDA_FEATURE);
}

// allocator.c. Has a plain pool of system memory report that it has run out; any other stays as it is.
void mg_check_allocations(GstBufferPool *pool, GstStructure *config);

// pools.c
gboolean mg_decide_allocation(GstBaseTransform *base, GstQuery *query);
gboolean mg_propose_allocation(GstBaseTransform *base, GstQuery *decided, GstQuery *query);
GstFlowReturn mg_prepare_output_buffer(GstBaseTransform *base, GstBuffer *in, GstBuffer **out);
void mg_clear_once(GstBuffer *buffer);

// frame.c; each returns NULL or what is wrong with the buffer.
const char *mg_map_frame(MgFilter *filter, GstVideoFrame *frame, GstBuffer *buffer, GstMapFlags flags);
const char *mg_check_plane(const GstVideoFrame *frame, int plane, gsize row_bytes, int rows);

// meta.c
#define MG_BOX "box"
gboolean mg_register_meta(const char *name, gboolean geometric, const char *marker);
GstStructure *mg_replace_meta(GstBuffer *buffer, const char *name);

// pooled.c
GstBuffer *mg_pooled_buffer(guintptr pooled, gsize size);
void mg_log_map_failure(const char *text);

// bus.c
GstDebugCategory *mg_new_category(const char *name, const char *description);
void mg_log(MgFilter *filter, GstDebugLevel level, const char *text);
void mg_post(MgFilter *filter, GstMessageType type, GQuark domain, int code, const char *text);

// fork.c. Posts an error if this process is a child that was forked after Go had started.
gboolean mg_refuse_fork(MgFilter *filter);

static inline GstBaseTransformClass *mg_parent_class(void) {
  return g_type_class_peek(GST_TYPE_BASE_TRANSFORM);
}

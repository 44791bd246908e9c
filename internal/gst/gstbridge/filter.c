// The virtual methods of GstBaseTransform, as calls into Go.
#include "bridge.h"
#include "_cgo_export.h"

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec G_GNUC_UNUSED) {
  mgSetProperty((MgFilter *)object, id - 1, (GValue *)value);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec G_GNUC_UNUSED) {
  mgGetProperty((MgFilter *)object, id - 1, value);
}

static void constructed(GObject *object) {
  G_OBJECT_CLASS(mg_parent_class())->constructed(object);
  gst_base_transform_set_gap_aware(GST_BASE_TRANSFORM(object), TRUE); // or it would clear the flag
  mgConstructed((MgFilter *)object);
}

static gboolean start(GstBaseTransform *base) {
  return !mg_refuse_fork((MgFilter *)base) && mgStart((MgFilter *)base);
}

static gboolean stop(GstBaseTransform *base) {
  mgStop((MgFilter *)base);
  mg_drop_events((MgFilter *)base);
  mg_filter_set_context((MgFilter *)base, NULL);
  return TRUE;
}

static GstCaps *transform_caps(GstBaseTransform *base, GstPadDirection direction G_GNUC_UNUSED, GstCaps *caps,
                               GstCaps *wanted) {
  g_autoptr(GstCaps) usable = mgNarrowCaps((MgFilter *)base, caps);
  if (!usable)
    return gst_caps_new_empty();
  if (((MgFilter *)base)->changes_rate)
    usable = mg_with_any_rate(usable);
  return wanted ? gst_caps_intersect_full(wanted, usable, GST_CAPS_INTERSECT_FIRST) : gst_caps_ref(usable);
}

static gboolean query(GstBaseTransform *base, GstPadDirection direction, GstQuery *query) {
  const char *type = NULL;
  if (GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT)
    gst_query_parse_context_type(query, &type);
  if (g_strcmp0(type, MG_CUDA_CONTEXT) == 0 && mgShareContext((MgFilter *)base, query))
    return TRUE;
  if (GST_QUERY_TYPE(query) == GST_QUERY_DRAIN) // upstream wants its buffers back
    mg_drain((MgFilter *)base);
  gboolean answered = mg_parent_class()->query(base, direction, query);
  if (answered && GST_QUERY_TYPE(query) == GST_QUERY_LATENCY)
    mg_add_latency((MgFilter *)base, query);
  if (answered && direction == GST_PAD_SRC)
    mg_answer_at_speed((MgFilter *)base, query);
  return answered;
}

static gboolean set_caps(GstBaseTransform *base, GstCaps *in, GstCaps *out) {
  MgFilter *filter = (MgFilter *)base;
  GST_CAT_INFO_OBJECT(filter->category, filter, "caps %" GST_PTR_FORMAT, in);
  gst_structure_get_fraction(gst_caps_get_structure(out, 0), "framerate", &filter->out_fps_n,
                             &filter->out_fps_d);
  // The size is checked first, because past some sizes parsing fails without a reason.
  const GstStructure *caps = gst_caps_get_structure(in, 0);
  int width = 0, height = 0;
  gst_structure_get_int(caps, "width", &width);
  gst_structure_get_int(caps, "height", &height);
  return mgCheckSize(filter, width, height) && gst_video_info_from_caps(&filter->info, in) &&
         mgSetFormat(filter, mg_caps_say_cuda(in));
}

static gboolean get_unit_size(GstBaseTransform *base G_GNUC_UNUSED, GstCaps *caps, gsize *size) {
  GstVideoInfo info;
  if (!gst_video_info_from_caps(&info, caps))
    return FALSE;
  *size = info.size;
  return TRUE;
}

static gboolean sink_event(GstBaseTransform *base, GstEvent *event) {
  GstEventType type = GST_EVENT_TYPE(event);
  if (mg_hold_event((MgFilter *)base, event))
    return TRUE;
  if (((MgFilter *)base)->queued && mg_ends_run((MgFilter *)base, event))
    mg_drain((MgFilter *)base); // whoever fails has posted why, and the event still goes on
  if (type == GST_EVENT_FLUSH_STOP || type == GST_EVENT_STREAM_START)
    mgInterrupt((MgFilter *)base);
  if (type == GST_EVENT_EOS)
    mgEnd((MgFilter *)base);
  gboolean pushed = mg_push_at_speed((MgFilter *)base, event);
  if (type == GST_EVENT_FLUSH_STOP) // only now does the source pad store events again
    mg_drop_events((MgFilter *)base);
  return pushed;
}

// Unless things have moved, the picture keeps its geometry and colors, so every meta stays true. The base
// class leaves out those that describe the old buffer's memory.
static gboolean transform_meta(GstBaseTransform *base, GstBuffer *out G_GNUC_UNUSED, GstMeta *meta,
                               GstBuffer *in G_GNUC_UNUSED) {
  return meta->info->api != GST_PARENT_BUFFER_META_API_TYPE &&
         !(((MgFilter *)base)->moving && mg_has_places(meta));
}

// A frame in CUDA memory is worked on where it lies, and its result goes to a pool in that context.
static void follow_context(MgFilter *filter, GstBuffer *buffer) {
  GstObject *context = filter->context ? mg_cuda_buffer_context(buffer) : NULL;
  if (context && context != filter->context) {
    mg_drain(filter);
    mg_filter_set_context(filter, context);
    gst_base_transform_reconfigure_src(&filter->parent);
  }
}

static void before_transform(GstBaseTransform *base, GstBuffer *buffer) {
  mg_drain_if_backward((MgFilter *)base, buffer);
  follow_context((MgFilter *)base, buffer);
  GstClockTime time = GST_CLOCK_TIME_NONE;
  if (base->segment.format == GST_FORMAT_TIME)
    time = gst_segment_to_stream_time(&base->segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
  if (GST_CLOCK_TIME_IS_VALID(time))
    gst_object_sync_values(GST_OBJECT(base), time);
  mgPrepare((MgFilter *)base);
}

static GstFlowReturn transform(GstBaseTransform *base, GstBuffer *in, GstBuffer *out) {
  mg_clear_once(out);
  return mgProcess((MgFilter *)base, in, out) ? GST_FLOW_OK : GST_FLOW_ERROR;
}

static GstFlowReturn transform_ip(GstBaseTransform *base, GstBuffer *buffer) {
  return mgProcess((MgFilter *)base, buffer, buffer) ? GST_FLOW_OK : GST_FLOW_ERROR;
}

// An element that only reads works "in place": it gets the input with writable metas and shared
// pixels, and lets upstream allocate from downstream. Each mode needs the pools negotiated anew.
void mg_filter_set_writes(MgFilter *filter, gboolean writes) {
  GstBaseTransform *base = &filter->parent;
  gst_base_transform_set_in_place(base, !writes);
  if (writes != filter->writes && gst_pad_has_current_caps(base->srcpad)) {
    gst_base_transform_reconfigure_src(base);
    gst_base_transform_reconfigure_sink(base);
  }
  filter->writes = writes;
}

void mg_filter_set_context(MgFilter *filter, GstObject *context) {
  GST_OBJECT_LOCK(filter);
  GstObject *old = filter->context;
  filter->context = context ? gst_object_ref(context) : NULL;
  GST_OBJECT_UNLOCK(filter);
  gst_clear_object(&old);
}

// Returns the context in use as a GstContext, or NULL. Any thread may ask.
GstContext *mg_filter_wrap_context(MgFilter *filter) {
  GST_OBJECT_LOCK(filter);
  GstContext *wrapped = filter->context ? mg_cuda_context_wrap(filter->context) : NULL;
  GST_OBJECT_UNLOCK(filter);
  return wrapped;
}

void mg_filter_class_init(GstBaseTransformClass *klass) {
  G_OBJECT_CLASS(klass)->set_property = set_property;
  G_OBJECT_CLASS(klass)->get_property = get_property;
  G_OBJECT_CLASS(klass)->constructed = constructed;
  klass->start = start;
  klass->stop = stop;
  klass->transform_caps = transform_caps;
  klass->fixate_caps = mg_fixate_caps;
  klass->query = query;
  klass->set_caps = set_caps;
  klass->get_unit_size = get_unit_size;
  klass->sink_event = sink_event;
  klass->src_event = mg_src_event;
  klass->decide_allocation = mg_decide_allocation;
  klass->propose_allocation = mg_propose_allocation;
  klass->prepare_output_buffer = mg_prepare_output_buffer;
  klass->transform_meta = transform_meta;
  klass->before_transform = before_transform;
  klass->generate_output = mg_generate_output;
  klass->transform = transform;
  klass->transform_ip = transform_ip;
}

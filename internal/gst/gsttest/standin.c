// Stand-ins for NVIDIA's codecs, which the emulator lacks: software codecs behind cudaupload and
// cudadownload.
#include "gsttest.h"

#define CUDA_NV12 "video/x-raw(memory:CUDAMemory),format=NV12"
#define PLAIN_NV12 "video/x-raw,format=NV12"

typedef struct {
  GstBin parent;
  GstElement *memory; // the capsfilter that picks the decoder's
  GstPad *src;
  int frames;
} StandIn;

// MGVISION_TEST_FAIL_nvh264dec=N fails that element after N frames.
static GstPadProbeReturn fail_if_asked(GstPad *pad, GstPadProbeInfo *info, gpointer data) {
  StandIn *self = data;
  g_autofree char *variable =
      g_strconcat("MGVISION_TEST_FAIL_", GST_OBJECT_NAME(gst_element_get_factory(data)), NULL);
  const char *after = g_getenv(variable);
  if (!after || self->frames++ < atoi(after))
    return GST_PAD_PROBE_OK;
  GST_ELEMENT_ERROR(self, RESOURCE, FAILED,
                    ("%s has no session left", GST_OBJECT_NAME(GST_OBJECT_PARENT(pad))), (NULL));
  gst_buffer_unref(info->data);
  GST_PAD_PROBE_INFO_FLOW_RETURN(info) = GST_FLOW_ERROR;
  return GST_PAD_PROBE_HANDLED;
}

// As the real one does, the decoder takes CUDA memory whenever downstream's caps leave room for it.
static GstPadProbeReturn pick_memory(G_GNUC_UNUSED GstPad *pad, GstPadProbeInfo *info, gpointer data) {
  StandIn *self = data;
  if (GST_EVENT_TYPE(info->data) != GST_EVENT_CAPS)
    return GST_PAD_PROBE_OK;
  g_autoptr(GstCaps) cuda = gst_caps_from_string(CUDA_NV12);
  g_autoptr(GstCaps) allowed = gst_pad_peer_query_caps(self->src, cuda);
  gst_util_set_object_arg(G_OBJECT(self->memory), "caps",
                          gst_caps_is_empty(allowed) ? PLAIN_NV12 : CUDA_NV12);
  return GST_PAD_PROBE_OK;
}

static GstPad *expose(StandIn *self, GstElement *chain, const char *name) {
  g_autoptr(GstPad) target = gst_element_get_static_pad(chain, name);
  GstPad *pad =
      gst_ghost_pad_new_from_template(name, target, gst_element_get_pad_template(GST_ELEMENT(self), name));
  gst_element_add_pad(GST_ELEMENT(self), pad);
  return pad;
}

static void init(GTypeInstance *instance, gpointer class) {
  StandIn *self = (StandIn *)instance;
  GstElement *chain =
      gst_parse_bin_from_description(gst_element_class_get_metadata(class, "chain"), TRUE, NULL);
  gst_bin_add(&self->parent, chain);
  GstPad *sink = expose(self, chain, "sink");
  self->src = expose(self, chain, "src");
  gst_pad_add_probe(self->src, GST_PAD_PROBE_TYPE_BUFFER, fail_if_asked, self, NULL);
  if ((self->memory = gst_bin_get_by_name(&self->parent, "memory"))) {
    gst_object_unref(self->memory);
    gst_pad_add_probe(sink, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, pick_memory, self, NULL);
  }
}

static void ignore(G_GNUC_UNUSED GObject *object, G_GNUC_UNUSED guint id, G_GNUC_UNUSED const GValue *value,
                   G_GNUC_UNUSED GParamSpec *spec) {}

static void class_init(gpointer class, gpointer chain) {
  gboolean decodes = g_str_has_prefix(chain, "avdec");
  gst_element_class_set_metadata(class, "Stand-in",
                                 decodes ? "Codec/Decoder/Video/Hardware" : "Codec/Encoder/Video/Hardware",
                                 "For tests", "The mgvision authors");
  gst_element_class_add_metadata(class, "chain", chain);
  g_autoptr(GstCaps) coded =
      gst_caps_from_string("video/x-h264,alignment=au,stream-format={avc,byte-stream}");
  g_autoptr(GstCaps) raw = gst_caps_from_string(decodes ? CUDA_NV12 ";" PLAIN_NV12 : CUDA_NV12);
  gst_element_class_add_pad_template(
      class, gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, decodes ? coded : raw));
  gst_element_class_add_pad_template(
      class, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, decodes ? raw : coded));
  G_OBJECT_CLASS(class)->set_property = ignore;
  const char *properties[] = {"rc-mode", "qp-const", "bframes"};
  for (guint i = 0; !decodes && i < G_N_ELEMENTS(properties); i++)
    g_object_class_install_property(class, i + 1,
                                    g_param_spec_string(properties[i], NULL, NULL, NULL, G_PARAM_WRITABLE));
}

gboolean register_stand_in(const char *name, guint rank, const char *chain) {
  GTypeInfo info = {.class_size = sizeof(GstBinClass),
                    .class_init = class_init,
                    .class_data = chain,
                    .instance_size = sizeof(StandIn),
                    .instance_init = init};
  return gst_element_register(NULL, name, rank, g_type_register_static(GST_TYPE_BIN, name, &info, 0));
}

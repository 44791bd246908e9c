// The entry point that GStreamer looks for in libgstmgvision.so.
#include "_cgo_export.h"

GST_PLUGIN_EXPORT const GstPluginDesc *gst_plugin_mgvision_get_desc(void) {
  static GstPluginDesc description = {
      .major_version = GST_VERSION_MAJOR,
      .minor_version = GST_VERSION_MINOR,
      .name = "mgvision",
      .description = "Denoising, optical flow, stabilizing, frame rate conversion and eigenspace recognition",
      .plugin_init = mgPluginInit,
      .license = "LGPL",
      .source = "mgvision",
      .package = "mgvision",
      .origin = "https://github.com/mgvision/mgvision",
  };
  if (g_once_init_enter(&description.version))
    g_once_init_leave(&description.version, mgPluginVersion());
  return &description;
}

// GStreamer's optional libraries are loaded at run time.
#define _GNU_SOURCE
#include "bridge.h"
#include <dlfcn.h>

// Where several GStreamers are installed, only the library beside the running one will do.
void *mg_open_library(const char *name) {
  void *library = dlopen(name, RTLD_NOW | RTLD_NOLOAD);
  Dl_info running;
  if (!library && dladdr((void *)gst_version, &running)) {
    g_autofree char *folder = g_path_get_dirname(running.dli_fname);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    library = dlopen(path, RTLD_NOW);
  }
  return library ? library : dlopen(name, RTLD_NOW);
}

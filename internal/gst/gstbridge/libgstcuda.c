// GStreamer's CUDA library, loaded at run time: it is optional, and its API is not stable. Only what
// has stayed the same from 1.22 to 1.28 is used.
#include "bridge.h"
#include <dlfcn.h>

// The public heads of GstCudaMemory and GstCudaBufferPool.
typedef struct {
  GstMemory parent;
  GstObject *context;
  GstVideoInfo info;
} CudaMemory;

typedef struct {
  GstBufferPool parent;
  GstObject *context;
} CudaPool;

static struct {
  gboolean (*load_library)(void);
  void (*memory_init_once)(void);
  gboolean (*is_memory)(GstMemory *);
  void (*memory_sync)(GstMemory *);           // since 1.24
  gpointer (*memory_get_stream)(GstMemory *); // likewise
  GstObject *(*context_new)(guint);
  gpointer (*context_get_handle)(GstObject *);
  GstContext *(*wrap_context)(GstObject *);
  GType (*pool_get_type)(void);
  GstBufferPool *(*pool_new)(GstObject *);
} cuda;

const char *mg_cuda_load(void) {
  void *library = mg_open_library("libgstcuda-1.0.so.0");
  if (!library)
    return "there is no libgstcuda, which comes with gstreamer1.0-plugins-bad 1.22 or later";
#define FIND(field, name) (cuda.field = dlsym(library, name))
  FIND(memory_sync, "gst_cuda_memory_sync");
  FIND(memory_get_stream, "gst_cuda_memory_get_stream");
  if (!FIND(load_library, "gst_cuda_load_library") || !FIND(memory_init_once, "gst_cuda_memory_init_once") ||
      !FIND(is_memory, "gst_is_cuda_memory") || !FIND(context_new, "gst_cuda_context_new") ||
      !FIND(context_get_handle, "gst_cuda_context_get_handle") ||
      !FIND(wrap_context, "gst_context_new_cuda_context") ||
      !FIND(pool_get_type, "gst_cuda_buffer_pool_get_type") || !FIND(pool_new, "gst_cuda_buffer_pool_new"))
    return "this libgstcuda lacks a function that 1.22 to 1.28 have";
  if (!cuda.load_library())
    return "libgstcuda cannot load the NVIDIA driver; update the driver";
  cuda.memory_init_once();
  return NULL;
}

GstObject *mg_cuda_context_new(int gpu) { return cuda.context_new(gpu); }

guintptr mg_cuda_context_handle(GstObject *context) { return (guintptr)cuda.context_get_handle(context); }

int mg_cuda_context_gpu(GstObject *context) {
  guint gpu = 0;
  g_object_get(context, "cuda-device-id", &gpu, NULL);
  return gpu;
}

GstContext *mg_cuda_context_wrap(GstObject *context) { return cuda.wrap_context(context); }

GstObject *mg_cuda_context_unwrap(GstContext *wrapped) {
  const GValue *value = gst_structure_get_value(gst_context_get_structure(wrapped), MG_CUDA_CONTEXT);
  return value && G_VALUE_HOLDS_OBJECT(value) ? g_value_get_object(value) : NULL;
}

GstBufferPool *mg_cuda_pool_new(GstObject *context) { return cuda.pool_new(context); }

GstObject *mg_cuda_pool_context(GstBufferPool *pool) {
  return G_TYPE_CHECK_INSTANCE_TYPE(pool, cuda.pool_get_type()) ? ((CudaPool *)pool)->context : NULL;
}

GstObject *mg_cuda_buffer_context(GstBuffer *buffer) {
  GstMemory *memory = gst_buffer_n_memory(buffer) == 1 ? gst_buffer_peek_memory(buffer, 0) : NULL;
  return memory && cuda.is_memory(memory) ? ((CudaMemory *)memory)->context : NULL;
}

const GstVideoInfo *mg_cuda_buffer_layout(GstBuffer *buffer) {
  return &((CudaMemory *)gst_buffer_peek_memory(buffer, 0))->info;
}

void mg_cuda_buffer_sync(GstBuffer *buffer) {
  if (cuda.memory_sync)
    cuda.memory_sync(gst_buffer_peek_memory(buffer, 0));
}

gboolean mg_cuda_buffer_has_stream(GstBuffer *buffer) {
  return cuda.memory_get_stream && cuda.memory_get_stream(gst_buffer_peek_memory(buffer, 0));
}

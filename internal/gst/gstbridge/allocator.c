// An allocator of ordinary system memory that can fail. GStreamer's own aborts the process.
#include "bridge.h"

typedef GstAllocator MgCheckedAllocator;
typedef GstAllocatorClass MgCheckedAllocatorClass;
G_DEFINE_TYPE(MgCheckedAllocator, mg_checked_allocator, GST_TYPE_ALLOCATOR)

static GstMemory *allocate(GstAllocator *allocator G_GNUC_UNUSED, gsize size, GstAllocationParams *params) {
  gsize mask = params->align | gst_memory_alignment, whole = params->prefix + size + params->padding;
  guint8 *block = g_try_malloc0(whole + mask);
  if (!block)
    return NULL;
  GstMemory *memory = gst_memory_new_wrapped(params->flags, block + (-(guintptr)block & mask), whole,
                                             params->prefix, size, block, g_free);
  memory->align = mask; // for its copies
  return memory;
}

static void mg_checked_allocator_class_init(MgCheckedAllocatorClass *klass) { klass->alloc = allocate; }

static void mg_checked_allocator_init(MgCheckedAllocator *allocator) {
  allocator->mem_type = GST_ALLOCATOR_SYSMEM;
}

void mg_check_allocations(GstBufferPool *pool, GstStructure *config) {
  GstAllocator *chosen = NULL;
  GstAllocationParams params;
  gst_buffer_pool_config_get_allocator(config, &chosen, &params);
  g_autoptr(GstAllocator) usual = gst_allocator_find(NULL);
  if (G_OBJECT_TYPE(pool) != GST_TYPE_VIDEO_BUFFER_POOL ||
      g_strcmp0((chosen ? chosen : usual)->mem_type, GST_ALLOCATOR_SYSMEM) != 0)
    return;
  g_autoptr(GstAllocator) checked = gst_object_ref_sink(g_object_new(mg_checked_allocator_get_type(), NULL));
  gst_buffer_pool_config_set_allocator(config, checked, &params);
}

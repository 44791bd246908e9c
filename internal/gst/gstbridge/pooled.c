// A read-only GstMemory whose bytes Go supplies when it is mapped.
#include "bridge.h"
#include "_cgo_export.h"

typedef struct {
  GstMemory parent;
  guintptr pooled;
} MgPooledMemory;

typedef GstAllocator MgPooledAllocator;
typedef GstAllocatorClass MgPooledAllocatorClass;
G_DEFINE_TYPE(MgPooledAllocator, mg_pooled_allocator, GST_TYPE_ALLOCATOR)

static GstMemory *new_memory(GstAllocator *allocator, guintptr pooled, GstMemory *whole, gsize whole_size,
                             gsize offset, gsize size) {
  MgPooledMemory *memory = g_new(MgPooledMemory, 1);
  gst_memory_init(&memory->parent, GST_MEMORY_FLAG_READONLY, allocator, whole, whole_size, 0, offset, size);
  memory->pooled = pooled;
  return &memory->parent;
}

static gpointer map(GstMemory *memory, gsize size G_GNUC_UNUSED, GstMapFlags flags G_GNUC_UNUSED) {
  return mgMapPooled(((MgPooledMemory *)memory)->pooled);
}

static void unmap(GstMemory *memory G_GNUC_UNUSED) {}

static GstMemory *share(GstMemory *memory, gssize offset, gssize size) {
  return new_memory(memory->allocator, ((MgPooledMemory *)memory)->pooled,
                    memory->parent ? memory->parent : memory, memory->maxsize, memory->offset + offset,
                    size < 0 ? memory->size - offset : (gsize)size);
}

static void free_memory(GstAllocator *allocator G_GNUC_UNUSED, GstMemory *memory) {
  if (!memory->parent)
    mgReleasePooled(((MgPooledMemory *)memory)->pooled);
  g_free(memory);
}

static void mg_pooled_allocator_class_init(MgPooledAllocatorClass *klass) { klass->free = free_memory; }

static void mg_pooled_allocator_init(MgPooledAllocator *allocator) {
  allocator->mem_type = "MgPooledMemory";
  allocator->mem_map = map;
  allocator->mem_unmap = unmap;
  allocator->mem_share = share;
  GST_OBJECT_FLAG_SET(allocator, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC | GST_OBJECT_FLAG_MAY_BE_LEAKED);
}

GstBuffer *mg_pooled_buffer(guintptr pooled, gsize size) {
  static GstAllocator *allocator;
  if (g_once_init_enter(&allocator))
    g_once_init_leave(&allocator, gst_object_ref_sink(g_object_new(mg_pooled_allocator_get_type(), NULL)));
  GstBuffer *buffer = gst_buffer_new();
  gst_buffer_append_memory(buffer, new_memory(allocator, pooled, NULL, size, 0, size));
  return buffer;
}

void mg_log_map_failure(const char *text) { GST_ERROR("mgvision: %s", text); }

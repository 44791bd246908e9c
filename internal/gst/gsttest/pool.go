package gsttest

/*
#cgo LDFLAGS: -ldl
#include "gsttest.h"
#include <dlfcn.h>

static gboolean give_stream(GstBufferPool *pool) {
  void *library = dlopen("libgstcuda-1.0.so.0", RTLD_NOW | RTLD_NOLOAD);
  GstMiniObject *(*stream_new)(GstObject *) = dlsym(library, "gst_cuda_stream_new");
  void (*set_stream)(GstStructure *, GstMiniObject *) = dlsym(library, "gst_buffer_pool_config_set_cuda_stream");
  if (!stream_new)
    return TRUE;
  GstMiniObject *stream = stream_new(*(GstObject **)(pool + 1)); // a CUDA pool's context follows its parent
  GstStructure *config = gst_buffer_pool_get_config(pool);
  set_stream(config, stream);
  gst_mini_object_unref(stream);
  return gst_buffer_pool_set_config(pool, config);
}

// Returns the CUcontext of a buffer in CUDA memory, and maps that.
static guintptr map_on_gpu(GstBuffer *buffer, GstMapInfo *map) {
  guintptr (*handle)(GstObject *) = dlsym(dlopen("libgstcuda-1.0.so.0", RTLD_NOW | RTLD_NOLOAD), "gst_cuda_context_get_handle");
  gst_buffer_map(buffer, map, GST_MAP_READ | GST_MAP_FLAG_LAST << 1);
  return handle(*(GstObject **)(map->memory + 1)); // a CUDA memory's context follows its parent
}
*/
import "C"

import (
	"unsafe"

	"github.com/go-gst/go-gst/gst"
)

// OnCUDAFrame shows visit the context and the device memory of each frame that leaves the first element from that factory.
func (h *Harness) OnCUDAFrame(factory string, visit func(context, addr uintptr, bytes int)) {
	element := gst.FromGstElementUnsafeFull(unsafe.Pointer(C.gst_harness_find_element(h.harness, text(factory))))
	element.GetStaticPad("src").AddProbe(gst.PadProbeTypeBuffer, func(_ *gst.Pad, info *gst.PadProbeInfo) gst.PadProbeReturn {
		buffer, mapped := (*C.GstBuffer)(unsafe.Pointer(info.GetBuffer().Instance())), new(C.GstMapInfo)
		context := C.map_on_gpu(buffer, mapped)
		visit(uintptr(context), uintptr(unsafe.Pointer(mapped.data)), int(mapped.size))
		C.gst_buffer_unmap(buffer, mapped)
		return gst.PadProbeOK
	})
}

// Pool is a buffer pool that a chain has offered. It lasts until the test ends.
type Pool struct {
	c    *C.GstBufferPool
	Type string // "" if none was offered
}

// OfferedPool returns the pool that the chain offers for frames like the last.
func (h *Harness) OfferedPool() (p Pool) {
	query := C.gst_query_new_allocation(currentCaps(h.harness.srcpad), C.TRUE)
	defer C.gst_query_unref(query)
	if C.gst_pad_peer_query(h.harness.srcpad, query) != 0 && C.gst_query_get_n_allocation_pools(query) > 0 {
		C.gst_query_parse_nth_allocation_pool(query, 0, &p.c, nil, nil, nil)
	}
	if p.c != nil {
		p.Type = C.GoString(C.g_type_name_from_instance((*C.GTypeInstance)(unsafe.Pointer(p.c))))
		h.t.Cleanup(func() {
			C.gst_buffer_pool_set_active(p.c, C.FALSE)
			C.gst_object_unref(C.gpointer(p.c))
		})
	}
	return p
}

// GiveStream gives a CUDA pool's memory a stream, as a decoder's has, where GStreamer can: from 1.24.
// It reports whether this is a CUDA pool that may still be configured.
func (p Pool) GiveStream() bool { return p.Type == "GstCudaBufferPool" && C.give_stream(p.c) != 0 }

func (p Pool) acquire() (buffer *C.GstBuffer) {
	if C.gst_buffer_pool_set_active(p.c, C.TRUE) == 0 || C.gst_buffer_pool_acquire_buffer(p.c, &buffer, nil) != C.GST_FLOW_OK {
		panic("the pool gives no buffer")
	}
	return buffer
}

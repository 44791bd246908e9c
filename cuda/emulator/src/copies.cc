// Copies and fills. Every copy is a case of the two-dimensional one.
#include "driver.h"
#include <cstring>

namespace emulator {
namespace {

enum MemoryType { HOST = 1, DEVICE = 2, UNIFIED = 4 };
enum Timing { SYNCHRONOUS, ASYNCHRONOUS };

// CUDA_MEMCPY2D
struct Copy2D {
  struct Side {
    size_t x, y;
    int type;
    Address host, device, array;
    size_t pitch;
  } from, to;
  size_t width, height;
};

// One end of a copy.
struct Rows {
  Address start;
  size_t pitch, extent;
  int device; // -1 for the host
  bool pageable;

  // Looks the memory up again, as it may have been freed since the work was queued.
  char *open() const {
    if (pageable)
      return (char *)start;
    Allocation *allocation =
        device < 0 ? find_pinned_memory(start, extent) : find_device_memory(start, extent);
    if (!allocation)
      throw report(ILLEGAL_ADDRESS, "%#lx was freed before a copy that uses it had run", start);
    if (device >= 0)
      expose(*allocation);
    return (char *)start;
  }
};

Rows locate(const Copy2D::Side &side, size_t width, size_t height) {
  int type = side.type != UNIFIED ? side.type : is_device_address(side.device) ? DEVICE : HOST;
  Address base = side.type == HOST ? side.host : side.device;
  require(base && (type == HOST || type == DEVICE), INVALID_VALUE);
  if (side.pitch < side.x + width || (height > 1 && side.pitch > INT32_MAX))
    throw report(INVALID_VALUE, "a pitch of %zd cannot hold rows of %zu bytes", side.pitch, side.x + width);
  Address start = base + side.y * side.pitch + side.x;
  size_t extent = (height - 1) * side.pitch + width;
  if (type == HOST) {
    if (is_device_address(start))
      throw report(INVALID_VALUE, "%#lx is not host memory", start);
    return {start, side.pitch, extent, -1, !find_pinned_memory(start, extent)};
  }
  Allocation *allocation = find_device_memory(start, extent);
  if (!allocation)
    throw report(INVALID_VALUE, "%#lx is not device memory", start);
  return {start, side.pitch, extent, allocation->context->device, false};
}

void move_rows(const Rows &to, const Rows &from, size_t width, size_t height) {
  char *target = to.open(), *source = from.open();
  for (size_t y = 0; y < height; y++)
    memmove(target + y * to.pitch, source + y * from.pitch, width);
}

void count_copy(const Rows &to, const Rows &from, size_t bytes, Timing timing) {
  Traffic &traffic = from.device == to.device ? counters.local
                     : from.device < 0        ? counters.up
                     : to.device < 0          ? counters.down
                                              : counters.peer;
  traffic.calls++;
  traffic.bytes += bytes;
  counters.synchronous_copies += timing == SYNCHRONOUS;
  counters.unpinned_copies += timing == ASYNCHRONOUS && (from.pageable || to.pageable);
}

void copy(const Copy2D &job, Handle stream_handle, Timing timing) {
  healthy_context();
  auto stream = find_stream(stream_handle);
  size_t width = job.width, height = job.height;
  if (!width || !height)
    return;
  Rows from = locate(job.from, width, height), to = locate(job.to, width, height);
  count_copy(to, from, width * height, timing);

  // A real driver has done with pageable memory when it returns: it stages a source, and waits for a target.
  // It does not wait for a copy that stays off the host, even one that is called synchronous.
  bool wait = to.pageable || (timing == SYNCHRONOUS && (from.device < 0 || to.device < 0));
  std::shared_ptr<char[]> staging;
  if (from.pageable && !wait) {
    staging.reset(new char[width * height]);
    Rows staged{Address(staging.get()), width, width * height, -1, true};
    move_rows(staged, from, width, height);
    from = staged;
  }
  Mark done = enqueue(stream, [to, from, width, height, staging] { move_rows(to, from, width, height); });
  if (wait)
    done.synchronize();
}

Copy2D::Side line(MemoryType type, Address start, size_t size) { return {0, 0, type, start, start, 0, size}; }

Result copy_line(const char *name, MemoryType to_type, Address to, MemoryType from_type, Address from,
                 size_t size, Handle stream, Timing timing) {
  return call(name, [&] {
    copy({line(from_type, from, size), line(to_type, to, size), size, 1}, stream, timing);
  });
}

} // namespace

API cuMemcpy2D_v2(const Copy2D *job) {
  return call(__func__, [&] { copy(output(job), 0, SYNCHRONOUS); });
}

API cuMemcpy2DAsync_v2(const Copy2D *job, Handle stream) {
  return call(__func__, [&] { copy(output(job), stream, ASYNCHRONOUS); });
}

API cuMemcpyHtoD_v2(Address to, Address from, size_t size) {
  return copy_line(__func__, DEVICE, to, HOST, from, size, 0, SYNCHRONOUS);
}

API cuMemcpyDtoH_v2(Address to, Address from, size_t size) {
  return copy_line(__func__, HOST, to, DEVICE, from, size, 0, SYNCHRONOUS);
}

API cuMemcpyDtoD_v2(Address to, Address from, size_t size) {
  return copy_line(__func__, DEVICE, to, DEVICE, from, size, 0, SYNCHRONOUS);
}

API cuMemcpyHtoDAsync_v2(Address to, Address from, size_t size, Handle stream) {
  return copy_line(__func__, DEVICE, to, HOST, from, size, stream, ASYNCHRONOUS);
}

API cuMemcpyDtoHAsync_v2(Address to, Address from, size_t size, Handle stream) {
  return copy_line(__func__, HOST, to, DEVICE, from, size, stream, ASYNCHRONOUS);
}

API cuMemcpyDtoDAsync_v2(Address to, Address from, size_t size, Handle stream) {
  return copy_line(__func__, DEVICE, to, DEVICE, from, size, stream, ASYNCHRONOUS);
}

API cuMemcpyPeerAsync(Address to, Handle to_context, Address from, Handle from_context, size_t size,
                      Handle stream) {
  return call(__func__, [&] {
    for (auto [address, context] : {std::pair(to, to_context), std::pair(from, from_context)}) {
      Allocation *allocation = find_device_memory(address, size);
      require(allocation && allocation->context == find_context(context), INVALID_VALUE);
    }
    copy({line(DEVICE, from, size), line(DEVICE, to, size), size, 1}, stream, ASYNCHRONOUS);
  });
}

API cuMemsetD8Async(Address start, unsigned char value, size_t size, Handle stream) {
  return call(__func__, [&] {
    auto context = healthy_context();
    if (!size)
      return;
    Rows rows = locate(line(DEVICE, start, size), size, 1);
    require(rows.device == context->device, INVALID_VALUE);
    enqueue(find_stream(stream), [rows, value] { memset(rows.open(), value, rows.extent); });
  });
}

} // namespace emulator

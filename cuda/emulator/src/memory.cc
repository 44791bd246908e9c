// Device memory and pinned host memory.
//
// Device memory lies in one reserved range, where an address is used again only after all the others.
// Each allocation has a slot, and ends as near to the slot's last huge page, its guard, as alignment lets it.
#include "driver.h"
#include "grid.h"
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

namespace emulator {
namespace {

const size_t RANGE = 64UL << 30, GUARD = 2 << 20, ALIGNMENT = 256, PITCH_ALIGNMENT = 512;

using Allocations = std::map<Address, Allocation>;
auto &device_blocks = *new Allocations;
auto &pinned_blocks = *new Allocations;
Address range, next_slot;

size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }
size_t slot_size(size_t size) { return round_up(size + ALIGNMENT, GUARD) + GUARD; }

// The accessible pages of an allocation are those from first_page to guard.
Address first_page(const Allocation &a) { return (a.start - ALIGNMENT) & -Address(getpagesize()); }
Address guard(const Allocation &a) { return a.start + round_up(a.size, ALIGNMENT); }

void *reserve(Address at, size_t size) {
  return mmap((void *)at, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at ? MAP_FIXED : 0),
              -1, 0);
}

Address take_slot(size_t size) {
  if (!range) {
    void *reserved = reserve(0, RANGE + 2 * GUARD);
    require(reserved != MAP_FAILED, OUT_OF_MEMORY);
    next_slot = range = round_up(Address(reserved), GUARD) + GUARD;
  }
  for (Address slot : {next_slot, range}) {
    for (auto next = device_blocks.lower_bound(slot);
         next != device_blocks.end() && next->first < slot + size; ++next)
      slot = guard(next->second) + GUARD;
    if (slot + size <= range + RANGE) {
      next_slot = slot + size;
      return slot;
    }
  }
  throw OUT_OF_MEMORY;
}

size_t free_bytes(int device) {
  return std::max(long(device_memory()) - counters.devices[device].live_bytes, 0L);
}

void count_live(const Allocation &allocation, long sign) {
  DeviceCounters &device = counters.devices[allocation.context->device];
  counters.live.allocations += sign;
  counters.live.bytes += sign * long(allocation.size);
  device.live_allocations += sign;
  device.live_bytes += sign * long(allocation.size);
}

Address allocate(size_t size) {
  auto context = healthy_context();
  require(size > 0, INVALID_VALUE);
  require(size <= free_bytes(context->device), OUT_OF_MEMORY);
  Address slot = take_slot(slot_size(size)), end = slot + slot_size(size) - GUARD;
  Allocation allocation{context, end - round_up(size, ALIGNMENT), size};
  Address first = first_page(allocation);
  madvise((void *)first, end - first, MADV_HUGEPAGE); // only a hint, which makes protecting it cheaper
  expose(allocation);
  memset((void *)first, GARBAGE, end - first);
  counters.allocations++;
  count_live(allocation, 1);
  device_blocks[allocation.start] = allocation;
  return allocation.start;
}

void free_device(const Allocation allocation) {
  size_t size = slot_size(allocation.size);
  reserve(guard(allocation) + GUARD - size, size);
  count_live(allocation, -1);
  device_blocks.erase(allocation.start);
}

void *allocate_pinned(size_t size) {
  auto context = healthy_context();
  require(size > 0, INVALID_VALUE);
  void *block = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(block != MAP_FAILED, OUT_OF_MEMORY);
  pinned_blocks[Address(block)] = {context, Address(block), size};
  counters.allocations++;
  counters.live.pinned++;
  return memset(block, GARBAGE, size);
}

void free_pinned(const Allocation allocation) {
  munmap((void *)allocation.start, allocation.size);
  counters.live.pinned--;
  pinned_blocks.erase(allocation.start);
}

// Freeing waits for the owner's work. It frees even in a failed context, so that leaks still show.
void free_block(Allocations &blocks, Address start, void (*release)(Allocation)) {
  current_context();
  if (!start)
    return;
  require(blocks.count(start), INVALID_VALUE);
  auto owner = blocks[start].context;
  drain(*owner);
  release(blocks[start]);
  owner->check();
}

long free_blocks(const Allocations blocks, const Context *context, void (*release)(Allocation)) {
  long count = 0;
  for (auto &[start, allocation] : blocks)
    if (allocation.context.get() == context) {
      release(allocation);
      count++;
    }
  return count;
}

Allocation *find_block(Allocations &blocks, Address address, size_t size) {
  auto after = blocks.upper_bound(address);
  if (after == blocks.begin())
    return nullptr;
  Allocation &block = std::prev(after)->second;
  size_t offset = address - block.start;
  if (offset >= block.size)
    return nullptr;
  if (size > block.size - offset)
    throw report(INVALID_VALUE, "%zu bytes at offset %zu overrun an allocation of %zu", size, offset,
                 block.size);
  return &block;
}

bool is_garbage(Address from, Address to) {
  return std::all_of((uint8_t *)from, (uint8_t *)to, [](uint8_t byte) { return byte == GARBAGE; });
}

} // namespace

bool is_device_address(Address address) { return range && address - (range - GUARD) < RANGE + GUARD; }

Allocation *find_device_memory(Address address, size_t size) {
  return find_block(device_blocks, address, size);
}
Allocation *find_pinned_memory(Address address, size_t size) {
  return find_block(pinned_blocks, address, size);
}

void expose(Allocation &allocation, bool exposed) {
  if (allocation.exposed == exposed)
    return;
  Address first = first_page(allocation);
  int failed =
      mprotect((void *)first, guard(allocation) - first, exposed ? PROT_READ | PROT_WRITE : PROT_NONE);
  require(!failed || !exposed, OUT_OF_MEMORY);
  allocation.exposed = exposed;
}

void expose_only(const Context *context) {
  for (auto &[start, allocation] : device_blocks)
    expose(allocation, allocation.context.get() == context);
}

void check_margins(const Context *context, const char *kernel) {
  for (auto &[start, allocation] : device_blocks) {
    Address before = start - ALIGNMENT, end = start + allocation.size;
    if (allocation.context.get() != context ||
        (is_garbage(before, start) && is_garbage(end, guard(allocation))))
      continue;
    memset((void *)before, GARBAGE, ALIGNMENT);
    memset((void *)end, GARBAGE, guard(allocation) - end);
    throw report(ILLEGAL_ADDRESS, "%s wrote just outside the %zu bytes at %#lx", kernel, allocation.size,
                 start);
  }
}

long free_memory(const Context *context) {
  return free_blocks(device_blocks, context, free_device) + free_blocks(pinned_blocks, context, free_pinned);
}

API cuMemAlloc_v2(Address *address, size_t size) {
  return call(__func__, [&] {
    require(address, INVALID_VALUE);
    *address = allocate(size);
  });
}

API cuMemAllocPitch_v2(Address *address, size_t *pitch, size_t width, size_t height, unsigned element) {
  return call(__func__, [&] {
    require(address && pitch && (element == 4 || element == 8 || element == 16), INVALID_VALUE);
    require(width <= INT32_MAX && height <= INT32_MAX, OUT_OF_MEMORY);
    *pitch = round_up(width, PITCH_ALIGNMENT);
    *address = allocate(*pitch * height);
  });
}

API cuMemFree_v2(Address address) {
  return call(__func__, [&] { free_block(device_blocks, address, free_device); });
}

API cuMemGetInfo_v2(size_t *free, size_t *total) {
  return call(__func__, [&] {
    output(free) = free_bytes(healthy_context()->device);
    output(total) = device_memory();
  });
}

API cuMemAllocHost_v2(void **block, size_t size) {
  return call(__func__, [&] {
    require(block, INVALID_VALUE);
    *block = allocate_pinned(size);
  });
}

API cuMemHostAlloc(void **block, size_t size, unsigned) {
  return call(__func__, [&] {
    require(block, INVALID_VALUE);
    *block = allocate_pinned(size);
  });
}

API cuMemFreeHost(void *block) {
  return call(__func__, [&] { free_block(pinned_blocks, Address(block), free_pinned); });
}

} // namespace emulator

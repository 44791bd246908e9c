// Starting the driver, and describing its devices.
#include "driver.h"
#include "grid.h"
#include <cstdio>
#include <cstring>

namespace emulator {

static int device_count() {
  long count = setting("MGVISION_EMULATOR_DEVICES", 2);
  if (count > MAX_DEVICES)
    throw report(INVALID_VALUE, "MGVISION_EMULATOR_DEVICES is %ld; the most is %d", count, MAX_DEVICES);
  return count;
}

void check_device(int device) { require(device >= 0 && device < device_count(), INVALID_DEVICE); }

size_t device_memory() { return setting("MGVISION_EMULATOR_MEMORY", 4L << 30); }

// What is not listed is zero, which for a feature means absent.
static int attribute(int which, int device) {
  const std::map<int, int> values = {
      {1, MAX_THREADS},      // threads in a block
      {2, MAX_THREADS},      // block width
      {5, INT32_MAX},        // grid width
      {6, MAX_GRID_SIDE},    // grid height
      {7, MAX_GRID_SIDE},    // grid depth
      {8, 48 << 10},         // shared memory of a block
      {10, WARP},            // warp size
      {11, INT32_MAX},       // pitch
      {14, 512},             // texture alignment
      {16, RESIDENT_BLOCKS}, // multiprocessors
      {33, device + 1},      // PCI bus
      {39, 1536},            // threads on a multiprocessor
      {41, 1},               // unified addressing
      {51, 32},              // texture pitch alignment
      {75, 8},               // compute capability, major
      {76, 6},               // and minor
  };
  return values.count(which) ? values.at(which) : 0;
}

API cuInit(unsigned flags) {
  auto start = [&] {
    require(flags == 0, INVALID_VALUE);
    require(device_count() > 0, NO_DEVICE);
    initialized = true;
  };
  return call(__func__, start, false);
}

API cuDriverGetVersion(int *version) {
  auto read = [&] { output(version) = setting("MGVISION_EMULATOR_DRIVER", 12090); };
  return call(__func__, read, false);
}

API cuDeviceGetCount(int *count) {
  return call(__func__, [&] { output(count) = device_count(); });
}

API cuDeviceGet(int *device, int ordinal) {
  return call(__func__, [&] {
    check_device(ordinal);
    output(device) = ordinal;
  });
}

API cuDeviceGetName(char *name, int size, int device) {
  return call(__func__, [&] {
    check_device(device);
    require(name && size > 0, INVALID_VALUE);
    snprintf(name, size, "Emulated GPU %d", device);
  });
}

API cuDeviceGetUuid(char *uuid, int device) {
  return call(__func__, [&] {
    check_device(device);
    memset(&output(uuid), device + 1, 16);
  });
}

API cuDeviceGetAttribute(int *value, int which, int device) {
  return call(__func__, [&] {
    check_device(device);
    output(value) = attribute(which, device);
  });
}

API cuDeviceTotalMem_v2(size_t *bytes, int device) {
  return call(__func__, [&] {
    check_device(device);
    output(bytes) = device_memory();
  });
}

API cuDeviceCanAccessPeer(int *can, int device, int peer) {
  return call(__func__, [&] {
    check_device(device);
    check_device(peer);
    output(can) = 0;
  });
}

} // namespace emulator

// What the parts of the driver share. One lock guards all of it, and is held while kernels run.
#pragma once
#include "../counters.h"
#include "result.h"
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#define API extern "C" [[gnu::visibility("default")]] Result

namespace emulator {

using Handle = uintptr_t;  // of a context, stream, event, module or function
using Address = uintptr_t; // a CUdeviceptr

// control.cc

extern Counters counters;
extern bool initialized;

// Runs the body of an API function under the lock, unless the call is to fail.
Result call(const char *name, const std::function<void()> &body, bool needs_init = true);
// Counts a call, and throws if a test has asked that it fail.
void inject_fault(const std::string &name);
// Reads a number from the environment.
long setting(const char *variable, long otherwise);

template <class T> T &output(T *pointer) {
  require(pointer, INVALID_VALUE);
  return *pointer;
}

// devices.cc

void check_device(int device);
size_t device_memory();

// contexts.cc

struct Stream;

struct Context {
  int device;
  Result error = SUCCESS;                       // sticky
  std::vector<std::shared_ptr<Stream>> streams; // the default stream first

  void check() const { require(error == SUCCESS, error); }
};

// The calling thread's context, which may have failed.
std::shared_ptr<Context> current_context();
std::shared_ptr<Context> healthy_context();
std::shared_ptr<Context> find_context(Handle handle);
void heal_contexts();

// A resource belongs to a context, and ends with it at the latest.
struct Resource {
  std::shared_ptr<Context> context;
  virtual ~Resource() = default;
};

// Handles are never used twice, so a stale one is always noticed.
Handle add_resource(std::shared_ptr<Resource> resource, long &live);
std::shared_ptr<Resource> find_resource(Handle handle);
void remove_resource(Handle handle);

template <class T> std::shared_ptr<T> find(Handle handle) {
  auto resource = std::dynamic_pointer_cast<T>(find_resource(handle));
  require(resource != nullptr, INVALID_HANDLE);
  return resource;
}

template <class T> std::shared_ptr<T> create(std::shared_ptr<Context> context = healthy_context()) {
  auto resource = std::make_shared<T>();
  resource->context = context;
  return resource;
}

// streams.cc

// The point in a stream before which it has that much work.
struct Mark {
  std::shared_ptr<Stream> stream;
  size_t count = 0;

  bool reached() const;
  // Runs the work before the mark, what that waits for, and nothing else.
  void reach() const;
  // Reaches the mark, and throws the context's error.
  void synchronize() const;
  // Throws NOT_READY the first time, and synchronizes the second, so that a loop of queries ends.
  void query() const;
};

struct Stream : Resource {
  struct Work {
    std::function<void()> run;
    std::vector<Mark> after;
  };
  std::deque<Work> pending;
  size_t done = 0, queried = 0;
  bool blocking = true; // it takes turns with the default stream
  bool destroyed = false;
};

std::shared_ptr<Stream> find_stream(Handle handle);
// An error that the work throws becomes its context's.
Mark enqueue(const std::shared_ptr<Stream> &stream, std::function<void()> run, std::vector<Mark> after = {});
void drain(Context &context);

// memory.cc

struct Allocation {
  std::shared_ptr<Context> context;
  Address start;
  size_t size;
  bool exposed = false;
};

bool is_device_address(Address address);
// These return null if the address is in none, and throw if the range runs past the end.
Allocation *find_device_memory(Address address, size_t size);
Allocation *find_pinned_memory(Address address, size_t size);
// Device memory is unreadable but while work that may use it runs.
void expose(Allocation &allocation, bool exposed = true);
void expose_only(const Context *context);
// Throws if a kernel wrote just outside an allocation, where page protection cannot see it.
void check_margins(const Context *context, const char *kernel);
// Frees all that a context holds, and returns how many blocks that was.
long free_memory(const Context *context);

} // namespace emulator

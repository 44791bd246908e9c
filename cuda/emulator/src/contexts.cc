// Contexts, each thread's stack of them, and the resources that they own.
#include "driver.h"

namespace emulator {
namespace {

struct Entry {
  std::shared_ptr<Resource> resource;
  long *live; // its counter
};

auto &contexts = *new std::map<Handle, std::shared_ptr<Context>>;
auto &resources = *new std::map<Handle, Entry>;
int primary_users[MAX_DEVICES];
thread_local std::vector<Handle> stack;

// As on a real driver, a primary context comes back under the handle that it had.
Handle primary(int device) { return 0xc0de0000 + 16 * device; }

Handle new_handle() {
  static Handle last = primary(MAX_DEVICES);
  return last += 16;
}

void open_context(Handle handle, int device) {
  auto context = contexts[handle] = std::make_shared<Context>();
  context->device = device;
  context->streams.push_back(create<Stream>(context));
  counters.live.contexts++;
}

void close_context(Handle handle) {
  auto context = find_context(handle);
  drain(*context);
  counters.abandoned += free_memory(context.get());
  for (auto entry = resources.begin(); entry != resources.end();) {
    if (entry->second.resource->context != context) {
      ++entry;
      continue;
    }
    --*entry->second.live;
    counters.abandoned++;
    entry = resources.erase(entry);
  }
  context->streams.clear();
  contexts.erase(handle);
  counters.live.contexts--;
}

} // namespace

std::shared_ptr<Context> find_context(Handle handle) {
  require(contexts.count(handle), INVALID_CONTEXT);
  return contexts[handle];
}

std::shared_ptr<Context> current_context() {
  require(!stack.empty(), INVALID_CONTEXT);
  require(contexts.count(stack.back()), CONTEXT_IS_DESTROYED);
  return contexts[stack.back()];
}

std::shared_ptr<Context> healthy_context() {
  auto context = current_context();
  context->check();
  return context;
}

void heal_contexts() {
  for (auto &[handle, context] : contexts)
    if (context->error != SUCCESS) {
      drain(*context); // which drops the work
      context->error = SUCCESS;
    }
}

Handle add_resource(std::shared_ptr<Resource> resource, long &live) {
  Handle handle = new_handle();
  resources[handle] = {resource, &live};
  live++;
  return handle;
}

std::shared_ptr<Resource> find_resource(Handle handle) {
  require(resources.count(handle), INVALID_HANDLE);
  return resources[handle].resource;
}

void remove_resource(Handle handle) {
  --*resources.at(handle).live;
  resources.erase(handle);
}

API cuDevicePrimaryCtxRetain(Handle *context, int device) {
  return call(__func__, [&] {
    check_device(device);
    output(context) = primary(device);
    if (primary_users[device]++ == 0)
      open_context(primary(device), device);
  });
}

API cuDevicePrimaryCtxRelease_v2(int device) {
  return call(__func__, [&] {
    check_device(device);
    require(primary_users[device] > 0, INVALID_CONTEXT);
    if (--primary_users[device] == 0)
      close_context(primary(device));
  });
}

API cuCtxCreate_v2(Handle *context, unsigned, int device) {
  return call(__func__, [&] {
    check_device(device);
    output(context) = new_handle();
    open_context(*context, device);
    stack.push_back(*context);
  });
}

API cuCtxDestroy_v2(Handle context) {
  return call(__func__, [&] {
    require(context != primary(find_context(context)->device), INVALID_CONTEXT);
    close_context(context);
    if (!stack.empty() && stack.back() == context)
      stack.pop_back();
  });
}

API cuCtxPushCurrent_v2(Handle context) {
  return call(__func__, [&] {
    find_context(context);
    stack.push_back(context);
  });
}

API cuCtxPopCurrent_v2(Handle *context) {
  return call(__func__, [&] {
    require(!stack.empty(), INVALID_CONTEXT);
    if (context)
      *context = stack.back();
    stack.pop_back();
  });
}

API cuCtxSetCurrent(Handle context) {
  return call(__func__, [&] {
    require(!context || contexts.count(context), INVALID_CONTEXT);
    if (!stack.empty())
      stack.pop_back();
    if (context)
      stack.push_back(context);
  });
}

API cuCtxGetCurrent(Handle *context) {
  return call(__func__, [&] { output(context) = stack.empty() ? 0 : stack.back(); });
}

API cuCtxGetDevice(int *device) {
  return call(__func__, [&] { output(device) = current_context()->device; });
}

API cuCtxSynchronize() {
  return call(__func__, [&] {
    auto context = current_context();
    counters.spinning_waits++;
    drain(*context);
    context->check();
  });
}

// Older headers give this name.
API cuDevicePrimaryCtxRelease(int device) { return cuDevicePrimaryCtxRelease_v2(device); }

} // namespace emulator

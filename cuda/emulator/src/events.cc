// Events: marks in a stream, with the time at which it got there.
#include "driver.h"
#include <chrono>

namespace emulator {
namespace {

using Clock = std::chrono::steady_clock;

enum { BLOCKING_SYNC = 1, DISABLE_TIMING = 2 };

struct Event : Resource {
  unsigned flags;
  Mark mark;
  std::shared_ptr<Clock::time_point> time; // of the latest record
};

} // namespace

API cuEventCreate(Handle *handle, unsigned flags) {
  return call(__func__, [&] {
    require(handle, INVALID_VALUE);
    auto event = create<Event>();
    event->flags = flags;
    *handle = add_resource(event, counters.live.events);
  });
}

API cuEventDestroy_v2(Handle event) {
  return call(__func__, [&] {
    auto context = find<Event>(event)->context;
    remove_resource(event);
    context->check();
  });
}

API cuEventRecord(Handle handle, Handle stream_handle) {
  return call(__func__, [&] {
    auto event = find<Event>(handle);
    auto stream = find_stream(stream_handle);
    require(event->context == stream->context, INVALID_HANDLE);
    auto time = std::make_shared<Clock::time_point>();
    event->mark = enqueue(stream, [time] { *time = Clock::now(); });
    event->time = time;
  });
}

API cuEventSynchronize(Handle handle) {
  return call(__func__, [&] {
    auto event = find<Event>(handle);
    (event->flags & BLOCKING_SYNC ? counters.blocking_waits : counters.spinning_waits)++;
    event->mark.synchronize();
  });
}

API cuEventQuery(Handle event) {
  return call(__func__, [&] {
    const Mark &mark = find<Event>(event)->mark;
    counters.blocking_waits += !mark.reached() && mark.stream->queried < mark.count;
    mark.query();
  });
}

API cuEventElapsedTime(float *milliseconds, Handle start_handle, Handle end_handle) {
  return call(__func__, [&] {
    auto start = find<Event>(start_handle), end = find<Event>(end_handle);
    for (auto &event : {start, end}) {
      event->context->check();
      require(event->time && !(event->flags & DISABLE_TIMING), INVALID_HANDLE);
      require(event->mark.reached(), NOT_READY);
    }
    output(milliseconds) = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
  });
}

API cuStreamWaitEvent(Handle stream, Handle event, unsigned) {
  return call(__func__, [&] { enqueue(find_stream(stream), nullptr, {find<Event>(event)->mark}); });
}

// CUDA 13's header gives this name.
API cuEventElapsedTime_v2(float *milliseconds, Handle start, Handle end) {
  return cuEventElapsedTime(milliseconds, start, end);
}

} // namespace emulator

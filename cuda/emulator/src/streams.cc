// Streams, whose work runs as late as it may: when something waits for it.
#include "driver.h"
#include <algorithm>

namespace emulator {

static Mark end_of(const std::shared_ptr<Stream> &stream) {
  return {stream, stream->done + stream->pending.size()};
}

bool Mark::reached() const { return !stream || stream->done >= count; }

void Mark::reach() const {
  while (!reached()) {
    Stream::Work work = std::move(stream->pending.front());
    stream->pending.pop_front();
    for (const Mark &mark : work.after)
      mark.reach();
    try {
      if (work.run && stream->context->error == SUCCESS)
        work.run();
    } catch (Result error) {
      stream->context->error = error;
    }
    stream->done++;
  }
}

void Mark::synchronize() const {
  reach();
  if (stream)
    stream->context->check();
}

void Mark::query() const {
  if (!reached() && stream->queried < count) {
    stream->queried = count;
    throw NOT_READY;
  }
  synchronize();
}

// Handles 1 and 2 are the other names of the default stream.
std::shared_ptr<Stream> find_stream(Handle handle) {
  return handle <= 2 ? current_context()->streams.front() : find<Stream>(handle);
}

Mark enqueue(const std::shared_ptr<Stream> &stream, std::function<void()> run, std::vector<Mark> after) {
  stream->context->check();
  auto &streams = stream->context->streams;
  for (auto &other : streams)
    if (other != stream && !other->pending.empty() && stream->blocking && other->blocking &&
        (stream == streams.front() || other == streams.front()))
      after.push_back(end_of(other));
  stream->pending.push_back({std::move(run), std::move(after)});
  return end_of(stream);
}

// A destroyed stream stays until its work has run.
static void forget_destroyed(Context &context) {
  auto &streams = context.streams;
  auto gone = [](auto &stream) { return stream->destroyed && stream->pending.empty(); };
  streams.erase(std::remove_if(streams.begin(), streams.end(), gone), streams.end());
}

// The newest stream goes first, the order least likely to hide a missing wait.
void drain(Context &context) {
  for (auto stream = context.streams.rbegin(); stream != context.streams.rend(); ++stream)
    end_of(*stream).reach();
  forget_destroyed(context);
}

API cuStreamCreate(Handle *handle, unsigned flags) {
  return call(__func__, [&] {
    const unsigned non_blocking = 1;
    require(handle && flags <= non_blocking, INVALID_VALUE);
    auto stream = create<Stream>();
    stream->blocking = flags != non_blocking;
    stream->context->streams.push_back(stream);
    *handle = add_resource(stream, counters.live.streams);
  });
}

API cuStreamDestroy_v2(Handle handle) {
  return call(__func__, [&] {
    auto stream = find<Stream>(handle);
    stream->destroyed = true;
    forget_destroyed(*stream->context);
    remove_resource(handle);
    stream->context->check();
  });
}

API cuStreamSynchronize(Handle stream) {
  return call(__func__, [&] {
    counters.spinning_waits++;
    enqueue(find_stream(stream), nullptr).synchronize();
  });
}

API cuStreamQuery(Handle stream) {
  return call(__func__, [&] { end_of(find_stream(stream)).query(); });
}

// GStreamer 1.22 asks for this name.
API cuStreamDestroy(Handle stream) { return cuStreamDestroy_v2(stream); }

} // namespace emulator

// The Counters of package emulator, field for field; each is documented there.
#pragma once

enum { MAX_DEVICES = 8 };

typedef struct {
  long calls, bytes;
} Traffic;

typedef struct {
  long launches, live_allocations, live_bytes;
} DeviceCounters;

typedef struct {
  long launches, allocations;
  Traffic up, down, peer, local;
  long unpinned_copies, synchronous_copies, blocking_waits, spinning_waits;
  struct {
    long allocations, bytes, pinned, streams, events, modules, contexts;
  } live;
  long abandoned;
  DeviceCounters devices[MAX_DEVICES];
} Counters;

package emulator

// #include "counters.h"
import "C"

import "unsafe"

// Traffic counts copies.
type Traffic struct{ Calls, Bytes int }

// Live counts what exists now. It is the same before and after code that leaks nothing.
type Live struct {
	Allocations, Bytes                 int // of device memory
	Pinned                             int // blocks of host memory
	Streams, Events, Modules, Contexts int
}

// DeviceCounters are one device's share.
type DeviceCounters struct{ Launches, LiveAllocations, LiveBytes int }

// Counters count from the start of the process. Work counts when it is queued.
type Counters struct {
	Launches          int
	Allocations       int     // made, of device and pinned memory
	Up, Down          Traffic // from the host to a device, and back
	Peer, Local       Traffic // between devices, and within one
	UnpinnedCopies    int     // asynchronous, from or to pageable memory
	SynchronousCopies int
	BlockingWaits     int // for an event that is polled, or has CU_EVENT_BLOCKING_SYNC
	SpinningWaits     int // for a stream, a context or any other event
	Live              Live
	Abandoned         int // resources that were never released, and ended with their context
	Devices           [C.MAX_DEVICES]DeviceCounters
}

var _ [C.sizeof_Counters]byte = [unsafe.Sizeof(Counters{})]byte{}

// Read returns the counters.
func Read() Counters {
	var counters Counters
	call("emulator_read", &counters)
	return counters
}

// Calls returns how often a function of the driver, such as cuMemAlloc, has been called.
func Calls(name string) int {
	var count int
	call("emulator_calls", name, &count)
	return count
}

//go:build cuda

package driver

/*
#cgo noescape launch
#cgo nocallback launch
#include "driver.h"
*/
import "C"

import (
	"unsafe"

	"gorgonia.org/cu"
)

// Stream is a queue of work in a context. Only Wait waits for it.
type Stream struct {
	Context
	stream cu.Stream
	done   cu.Event
}

// NewStream returns a stream that never waits for the context's default one.
func (c Context) NewStream() (*Stream, error) {
	s := &Stream{Context: c}
	err := c.do("cuStreamCreate", func() (err error) {
		s.stream, err = cu.MakeStream(cu.NonBlocking)
		return err
	})
	if err != nil {
		return nil, err
	}
	// Any other wait spins in the contexts that GStreamer makes, which would cost a core a stream.
	err = c.do("cuEventCreate", func() (err error) {
		s.done, err = cu.MakeEvent(C.CU_EVENT_BLOCKING_SYNC | C.CU_EVENT_DISABLE_TIMING)
		return err
	})
	if err != nil {
		c.undo(s.stream.Destroy)
		return nil, err
	}
	return s, nil
}

// Close destroys the stream.
func (s *Stream) Close() {
	s.undo(func() error { return cu.DestroyEvent(&s.done) })
	s.undo(s.stream.Destroy)
}

// Wait sleeps until the queued work is done.
func (s *Stream) Wait() error {
	if err := s.do("cuEventRecord", func() error { return s.done.Record(s.stream) }); err != nil {
		return err
	}
	return s.do("cuEventSynchronize", s.done.Synchronize)
}

// Drain waits for whatever still runs after a failure, by other calls than Wait's.
func (s *Stream) Drain() { s.undo(s.stream.Synchronize) }

// Zero queues the clearing of device memory.
func (s *Stream) Zero(addr uintptr, size int) error {
	return s.do("cuMemsetD8Async", func() error { return cu.MemsetD8Async(cu.DevicePtr(addr), 0, int64(size), s.stream) })
}

// Upload queues a copy from pinned memory.
func (s *Stream) Upload(dst uintptr, pinned []byte) error {
	return s.do("cuMemcpyHtoDAsync", func() error {
		return cu.MemcpyHtoDAsync(cu.DevicePtr(dst), unsafe.Pointer(&pinned[0]), int64(len(pinned)), s.stream)
	})
}

// Download queues a copy to pinned memory.
func (s *Stream) Download(pinned []byte, src uintptr) error {
	return s.do("cuMemcpyDtoHAsync", func() error {
		return cu.MemcpyDtoHAsync(unsafe.Pointer(&pinned[0]), cu.DevicePtr(src), int64(len(pinned)), s.stream)
	})
}

// Launch queues a kernel on a grid of blocks. Its one argument is the struct at job, which is copied.
func (s *Stream) Launch(f Function, columns, rows, threads int, job unsafe.Pointer) error {
	return s.do("cuLaunchKernel", func() error {
		return check(C.launch(C.uintptr_t(f), handle[C.uintptr_t](s.stream), C.uint(columns), C.uint(rows), C.uint(threads), job))
	})
}

// Pull queues a copy from another stream's context, to follow what is queued there.
func (s *Stream) Pull(dst uintptr, from *Stream, src uintptr, size int) error {
	if err := from.do("cuEventRecord", func() error { return from.done.Record(from.stream) }); err != nil {
		return err
	}
	if err := s.do("cuStreamWaitEvent", func() error { return s.stream.Wait(from.done, 0) }); err != nil {
		return err
	}
	return s.do("cuMemcpyPeerAsync", func() error {
		return cu.MemcpyPeerAsync(cu.DevicePtr(dst), handle[cu.CUContext](s.Context),
			cu.DevicePtr(src), handle[cu.CUContext](from.Context), int64(size), s.stream)
	})
}

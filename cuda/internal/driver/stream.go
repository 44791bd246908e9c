//go:build cuda

package driver

/*
#cgo noescape launch
#cgo nocallback launch
#include "driver.h"
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"time"
	"unsafe"

	"gorgonia.org/cu"
)

// Deadline is how long a wait may take. The slowest frame takes a few seconds on a small card that is shared.
var Deadline = 30 * time.Second

// ErrHung is the error of a wait that has passed the Deadline.
var ErrHung = errors.New("the GPU has stopped answering; see nvidia-smi, and restart the program")

// Stream is a queue of work in a context. Only Wait waits for it.
type Stream struct {
	Context
	stream       cu.Stream
	done, others cu.Event
}

// NewStream returns a stream that never waits for the context's default one, unless it is told to.
func (c Context) NewStream() (*Stream, error) {
	s := &Stream{Context: c}
	err := c.do("cuStreamCreate", func() (err error) {
		s.stream, err = cu.MakeStream(cu.NonBlocking)
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := c.makeEvents(C.CU_EVENT_DISABLE_TIMING, &s.done, &s.others); err != nil {
		c.undo(s.stream.Destroy)
		return nil, err
	}
	return s, nil
}

// makeEvents makes both, or neither.
func (c Context) makeEvents(flags cu.EventFlags, first, second *cu.Event) error {
	return c.do("cuEventCreate", func() (err error) {
		if *first, err = cu.MakeEvent(flags); err != nil {
			return err
		}
		if *second, err = cu.MakeEvent(flags); err != nil {
			_ = cu.DestroyEvent(first) // the first error tells more
		}
		return err
	})
}

func (c Context) destroyEvents(events ...*cu.Event) {
	for _, event := range events {
		c.undo(func() error { return cu.DestroyEvent(event) })
	}
}

// Close destroys the stream.
func (s *Stream) Close() {
	s.destroyEvents(&s.done, &s.others)
	s.undo(s.stream.Destroy)
}

func (s *Stream) record(event *cu.Event, on cu.Stream) error {
	return s.do("cuEventRecord", func() error { return event.Record(on) })
}

// Wait returns when the queued work is done. It polls and sleeps, because the driver's own waits have no
// deadline, and may spin in a context that was not made to sleep, as GStreamer's are not.
func (s *Stream) Wait() error {
	if err := s.record(&s.done, s.stream); err != nil {
		return err
	}
	return s.poll("cuEventQuery", s.done)
}

// Drain waits for whatever still runs after a failure, by other calls than Wait's.
func (s *Stream) Drain() error { return s.poll("cuStreamQuery", cu.Event{}) }

func (s *Stream) poll(name string, event cu.Event) error {
	return s.do(name, func() error {
		result := C.poll_until(handle[C.uintptr_t](event), handle[C.uintptr_t](s.stream), C.int64_t(Deadline))
		if result == C.CUDA_ERROR_NOT_READY {
			return fmt.Errorf("no end after %v: %w", Deadline, ErrHung)
		}
		return check(result)
	})
}

// FollowDefault makes later work wait for what is now queued on the context's default stream.
func (s *Stream) FollowDefault() error {
	if err := s.record(&s.others, cu.Stream{}); err != nil {
		return err
	}
	return s.do("cuStreamWaitEvent", func() error { return s.stream.Wait(s.others, 0) })
}

// Time queues some work and waits for it. It returns the time that the GPU took, by its own clock.
func (s *Stream) Time(queue func() error) (time.Duration, error) {
	var start, end cu.Event
	if err := s.makeEvents(C.CU_EVENT_DEFAULT, &start, &end); err != nil {
		return 0, err
	}
	defer s.destroyEvents(&start, &end)
	if err := cmp.Or(s.record(&start, s.stream), queue(), s.record(&end, s.stream), s.poll("cuEventQuery", end)); err != nil {
		return 0, err
	}
	var milliseconds float64
	err := s.do("cuEventElapsedTime", func() (err error) {
		milliseconds, err = start.Elapsed(end)
		return err
	})
	return time.Duration(milliseconds * 1e6), err
}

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
	if err := from.record(&from.done, from.stream); err != nil {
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

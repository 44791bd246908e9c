package gstbridge

// #include "bridge.h"
import "C"

import (
	"fmt"
	"runtime/cgo"
	"unsafe"
)

// PooledBuffer is memory that a GstBuffer borrows. The buffer may outlive the element, and any thread may call.
type PooledBuffer interface {
	// Map returns the bytes in host memory outside Go's heap, where they stay until Return.
	Map() (unsafe.Pointer, error)
	// Return gives it back to its pool.
	Return()
}

// SetPooled sets a field to a read-only GstBuffer of that size, which asks for its bytes only when it is mapped.
func (s Structure) SetPooled(name string, pooled PooledBuffer, size int) {
	s.takeBuffer(name, C.mg_pooled_buffer(C.guintptr(cgo.NewHandle(pooled)), C.gsize(size)))
}

// logMapFailure is all that can be done, since there may be no element left to post an error.
func logMapFailure(cause any) {
	if cause != nil {
		withText(fmt.Sprint(cause), func(text *C.char) { C.mg_log_map_failure(text) })
	}
}

//export mgMapPooled
func mgMapPooled(handle C.guintptr) unsafe.Pointer {
	defer func() { logMapFailure(recover()) }()
	bytes, err := cgo.Handle(handle).Value().(PooledBuffer).Map()
	if err != nil {
		logMapFailure(err)
		return nil
	}
	return bytes
}

//export mgReleasePooled
func mgReleasePooled(handle C.guintptr) {
	defer func() { logMapFailure(recover()) }()
	defer cgo.Handle(handle).Delete()
	cgo.Handle(handle).Value().(PooledBuffer).Return()
}

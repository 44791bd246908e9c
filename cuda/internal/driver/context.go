//go:build cuda

package driver

// #include <stdlib.h>
// #include "driver.h"
import "C"

import (
	"runtime"
	"unsafe"

	"gorgonia.org/cu"
)

// Context is a CUcontext. Its methods work on any thread, and leave that thread's own context as it was.
type Context uintptr

// handle converts between a handle and the struct of one pointer in which package cu hides it.
func handle[To, From any](from From) To { return *(*To)(unsafe.Pointer(&from)) }

// Retain returns a card's primary context, which is shared with whatever else in the process uses it.
func Retain(card int) (Context, error) {
	context, err := cu.Device(card).RetainPrimaryCtx()
	return handle[Context](context), named("cuDevicePrimaryCtxRetain", err)
}

// Release undoes Retain.
func Release(card int) { _ = cu.Device(card).ReleasePrimaryCtx() } // nothing more could be done

// do makes one driver call in the context.
func (c Context) do(name string, call func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := cu.PushCurrentCtx(handle[cu.CUContext](c)); err != nil {
		return named("cuCtxPushCurrent", err)
	}
	err := call()
	C.pop_context()
	return named(name, err)
}

// status is a CUresult on its way to named.
type status int

func (status) Error() string { return "CUDA error" }

func check(code C.CUresult) error {
	if code == C.CUDA_SUCCESS {
		return nil
	}
	return status(code)
}

// undo releases something. In a context that has failed that fails too, and the context's end frees it.
func (c Context) undo(call func() error) { _ = c.do("", call) }

// Card returns the number of the context's GPU.
func (c Context) Card() (int, error) {
	var card cu.Device
	err := c.do("cuCtxGetDevice", func() (err error) {
		card, err = cu.CurrentDevice()
		return err
	})
	return int(card), err
}

// Alloc returns device memory.
func (c Context) Alloc(size int) (uintptr, error) {
	var addr cu.DevicePtr
	err := c.do("cuMemAlloc", func() (err error) {
		addr, err = cu.MemAlloc(int64(size))
		return err
	})
	return uintptr(addr), err
}

// Free undoes Alloc.
func (c Context) Free(addr uintptr) { c.undo(func() error { return cu.MemFree(cu.DevicePtr(addr)) }) }

// AllocPinned returns host memory that the GPU can copy while the host goes on.
func (c Context) AllocPinned(size int) ([]byte, error) {
	var block unsafe.Pointer
	if err := c.do("cuMemAllocHost", func() error { return check(C.cuMemAllocHost(&block, C.size_t(size))) }); err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(block), size), nil
}

// FreePinned undoes AllocPinned.
func (c Context) FreePinned(block []byte) {
	c.undo(func() error { return cu.MemFreeHost(unsafe.Pointer(unsafe.SliceData(block))) })
}

// Module is loaded kernels.
type Module uintptr

// Function is one kernel of a module.
type Function uintptr

// Compile turns PTX into the machine code of the context's GPU, which may take seconds.
func (c Context) Compile(ptx string) (binary string, err error) {
	text := C.CString(ptx)
	defer C.free(unsafe.Pointer(text))
	err = c.do("compiling the kernels", func() error {
		var link C.uintptr_t
		var code unsafe.Pointer
		var size C.size_t
		err := check(C.compile(text, C.size_t(len(ptx)), &link, &code, &size))
		if err == nil {
			binary = C.GoStringN((*C.char)(code), C.int(size))
		}
		C.end_link(link)
		return err
	})
	return binary, err
}

// Load loads what Compile has made, in any context on such a GPU.
func (c Context) Load(binary string) (Module, error) {
	var module cu.Module
	err := c.do("cuModuleLoadData", func() (err error) {
		module, err = cu.LoadData(binary)
		return err
	})
	return handle[Module](module), err
}

// Unload undoes Load.
func (c Context) Unload(m Module) { c.undo(handle[cu.Module](m).Unload) }

// Function finds a kernel.
func (c Context) Function(m Module, name string) (Function, error) {
	var function cu.Function
	err := c.do("cuModuleGetFunction", func() (err error) {
		function, err = handle[cu.Module](m).Function(name)
		return err
	})
	return handle[Function](function), err
}

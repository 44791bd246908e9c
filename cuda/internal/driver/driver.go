//go:build cuda

// Package driver is the CUDA driver API, through gorgonia.org/cu. The driver is opened at first
// use, so a program that links this package starts without one.
package driver

/*
// cu asks for -lcuda. The archive in link/ is empty, and loader.c supplies the symbols.
#cgo LDFLAGS: -L${SRCDIR}/link -Wl,--as-needed -ldl
#cgo CFLAGS: -Wall
#include "driver.h"
*/
import "C"

import (
	"fmt"
	"reflect"
	"runtime"
	"sync"

	"gorgonia.org/cu"
)

// oldestVersion is the first CUDA whose driver has every call that is used.
const oldestVersion = 11000

// Init opens the driver, once a process, and returns why it cannot be used.
var Init = sync.OnceValue(func() error {
	runtime.LockOSThread() // dlerror's text belongs to the thread
	defer runtime.UnlockOSThread()
	var initialized C.CUresult
	if reason := C.load_driver(&initialized); reason != nil {
		return Absent("there is no NVIDIA driver (" + C.GoString(reason) + ")")
	}
	if version := cu.Version(); version > 0 && version < oldestVersion {
		return fmt.Errorf("the NVIDIA driver is too old: it has CUDA %d.%d, and %d.0 is needed; update it",
			version/1000, version%1000/10, oldestVersion/1000)
	}
	if initialized == C.CUDA_ERROR_NO_DEVICE {
		return errNoCard
	}
	return failed("cuInit", initialized)
})

// Absent is the error of a machine that has no driver or no card.
type Absent string

func (a Absent) Error() string { return string(a) }

const errNoCard = Absent("the NVIDIA driver finds no GPU")

// failed returns nil for success, and else an error that names the call and the cause.
func failed(call string, code C.CUresult) error {
	if code == C.CUDA_SUCCESS {
		return nil
	}
	cause := "unknown error"
	var text *C.char
	if C.cuGetErrorString(code, &text) == C.CUDA_SUCCESS && text != nil {
		cause = C.GoString(text)
	}
	return fmt.Errorf("%s: %s (CUDA error %d)", call, cause, code)
}

// named is failed for an error of package cu, whose type is a hidden integer.
func named(call string, err error) error {
	if err == nil {
		return nil
	}
	if code := reflect.ValueOf(err); code.CanInt() {
		return failed(call, C.CUresult(code.Int()))
	}
	return fmt.Errorf("%s: %w", call, err)
}

// Card describes a GPU.
type Card struct {
	ID              int
	Name            string
	Memory          int64
	Multiprocessors int
}

// Cards returns the machine's GPUs, of which there is at least one unless it fails.
func Cards() ([]Card, error) {
	if err := Init(); err != nil {
		return nil, err
	}
	count, err := cu.NumDevices()
	if err != nil {
		return nil, named("cuDeviceGetCount", err)
	}
	if count == 0 {
		return nil, errNoCard
	}
	cards := make([]Card, count)
	for id := range cards {
		card := &cards[id]
		card.ID = id
		if card.Name, err = cu.Device(id).Name(); err != nil {
			return nil, named("cuDeviceGetName", err)
		}
		if card.Memory, err = cu.Device(id).TotalMem(); err != nil {
			return nil, named("cuDeviceTotalMem", err)
		}
		if card.Multiprocessors, err = cu.Device(id).Attribute(cu.MultiprocessorCount); err != nil {
			return nil, named("cuDeviceGetAttribute", err)
		}
	}
	return cards, nil
}

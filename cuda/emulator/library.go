// Package emulator loads and controls the test-only CUDA driver, which runs the real kernels on the CPU.
//
// Its counters and faults belong to the process, so tests that use them cannot run in parallel.
// The package is not public API.
package emulator

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

// Returns the reason for a failure, which only the failing thread can ask for.
static const char *open_library(const char *path, void **library) {
  *library = dlopen(path, RTLD_NOW);
  return *library ? NULL : dlerror();
}

// Every function of the driver takes integers and pointers, and ignores those beyond its own.
static int invoke(void *function, const uintptr_t *a) {
  typedef uintptr_t u;
  return ((int (*)(u, u, u, u, u, u, u, u, u, u, u))function)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10]);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"sync"
	"unsafe"
)

// Folder returns the folder with the libraries, for a subprocess's LD_LIBRARY_PATH.
func Folder() string { return folder }

// folderVariable passes the folder on to subprocesses.
const folderVariable = "MGVISION_EMULATOR_FOLDER"

// Tests start in their package's folder, and may leave it later.
var folder = func() string {
	if inherited := os.Getenv(folderVariable); inherited != "" {
		return inherited
	}
	start, _ := os.Getwd() // without it, Load names a relative path
	for root := start; root != filepath.Dir(root); root = filepath.Dir(root) {
		if _, err := os.Stat(filepath.Join(root, "go.mod")); err == nil {
			return filepath.Join(root, "build", "emulator")
		}
	}
	return filepath.Join(start, "build", "emulator")
}()

// Load makes the emulator this process's libcuda.so.1 and libnvcuvid.so.1. Call it in TestMain,
// before anything looks for a driver.
func Load() error {
	_, err := driver()
	return errors.Join(err, os.Setenv(folderVariable, folder))
}

var driver = sync.OnceValues(func() (unsafe.Pointer, error) {
	if _, err := open("libnvcuvid.so.1"); err != nil {
		return nil, err
	}
	return open("libcuda.so.1")
})

func open(name string) (unsafe.Pointer, error) {
	path := filepath.Join(folder, name)
	if _, err := os.Stat(path); err != nil {
		return nil, fmt.Errorf("the CUDA emulator is not built; run make: %w", err)
	}
	text := C.CString(path)
	defer C.free(unsafe.Pointer(text))
	runtime.LockOSThread() // the reason lasts until this thread's next call to the loader
	defer runtime.UnlockOSThread()
	var library unsafe.Pointer
	if reason := C.open_library(text, &library); reason != nil {
		return nil, fmt.Errorf("the CUDA emulator does not load; run make: %s", C.GoString(reason))
	}
	return library, nil
}

// lookUp returns a function of the driver, or nil. Like cuda.h, it prefers the second version.
func lookUp(name string) unsafe.Pointer {
	library, err := driver()
	if err != nil {
		panic(err)
	}
	for _, version := range []string{"_v2", ""} {
		text := C.CString(name + version)
		function := C.dlsym(library, text)
		C.free(unsafe.Pointer(text))
		if function != nil {
			return function
		}
	}
	return nil
}

// call calls a function of the driver with integers, strings, slices and pointers.
func call(name string, arguments ...any) int {
	function := lookUp(name)
	if function == nil {
		panic("the CUDA emulator has no " + name + "; run make")
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	var words [11]C.uintptr_t
	for i, argument := range arguments {
		if text, ok := argument.(string); ok {
			argument = append([]byte(text), 0)
		}
		switch value := reflect.ValueOf(argument); {
		case value.CanInt():
			words[i] = C.uintptr_t(value.Int())
		case value.CanUint():
			words[i] = C.uintptr_t(value.Uint())
		default:
			pinner.Pin(value.UnsafePointer())
			words[i] = C.uintptr_t(value.Pointer())
		}
	}
	return int(C.invoke(function, &words[0]))
}

// Package tiff reads and writes the pages of TIFF and BigTIFF files through libtiff, each in its own sample type.
package tiff

// #cgo pkg-config: libtiff-4
// #include <stdlib.h>
// #include "libtiff.h"
import "C"

import (
	"errors"
	"io"
	"os"
	"runtime"
	"strings"
	"syscall"
	"unsafe"
)

// call runs functions of libtiff, and returns the library's complaint if they report failure.
func call(functions func() bool) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	C.mg_tiff_forget_error()
	if functions() {
		return nil
	}
	switch errno := syscall.Errno(C.mg_tiff_errno()); errno {
	case syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG, syscall.ENOMEM, syscall.EIO:
		return errno
	}
	if text := C.GoString(C.mg_tiff_error()); text != "" {
		return errors.New(strings.TrimPrefix(text, "TIFF: "))
	}
	return errors.New("its directories are damaged")
}

// open hands libtiff a descriptor of its own for file.
func open(file *os.File, mode string) (handle *C.TIFF, err error) {
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	fd, _, errno := syscall.Syscall(syscall.SYS_FCNTL, file.Fd(), syscall.F_DUPFD_CLOEXEC, 0)
	if errno != 0 {
		return nil, errno
	}
	name, flags := C.CString("TIFF"), C.CString(mode)
	defer C.free(unsafe.Pointer(name))
	defer C.free(unsafe.Pointer(flags))
	err = call(func() bool {
		handle = C.TIFFFdOpen(C.int(fd), name, flags)
		return handle != nil
	})
	if err != nil {
		_ = syscall.Close(int(fd)) // the failure to open is the one to report
	}
	return handle, err
}

func closeHandle(handle **C.TIFF) {
	if *handle != nil {
		C.TIFFClose(*handle)
		*handle = nil
	}
}

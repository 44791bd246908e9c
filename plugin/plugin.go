// Command plugin is libgstmgvision.so, built with -buildmode=c-shared. It registers the elements.
package main

/*
#cgo pkg-config: gstreamer-1.0
#include <gst/gst.h>
*/
import "C"

import (
	"log"
	"unsafe"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/compute/cpu"
)

//export mgPluginVersion
func mgPluginVersion() *C.char { return C.CString(elements.Version) }

//export mgPluginInit
func mgPluginInit(plugin *C.GstPlugin) (ok C.gboolean) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Printf("mgvision: cannot register the elements: %v", cause)
			ok = C.FALSE
		}
	}()
	cpu.SpareProcessor()
	if err := elements.RegisterWith(gst.FromGstPluginUnsafeNone(unsafe.Pointer(plugin))); err != nil {
		log.Printf("mgvision: %v", err)
		return C.FALSE
	}
	return C.TRUE
}

func main() {}

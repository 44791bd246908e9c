package gsttest

// #include "gsttest.h"
import "C"

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"testing"
)

// AbortOnCriticals makes GLib's critical warnings, which mark a misuse, end the test binary.
func AbortOnCriticals() { C.g_log_set_always_fatal(C.G_LOG_LEVEL_CRITICAL) }

// LoadPlugin loads a plugin now, so that it looks for its hardware anew, whatever the registry has cached.
func LoadPlugin(name string) error {
	plugin := C.gst_plugin_load_by_name(text(name))
	if plugin == nil {
		return fmt.Errorf("GStreamer cannot load its plugin %s", name)
	}
	C.gst_object_unref(C.gpointer(plugin))
	return nil
}

// Version returns the running GStreamer's major and minor version, such as "1.22".
func Version() string {
	var major, minor, micro, nano C.guint
	C.gst_version(&major, &minor, &micro, &nano)
	return fmt.Sprintf("%d.%d", major, minor)
}

// Usage returns this process's resident bytes and threads, once Go has given back what it can.
func Usage(t testing.TB) (resident, threads int) {
	t.Helper()
	debug.FreeOSMemory()
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(status)) {
		_, _ = fmt.Sscanf(line, "VmRSS: %d", &resident) // most lines are neither
		_, _ = fmt.Sscanf(line, "Threads: %d", &threads)
	}
	return resident << 10, threads
}

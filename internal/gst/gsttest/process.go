package gsttest

// #include "gsttest.h"
import "C"

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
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
	return status(t, "VmRSS") << 10, status(t, "Threads")
}

func status(t testing.TB, name string) (value int) {
	t.Helper()
	all, err := os.ReadFile("/proc/self/status")
	if err == nil {
		_, rest, _ := strings.Cut(string(all), "\n"+name+":")
		_, err = fmt.Sscan(rest, &value)
	}
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return value
}

// Alone reports whether the test has a process to itself. If not, it runs the test in a new one, with
// those additions to the environment, and the caller has nothing left to do.
func Alone(t *testing.T, environment ...string) bool {
	t.Helper()
	const variable = "MGVISION_TEST_ALONE"
	if os.Getenv(variable) == t.Name() {
		return true
	}
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run="+pattern)
	child.Env = slices.Concat(os.Environ(), environment, []string{variable + "=" + t.Name()})
	if output, err := child.CombinedOutput(); err != nil || !bytes.Contains(output, []byte("--- PASS: "+t.Name())) {
		t.Errorf("%v\n%s", err, output)
	}
	return false
}

// CapMemory lets the address space grow by only that many bytes, until lift is called or the test ends.
// The test must be Alone with MALLOC_ARENA_MAX=1, or each new thread takes 64 MiB of them.
func CapMemory(t *testing.T, room int) (lift func()) {
	t.Helper()
	runtime.KeepAlive(make([]byte, 128<<20)) // Go's heap keeps the addresses, so it needs none of the room
	runtime.GC()
	var before syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_AS, &before)
	if err == nil {
		err = syscall.Setrlimit(syscall.RLIMIT_AS, &syscall.Rlimit{Cur: uint64(status(t, "VmSize")<<10 + room), Max: before.Max})
	}
	if err != nil {
		t.Fatal(err)
	}
	lift = func() { _ = syscall.Setrlimit(syscall.RLIMIT_AS, &before) } // it was allowed before
	t.Cleanup(lift)
	return lift
}

// LiveObjects counts by type what GStreamer's leak tracer sees. The test must be Alone with GST_TRACERS=leaks.
func LiveObjects(t *testing.T) map[string]int {
	t.Helper()
	report := C.live_objects()
	if report == nil {
		t.Fatal("the leak tracer is not running")
	}
	// The report is never freed, because it would release each object, to which it holds no reference.
	counts, list := map[string]int{}, C.gst_structure_get_value(report, text("live-objects-list"))
	for i := range C.gst_value_list_get_size(list) {
		entry := C.gst_value_get_structure(C.gst_value_list_get_value(list, i))
		counts[C.GoString(C.held_type_name(C.gst_structure_get_value(entry, text("object"))))]++
	}
	return counts
}

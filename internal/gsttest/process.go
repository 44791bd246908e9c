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

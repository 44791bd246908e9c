package emulator

import (
	"cmp"
	"runtime"
	"strconv"
	"testing"
)

// Some of the driver's result codes.
const (
	InvalidValue      = 1
	OutOfMemory       = 2
	NoDevice          = 100
	InvalidDevice     = 101
	InvalidContext    = 201
	UnsupportedPTX    = 222
	InvalidHandle     = 400
	NotFound          = 500
	NotReady          = 600
	IllegalAddress    = 700
	LaunchTimeout     = 702
	MisalignedAddress = 716
	LaunchFailed      = 719
)

// Fail lets a function of the driver, such as cuMemAlloc, succeed after more times, and then return
// code until the test ends.
func Fail(t testing.TB, name string, code, after int) {
	t.Helper()
	checkName(t, name)
	inject(t, name, code, after, 0)
}

// FailOnce is Fail for a single call.
func FailOnce(t testing.TB, name string, code, after int) {
	t.Helper()
	checkName(t, name)
	inject(t, name, code, after, 1)
}

// FailKernel lets after more kernels run, and makes the next one fail. Its launch succeeds; the
// synchronization that covers it returns code, as does the context from then until the test ends.
func FailKernel(t testing.TB, code, after int) {
	t.Cleanup(Heal)
	inject(t, "kernel", code, after, 1)
}

// Heal makes failed contexts work again. The work that they had queued is lost.
func Heal() { call("emulator_heal") }

// SetMemory gives each device that many bytes until the test ends.
func SetMemory(t testing.TB, bytes int) { t.Setenv("MGVISION_EMULATOR_MEMORY", strconv.Itoa(bytes)) }

func checkName(t testing.TB, name string) {
	t.Helper()
	if lookUp(name) == nil {
		t.Fatalf("the CUDA emulator has no function %s", name)
	}
}

func inject(t testing.TB, name string, code, after, once int) {
	call("emulator_fail", name, code, after, once)
	t.Cleanup(func() { call("emulator_fail", name, 0, 0, 0) })
}

// Delay zeroes device memory, and leaves the work that restores it pending on the context's default stream.
func Delay(t testing.TB, context, addr uintptr, bytes int) {
	t.Helper()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var kept, popped uintptr
	if cmp.Or(call("cuCtxPushCurrent", context), call("cuMemAlloc", &kept, bytes), call("cuMemcpyDtoDAsync", kept, addr, bytes, 0),
		call("cuMemsetD8Async", addr, 0, bytes, 0), call("cuStreamSynchronize", 0), call("cuMemcpyDtoDAsync", addr, kept, bytes, 0),
		call("cuCtxPopCurrent", &popped)) != 0 {
		t.Error("the emulator refused a call")
	}
	t.Cleanup(func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		call("cuCtxPushCurrent", context)
		call("cuMemFree", kept)
		call("cuCtxPopCurrent", &popped)
	})
}

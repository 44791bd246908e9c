//go:build cuda

package elements

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mgvision/mgvision/cuda/emulator"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

// ownDriverVariable keeps the emulator out of a subprocess of TestMachinesWithoutCUDA.
const ownDriverVariable = "MGVISION_TEST_OWN_DRIVER"

// The driver is opened once a process, so each machine gets a process of its own.
func TestMachinesWithoutCUDA(t *testing.T) {
	broken := t.TempDir() // hides a real driver
	if err := os.WriteFile(filepath.Join(broken, "libcuda.so.1"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for name, machine := range map[string]struct {
		driver, setting, cause string
		warns                  bool
	}{
		"no driver":  {broken, "", "no NVIDIA driver", false},
		"no card":    {emulator.Folder(), "MGVISION_EMULATOR_DEVICES=0", "finds no GPU", false},
		"old driver": {emulator.Folder(), "MGVISION_EMULATOR_DRIVER=10020", "too old", true},
	} {
		t.Run(name, func(t *testing.T) {
			if gsttest.Alone(t, ownDriverVariable+"=1", machine.setting, "LD_LIBRARY_PATH="+machine.driver+":"+os.Getenv("LD_LIBRARY_PATH")) {
				withoutCUDA(t, machine.cause, machine.warns)
			}
		})
	}
}

// fault is something that goes wrong with the GPU, after so many good frames.
type fault struct {
	name, options, cause string
	after                int
	strike               func(*testing.T)
}

func failing(call string, code int) func(*testing.T) {
	return func(t *testing.T) { emulator.Fail(t, call, code, 0) }
}

var faults = []fault{
	{"no such device", " cuda-device-id=7", "7", 0, func(*testing.T) {}},
	{"a driver too old for the kernels", "", "error 222", 0, failing("cuModuleLoadData", emulator.UnsupportedPTX)},
	{"out of memory", "", "out of memory", 0, failing("cuMemAlloc", emulator.OutOfMemory)},
	{"a refused launch", "", "cuLaunchKernel", 2, failing("cuLaunchKernel", emulator.LaunchFailed)},
	{"a kernel that faults", "", "error 700", 2, func(t *testing.T) { emulator.FailKernel(t, emulator.IllegalAddress, 1) }},
}

func eachFault(t *testing.T, backend string, test func(*testing.T, subject, fault)) {
	eachElementOn(t, backend, func(t *testing.T, s subject) {
		for _, f := range faults {
			t.Run(f.name, func(t *testing.T) {
				leaksNothing(t)
				test(t, s, f)
			})
		}
	})
}

// struck returns a chain that has had its good frames, and then the fault.
func struck(t *testing.T, chain string, f fault, frames []gsttest.Frame) *gsttest.Harness {
	if f.after == 0 {
		f.strike(t)
		return gsttest.New(t, chain)
	}
	h := gsttest.New(t, chain)
	h.PushAll(frames[:f.after])
	f.strike(t)
	return h
}

func TestAutoFallsBackWithoutLosingAFrame(t *testing.T) {
	eachFault(t, "auto", func(t *testing.T, s subject, f fault) {
		if s.factory == "mgframerate" && f.after > 0 { // the frame that it holds is lost with the GPU
			wantFailure(t, s.launch+f.options, f)
			return
		}
		frames := clip("I420", small, 4)
		h := struck(t, s.launch+f.options, f, frames)
		rest := frames[f.after:]
		sameResults(t, "on the CPU", h.PushAll(rest), gsttest.New(t, s.on("cpu").launch).PushAll(rest))
		wantWarning(t, h, f.cause)
		if stats := h.Stats(s.factory); stats["backend"] != "cpu" || stats["frames"] != uint64(len(frames)) {
			t.Errorf("got %v", stats)
		}
	})
}

func wantFailure(t *testing.T, chain string, f fault) {
	frames := clip("I420", small, f.after+1)
	_, err := struck(t, chain, f, frames).TryPush(frames[f.after])
	wantError(t, err, f.cause)
}

func TestBackendCUDANamesTheFault(t *testing.T) {
	eachFault(t, "cuda", func(t *testing.T, s subject, f fault) { wantFailure(t, s.launch+f.options, f) })
}

func TestCUDAMemoryNamesTheFault(t *testing.T) {
	eachFault(t, "auto", func(t *testing.T, s subject, f fault) { wantFailure(t, inCUDAMemory(0, s.launch+f.options), f) })
}

// Each allocation of a first frame fails in turn, until there is none left to fail.
func TestEveryAllocationMayFail(t *testing.T) {
	eachElementOn(t, "auto", func(t *testing.T, s subject) {
		frame := clip("RGB", small, 1)[0]
		for _, call := range []string{"cuMemAlloc", "cuMemAllocHost"} {
			for after, struck := 0, true; struck; after++ {
				struck = false
				t.Run(call, func(t *testing.T) {
					leaksNothing(t)
					emulator.Fail(t, call, emulator.OutOfMemory, after)
					h := gsttest.New(t, s.launch)
					if _, err := h.TryPush(frame); err != nil && s.queues { // its output comes too late to fall back
						wantError(t, err, "out of memory")
						struck = true
					} else if err != nil {
						t.Fatal(err)
					} else if struck = h.Stats(s.factory)["backend"] == "cpu"; struck || after == 0 {
						wantWarning(t, h, "out of memory")
					}
				})
			}
		}
	})
}

func TestAnExhaustedCUDAPoolIsNamed(t *testing.T) {
	for after := range 2 { // when the pool is configured, and at its first frame
		t.Run("", func(t *testing.T) {
			leaksNothing(t)
			emulator.Fail(t, "cuMemAllocPitch", emulator.OutOfMemory, after)
			frame := clip("NV12", small, 1)[0]
			frame.CUDACaps = true
			_, err := gsttest.New(t, "mgdenoise").TryPush(frame)
			wantError(t, err, "98x66 frame in CUDA memory", "out of memory")
		})
	}
}

func TestAutoDoesNotBlameTheGPUForABadBuffer(t *testing.T) {
	eachElementOn(t, "auto", func(t *testing.T, s subject) {
		h, in := gsttest.New(t, s.launch), clip("I420", small, 1)[0]
		in.Layout = gsttest.Short
		if _, err := h.TryPush(in); err == nil || len(h.Warnings) > 0 {
			t.Errorf("got %v, with the warnings %q", err, h.Warnings)
		}
	})
}

package emulator

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"unsafe"
)

// Under this variable the test binary prints what cuInit returns, three times.
const printInit = "MGVISION_TEST_PRINT_INIT"

func (g *gpu) pinned(n int) []uint32 {
	var block *uint32
	g.must("cuMemAllocHost", &block, 4*n)
	return unsafe.Slice(block, n)
}

func (g *gpu) record(stream uintptr, flags int) uintptr {
	event := g.create("cuEventCreate", flags)
	g.must("cuEventRecord", event, stream)
	return event
}

func TestWorkWaitsForASynchronizationThatCoversIt(t *testing.T) {
	for _, test := range []struct {
		name   string
		covers bool
		wait   func(g *gpu, earlier uintptr)
	}{
		{"nothing", false, func(*gpu, uintptr) {}},
		{"stream", true, func(g *gpu, _ uintptr) { g.must("cuStreamSynchronize", g.stream) }},
		{"other stream", false, func(g *gpu, _ uintptr) { g.must("cuStreamSynchronize", g.create("cuStreamCreate", 1)) }},
		{"default stream", false, func(g *gpu, _ uintptr) { g.zeros(1) }},
		{"context", true, func(g *gpu, _ uintptr) { g.must("cuCtxSynchronize") }},
		{"other context", false, func(g *gpu, _ uintptr) { newGPU(g, 0).must("cuCtxSynchronize") }},
		{"event", true, func(g *gpu, _ uintptr) { g.must("cuEventSynchronize", g.record(g.stream, 0)) }},
		{"earlier event", false, func(g *gpu, earlier uintptr) { g.must("cuEventSynchronize", earlier) }},
		{"free", true, func(g *gpu, _ uintptr) { g.must("cuMemFree", g.zeros(1)) }},
		{"queries", true, func(g *gpu, _ uintptr) {
			event := g.record(g.stream, 0)
			g.expect(NotReady, "cuEventQuery", event)
			g.must("cuEventQuery", event)
		}},
		{"stream that waits", true, func(g *gpu, _ uintptr) {
			event, other := g.record(g.stream, 0), newGPU(g, 1)
			other.must("cuStreamWaitEvent", other.stream, event, 0)
			other.must("cuStreamSynchronize", other.stream)
		}},
		{"destroyed stream", true, func(g *gpu, _ uintptr) {
			g.must("cuStreamDestroy", g.stream)
			g.must("cuCtxSynchronize")
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			g := newGPU(t, 0)
			host, device := g.pinned(1), g.upload([]uint32{7})
			earlier := g.record(g.stream, 0)
			g.launch("test_increment", 1, job{out: device, in: device, n: 1})
			g.must("cuMemcpyDtoHAsync", host, device, 4, g.stream)
			test.wait(g, earlier)
			if (host[0] == 8) != test.covers {
				t.Errorf("the host has %d", host[0])
			}
		})
	}
}

func TestDefaultStreamWaitsForBlockingStreams(t *testing.T) {
	g := newGPU(t, 0)
	device := g.zeros(1)
	g.must("cuMemsetD8Async", device, 1, 4, g.create("cuStreamCreate", 0))
	if got := g.download(device, 1)[0]; got != 0x01010101 {
		t.Errorf("read %#x", got)
	}
}

func TestPinnedSourcesAreReadLateAndPageableOnesAtOnce(t *testing.T) {
	g := newGPU(t, 0)
	device := g.zeros(2)
	for i, host := range [][]uint32{g.pinned(1), {0}} {
		host[0] = 1
		g.must("cuMemcpyHtoDAsync", device+uintptr(4*i), host, 4, g.stream)
		host[0] = 2
	}
	g.must("cuCtxSynchronize")
	if got := g.download(device, 2); !slices.Equal(got, []uint32{2, 1}) {
		t.Errorf("the device has %v", got)
	}
}

func TestCopies(t *testing.T) {
	type side struct{ x, y, kind, host, device, _, pitch uintptr }
	type copy2D struct {
		from, to      side
		width, height int
	}
	const onHost, onDevice = 1, 2
	g := newGPU(t, 0)
	device, host := g.upload(countFrom(0, 12)), g.pinned(4)
	from := side{x: 4, y: 1, kind: onDevice, device: device, pitch: 16}
	to := side{kind: onHost, host: uintptr(unsafe.Pointer(&host[0])), pitch: 8}
	g.must("cuMemcpy2D", &copy2D{from, to, 8, 2})
	if !slices.Equal(host, []uint32{5, 6, 9, 10}) {
		t.Errorf("copied %v", host)
	}
	g.expect(InvalidValue, "cuMemcpy2D", &copy2D{from, to, 4, 3})
	g.expect(InvalidValue, "cuMemcpy2D", &copy2D{from, to, 12, 1})
	g.expect(InvalidValue, "cuMemcpyDtoH", host, device+40, 12)
	g.expect(InvalidValue, "cuMemcpyDtoH", device, device, 4)
	g.expect(InvalidValue, "cuMemcpyHtoD", host, host, 4)
}

func TestCounters(t *testing.T) {
	want := Read()
	t.Run("work", func(t *testing.T) {
		first := newGPU(t, 0)
		there := first.zeros(4)
		g := newGPU(t, 1)
		here, host := g.create("cuMemAlloc", 100), g.pinned(4)
		g.must("cuMemcpyPeerAsync", here, g.context, there, first.context, 12, g.stream)
		g.must("cuMemcpyDtoDAsync", here+16, here, 5, g.stream)
		g.launch("test_increment", 1, job{})
		g.must("cuMemcpyDtoHAsync", host, here, 8, g.stream)
		g.must("cuMemcpyDtoHAsync", []uint32{0}, here, 2, g.stream)
		g.must("cuEventSynchronize", g.record(g.stream, 1))
		g.must("cuStreamSynchronize", g.stream)

		want.Launches++
		want.Devices[1].Launches++
		want.Allocations += 3
		for traffic, more := range map[*Traffic]Traffic{
			&want.Up: {1, 16}, &want.Down: {2, 10}, &want.Peer: {1, 12}, &want.Local: {1, 5},
		} {
			traffic.Calls += more.Calls
			traffic.Bytes += more.Bytes
		}
		want.UnpinnedCopies++
		want.SynchronousCopies++
		want.BlockingWaits++
		want.SpinningWaits++
		during := want
		during.Live = Live{Allocations: 2, Bytes: 116, Pinned: 1, Streams: 2, Events: 1, Modules: 2, Contexts: 2}
		during.Devices[0].LiveAllocations, during.Devices[0].LiveBytes = 1, 16
		during.Devices[1].LiveAllocations, during.Devices[1].LiveBytes = 1, 100
		if got := Read(); got != during {
			t.Errorf("counted\n%+v, want\n%+v", got, during)
		}
		g.must("cuMemFree", here)
		g.must("cuMemFreeHost", host)
		g.must("cuModuleUnload", g.module)
		g.must("cuStreamDestroy", g.stream)
	})
	want.Abandoned += 4 // the event, and the first context's stream, module and memory
	if got := Read(); got != want {
		t.Errorf("at the end, counted\n%+v, want\n%+v", got, want)
	}
}

func TestContexts(t *testing.T) {
	g := newGPU(t, 0)
	t.Run("another thread", func(t *testing.T) {
		(&gpu{TB: t}).expect(InvalidContext, "cuMemAlloc", new(uintptr), 4)
	})
	g.expect(InvalidDevice, "cuDevicePrimaryCtxRetain", new(uintptr), 2)

	primary := g.create("cuDevicePrimaryCtxRetain", 1)
	g.must("cuCtxPushCurrent", g.create("cuDevicePrimaryCtxRetain", 1))
	g.must("cuDevicePrimaryCtxRelease", 1)
	if device := g.create("cuCtxGetDevice"); device != 1 {
		t.Errorf("device %d is current", device)
	}
	stream := g.create("cuStreamCreate", 0)
	if g.create("cuCtxPopCurrent") != primary || g.create("cuCtxGetCurrent") != g.context {
		t.Error("the stack of contexts is out of order")
	}
	g.must("cuDevicePrimaryCtxRelease", 1)
	g.expect(InvalidContext, "cuCtxPushCurrent", primary)
	g.expect(InvalidHandle, "cuStreamSynchronize", stream)
}

func TestMemoryRunsOut(t *testing.T) {
	SetMemory(t, 1000)
	g := newGPU(t, 0)
	block := g.create("cuMemAlloc", 600)
	g.expect(OutOfMemory, "cuMemAlloc", new(uintptr), 600)
	g.must("cuMemFree", block)
	g.expect(InvalidValue, "cuMemFree", block)
	g.create("cuMemAlloc", 1000)
}

// The range of device addresses has room for 16384 allocations.
func TestAddressesWrapAroundLiveMemory(t *testing.T) {
	g := newGPU(t, 0)
	kept := g.upload([]uint32{7})
	for range 17000 {
		g.must("cuMemFree", g.create("cuMemAlloc", 4))
	}
	if got := g.download(kept, 1)[0]; got != 7 {
		t.Errorf("the live allocation holds %d", got)
	}
}

func TestFaultsOnDemand(t *testing.T) {
	allocate := func(g *gpu, results ...int) {
		g.Helper()
		for _, want := range results {
			g.expect(want, "cuMemAlloc", new(uintptr), 4)
		}
	}
	t.Run("from then on", func(t *testing.T) {
		before := Calls("cuMemAlloc")
		Fail(t, "cuMemAlloc", OutOfMemory, 2)
		allocate(newGPU(t, 0), 0, 0, OutOfMemory, OutOfMemory)
		if got := Calls("cuMemAlloc") - before; got != 4 {
			t.Errorf("counted %d calls", got)
		}
	})
	t.Run("once", func(t *testing.T) {
		FailOnce(t, "cuMemAlloc_v2", OutOfMemory, 1)
		allocate(newGPU(t, 0), 0, OutOfMemory, 0)
	})
	t.Run("kernel", func(t *testing.T) {
		FailKernel(t, LaunchFailed, 1)
		g := newGPU(t, 0)
		block := g.zeros(1)
		g.run("test_increment", 1, job{out: block}, 1)
		g.launch("test_increment", 1, job{})
		allocate(g, 0)
		g.expect(LaunchFailed, "cuEventSynchronize", g.record(g.stream, 1))
		allocate(g, LaunchFailed, LaunchFailed)
		g.expect(LaunchFailed, "cuMemFree", block)
		if live := Read().Live.Allocations; live != 1 {
			t.Errorf("%d allocations are live", live)
		}
		allocate(newGPU(t, 0), 0)
	})
}

func TestEnvironment(t *testing.T) {
	for variable, want := range map[string]string{
		"MGVISION_EMULATOR_DEVICES=0":                         "100 100 100",
		"MGVISION_EMULATOR_DEVICES=9":                         "the most is 8",
		"MGVISION_EMULATOR_FAIL=cuInit:803":                   "803 803 803",
		"MGVISION_EMULATOR_FAIL=kernel:719,cuInit:999:1:once": "0 999 0",
		"MGVISION_EMULATOR_FAIL=cuInit":                       "is not CALL:CODE",
	} {
		child := exec.Command(os.Args[0])
		child.Env = append(os.Environ(), printInit+"=1", variable)
		if out, err := child.CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
			t.Errorf("%s: printed %q (%v), want %q", variable, out, err, want)
		}
	}
}

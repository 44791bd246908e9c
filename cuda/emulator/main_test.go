package emulator

import (
	"log"
	"os"
	"runtime"
	"testing"
)

const threads = 64 // in a block of a test kernel

// It names the kernels of src/test_kernels.cc, and one that is nowhere.
const ptx = `.version 6.3
.entry test_increment( .entry test_order( .entry test_reverse( .entry test_unwritten( .entry test_warp_sum(
.entry test_chain( .entry test_last_block( .entry test_wait_for_all( .entry test_barriers( .entry test_absent(`

func TestMain(m *testing.M) {
	if err := Load(); err != nil {
		log.Fatal(err)
	}
	if os.Getenv(printInit) != "" {
		log.SetFlags(0)
		log.Print(call("cuInit", 0), call("cuInit", 0), call("cuInit", 0))
		return
	}
	call("cuInit", 0)
	m.Run()
}

// job is the Test of src/test_kernels.cc.
type job struct {
	out, in    uintptr
	n, mistake int
}

// gpu is a context, current until the test ends, with a stream and the test kernels.
type gpu struct {
	testing.TB
	context, stream, module uintptr
}

func newGPU(t testing.TB, device int) *gpu {
	runtime.LockOSThread()
	g := &gpu{TB: t}
	g.must("cuCtxCreate", &g.context, 0, device)
	t.Cleanup(func() {
		g.must("cuCtxDestroy", g.context)
		runtime.UnlockOSThread()
	})
	g.stream = g.create("cuStreamCreate", 1)
	g.module = g.create("cuModuleLoadData", ptx)
	return g
}

func (g *gpu) expect(want int, name string, arguments ...any) {
	g.Helper()
	if got := call(name, arguments...); got != want {
		g.Fatalf("%s returned %d, want %d", name, got, want)
	}
}

func (g *gpu) must(name string, arguments ...any) {
	g.Helper()
	g.expect(0, name, arguments...)
}

// create calls a function whose first argument receives a handle or an address.
func (g *gpu) create(name string, arguments ...any) (result uintptr) {
	g.Helper()
	g.must(name, append([]any{&result}, arguments...)...)
	return result
}

func (g *gpu) upload(values []uint32) uintptr {
	g.Helper()
	address := g.create("cuMemAlloc", 4*len(values))
	g.must("cuMemcpyHtoD", address, values, 4*len(values))
	return address
}

func (g *gpu) zeros(n int) uintptr { return g.upload(make([]uint32, n)) }

// download does not wait for g.stream.
func (g *gpu) download(address uintptr, n int) []uint32 {
	g.Helper()
	values := make([]uint32, n)
	g.must("cuMemcpyDtoH", values, address, 4*n)
	return values
}

func (g *gpu) launchGrid(want int, kernel string, grid [3]int, threads int, j job) {
	g.Helper()
	function := g.create("cuModuleGetFunction", g.module, kernel)
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&j)
	g.expect(want, "cuLaunchKernel", function, grid[0], grid[1], grid[2], threads, 1, 1, 0, g.stream, []*job{&j}, 0)
}

func (g *gpu) launch(kernel string, blocks int, j job) {
	g.Helper()
	g.launchGrid(0, kernel, [3]int{blocks, 1, 1}, threads, j)
}

// run launches a kernel, and returns the first n values of its output.
func (g *gpu) run(kernel string, blocks int, j job, n int) []uint32 {
	g.Helper()
	g.launch(kernel, blocks, j)
	g.must("cuStreamSynchronize", g.stream)
	return g.download(j.out, n)
}

func sequence(n int, value func(i int) int) []uint32 {
	values := make([]uint32, n)
	for i := range values {
		values[i] = uint32(value(i))
	}
	return values
}

func countFrom(first, n int) []uint32 { return sequence(n, func(i int) int { return first + i }) }

package emulator

import (
	"math"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
	"testing"
	"unsafe"
)

func TestEveryThreadRunsOnceInVaryingOrder(t *testing.T) {
	const n = 4 * 3 * 2 * threads
	g := newGPU(t, 0)
	var orders [2][]uint32
	for i := range orders {
		out := g.zeros(n + 1)
		g.launchGrid(0, "test_order", [3]int{4, 3, 2}, threads, job{out: out})
		g.must("cuCtxSynchronize")
		orders[i] = g.download(out, n+1)[1:]
		if !slices.Equal(slices.Sorted(slices.Values(orders[i])), countFrom(0, n)) {
			t.Fatalf("the threads that ran: %v", orders[i])
		}
	}
	if slices.Equal(orders[0], orders[1]) {
		t.Error("two launches ran in the same order")
	}
}

// Each kernel must be right under every seed, and each of its mistakes must show under several.
func TestRacesShow(t *testing.T) {
	const blocks, n, seeds = 12, 50, 20
	g := newGPU(t, 0)
	in := g.upload(countFrom(1, blocks*threads))
	for _, test := range []struct {
		kernel   string
		mistakes int
		right    func(out []uint32) bool
	}{
		{"test_reverse", 2, func(out []uint32) bool {
			return slices.Equal(out[:blocks*threads], sequence(blocks*threads, func(i int) int {
				if i%threads >= n {
					return 0
				}
				return i - 2*(i%threads) + n
			}))
		}},
		{"test_chain", 1, func(out []uint32) bool {
			return slices.Equal(out[n*threads:], slices.Repeat([]uint32{n}, threads))
		}},
		{"test_last_block", 1, func(out []uint32) bool { return out[1] == blocks*(blocks-1)/2 }},
	} {
		for mistake := range test.mistakes + 1 {
			wrong := 0
			for seed := range seeds {
				t.Setenv("MGVISION_EMULATOR_SEED", strconv.Itoa(seed))
				const size = (n + 1) * threads
				if !test.right(g.run(test.kernel, blocks, job{g.zeros(size), in, n, mistake}, size)) {
					wrong++
				}
			}
			if mistake == 0 && wrong > 0 || mistake > 0 && wrong < 3 {
				t.Errorf("%s with mistake %d was wrong %d times in %d", test.kernel, mistake, wrong, seeds)
			}
		}
	}
}

func TestShuffle(t *testing.T) {
	const n = 3 * threads
	g := newGPU(t, 0)
	got := g.run("test_warp_sum", 3, job{out: g.zeros(n), in: g.upload(countFrom(0, n))}, n)
	if want := sequence(n, func(i int) int { return i/32*32*32 + 31*32/2 }); !slices.Equal(got, want) {
		t.Errorf("sums %v, want %v", got, want)
	}
}

func TestUnwrittenMemoryIsNaN(t *testing.T) {
	const n = 9 * threads
	g := newGPU(t, 0)
	for name, values := range map[string][]uint32{
		"device": g.download(g.create("cuMemAlloc", 4*n), n),
		"shared": g.run("test_unwritten", 9, job{out: g.zeros(n)}, n),
	} {
		if slices.ContainsFunc(values, func(v uint32) bool { return !math.IsNaN(float64(math.Float32frombits(v))) }) {
			t.Errorf("%s memory holds %x", name, values)
		}
	}
}

func TestFaultsOfKernels(t *testing.T) {
	const n = 2 * threads
	host := make([]uint32, 1<<20) // too large for a stack, which may move
	elsewhere := func(g *gpu, device int) uintptr {
		address := newGPU(g, device).zeros(n)
		g.must("cuCtxPopCurrent", 0)
		return address
	}
	for _, test := range []struct {
		name, kernel string
		blocks, want int
		spoil        func(g *gpu, j *job)
	}{
		{"nothing wrong", "test_increment", 2, 0, func(*gpu, *job) {}},
		{"read past the end", "test_increment", 2, IllegalAddress, func(_ *gpu, j *job) { j.in += 4 }},
		{"write past an odd size", "test_increment", 2, IllegalAddress, func(g *gpu, j *job) { j.out = g.zeros(n - 1) }},
		{"write before the start", "test_increment", 2, IllegalAddress, func(_ *gpu, j *job) { j.out -= 4 }},
		{"null", "test_increment", 2, IllegalAddress, func(_ *gpu, j *job) { j.in = 0 }},
		{"garbage", "test_increment", 2, IllegalAddress, func(_ *gpu, j *job) { j.in = 0xdead << 48 }},
		{"freed", "test_increment", 2, IllegalAddress, func(g *gpu, j *job) {
			g.must("cuMemFree", j.in)
			g.zeros(n)
		}},
		{"host", "test_increment", 2, IllegalAddress, func(_ *gpu, j *job) { j.in = uintptr(unsafe.Pointer(&host[0])) }},
		{"pinned", "test_increment", 2, IllegalAddress, func(g *gpu, j *job) { j.in = g.create("cuMemAllocHost", 4*n) }},
		{"other device", "test_increment", 2, IllegalAddress, func(g *gpu, j *job) { j.in = elsewhere(g, 1) }},
		{"other context", "test_increment", 2, IllegalAddress, func(g *gpu, j *job) { j.in = elsewhere(g, 0) }},
		{"misaligned", "test_increment", 1, MisalignedAddress, func(_ *gpu, j *job) { j.in += 2 }},
		{"outside a shared array", "test_reverse", 1, IllegalAddress, func(_ *gpu, j *job) { j.n = threads + 1 }},
		{"shuffle after a return", "test_warp_sum", 1, LaunchFailed, func(_ *gpu, j *job) { j.mistake = 1 }},
		{"shuffle against a barrier", "test_warp_sum", 1, LaunchFailed, func(_ *gpu, j *job) { j.mistake = 2 }},
		{"poll that ends", "test_wait_for_all", 4, 0, func(*gpu, *job) {}},
		{"endless poll", "test_wait_for_all", 5, LaunchTimeout, func(_ *gpu, j *job) { j.n = 0 }},
		{"endless poll with barriers", "test_wait_for_all", 5, LaunchTimeout, func(*gpu, *job) {}},
	} {
		t.Run(test.name, func(t *testing.T) {
			g := newGPU(t, 0)
			j := job{out: g.zeros(n), in: g.zeros(n), n: n}
			test.spoil(g, &j)
			g.launch(test.kernel, test.blocks, j)
			g.expect(test.want, "cuStreamSynchronize", g.stream)
			g.expect(test.want, "cuMemAlloc", new(uintptr), 4)

			Heal()
			got := g.run("test_increment", 2, job{out: g.zeros(n), in: g.upload(countFrom(0, n)), n: n}, n)
			if !slices.Equal(got, countFrom(1, n)) {
				t.Errorf("the next kernel wrote %v", got)
			}
		})
	}
}

func TestBadLaunches(t *testing.T) {
	g := newGPU(t, 0)
	g.launchGrid(InvalidValue, "test_increment", [3]int{1, 1, 1}, 2*threads, job{})
	g.launchGrid(InvalidValue, "test_increment", [3]int{1, 0, 1}, threads, job{})
	g.launchGrid(InvalidValue, "test_increment", [3]int{1, 65536, 1}, threads, job{})

	var function uintptr
	const invalidPTX = 218
	stale := g.create("cuModuleLoadData", ".version 6.3 .entry test_order( .param .b8 test_order_param_0[8] )")
	g.expect(invalidPTX, "cuModuleGetFunction", &function, stale, "test_order")
	g.expect(NotFound, "cuModuleGetFunction", &function, stale, "test_increment")
	g.expect(NotFound, "cuModuleGetFunction", &function, g.module, "test_absent")

	newGPU(t, 1)
	g.launchGrid(InvalidHandle, "test_increment", [3]int{1, 1, 1}, threads, job{})
}

// The faults of other threads must reach Go while kernels run.
func TestHostCannotReadDeviceMemory(t *testing.T) {
	g := newGPU(t, 0)
	address := g.zeros(1)
	value := *(**uint32)(unsafe.Pointer(&address))
	faults := func() (faulted bool) {
		defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
		defer func() { faulted = recover() != nil }()
		return *value != 0
	}
	var others sync.WaitGroup
	for range 3 {
		others.Go(func() {
			t.Run("kernels", func(t *testing.T) {
				other := newGPU(t, 1)
				for range 100 {
					if out := other.run("test_chain", 4, job{out: other.zeros(9 * threads), n: 8}, 2); out[1] != 8 {
						t.Fatalf("%d steps were done", out[1])
					}
				}
			})
		})
	}
	for range 20000 {
		if !faults() {
			t.Error("the host read device memory")
			break
		}
	}
	others.Wait()
}

// An operation is a thread's start, or its switch at a barrier.
func BenchmarkThreads(b *testing.B) {
	for name, barriers := range map[string]int{"plain": 0, "barriers": 19} {
		b.Run(name, func(b *testing.B) {
			g := newGPU(b, 0)
			g.launchGrid(0, "test_barriers", [3]int{b.N/256/(barriers+1) + 1, 1, 1}, 256, job{n: barriers})
			g.must("cuCtxSynchronize")
		})
	}
}

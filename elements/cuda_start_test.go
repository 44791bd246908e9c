//go:build cuda

package elements

import (
	"testing"

	"github.com/mgvision/mgvision/cuda/emulator"
	"github.com/mgvision/mgvision/elements/internal/matching"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

func TestKernelsAreOnTheGPUBeforeTheFirstFrame(t *testing.T) {
	eachFactory(t, "auto", func(t *testing.T, s subject) {
		leaksNothing(t)
		staged, inPlace := gsttest.New(t, s.launch), gsttest.New(t, inCUDAMemory(1, s.launch+" cuda-device-id=1"))
		loads, compilations := emulator.Calls("cuModuleLoadData"), emulator.Calls("cuLinkComplete")
		if staged.Push(clip("NV12", small, 1)[0]); emulator.Calls("cuModuleLoadData") != loads {
			t.Error("a frame in system memory waited for the kernels")
		}
		if inPlace.Push(clip("NV12", small, 1)[0]); emulator.Calls("cuLinkComplete") != compilations {
			t.Error("a frame in CUDA memory waited for the compiler")
		}
	})
}

func TestLightWorkStaysOffTheGPU(t *testing.T) {
	matching.LightModel = 1 << 20
	defer func() { matching.LightModel = 0 }()
	frames, before := clip("NV12", small, 2), emulator.Read()
	h := gsttest.New(t, "mgdenoise strength=0 ! eigenmatch model="+oldModel)
	if h.PushAll(frames); emulator.Read() != before {
		t.Errorf("the driver was used: %+v, then %+v", before, emulator.Read())
	}
	h.Set("mgdenoise", "strength", "1")
	h.PushAll(frames)
	wantGPU(t, h, subject{factory: "mgdenoise"}, 0)
	h.Set("mgdenoise", "strength", "0")
	if _, c := costOfLast(h, frames); c != (cost{}) {
		t.Errorf("a frame cost %+v", c)
	}
}

func TestCUDAMemoryWithNoStreamFollowsTheDefaultOne(t *testing.T) {
	leaksNothing(t)
	frames := clip("NV12", small, 1)
	want := gsttest.New(t, "mgdenoise backend=cuda").PushAll(frames)
	// The luma comes late: it is zeroed at once, and restored by work that nothing has waited for.
	h := gsttest.New(t, "cudaupload"+onGPU+"identity ! mgdenoise"+onGPU+"cudadownload"+onHost)
	h.OnCUDAFrame("identity", func(context, luma uintptr, bytes int) { emulator.Delay(t, context, luma, bytes) })
	sameResults(t, "after pending work", h.PushAll(frames), want)
}

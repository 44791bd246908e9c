//go:build cuda

package elements

import (
	"maps"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/mgvision/mgvision/cuda/emulator"
	"github.com/mgvision/mgvision/elements/internal/base"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

// eachRoute tests mgflow on the second GPU, with frames in each kind of memory.
func eachRoute(t *testing.T, test func(*testing.T, *gsttest.Harness)) {
	for name, chain := range map[string]string{
		"system memory": "mgflow backend=cuda cuda-device-id=1",
		"CUDA memory":   "cudaupload cuda-device-id=1" + onGPU + "mgflow",
	} {
		t.Run(name, func(t *testing.T) {
			leaksNothing(t)
			test(t, gsttest.New(t, chain))
		})
	}
}

func TestVectorsStayOnTheGPUUntilMapped(t *testing.T) {
	eachRoute(t, func(t *testing.T, h *gsttest.Harness) {
		frames := pan("NV12", counted, 1, 3, -2, 2+base.GPUReserve)
		h.Hold(frames[0]).Release()
		h.Hold(frames[1]).Release()
		start, allocations := emulator.Read(), emulator.Calls("cuMemAlloc")
		var last gsttest.Held
		for _, frame := range frames[2:] {
			last = h.Hold(frame)
		}
		before := emulator.Read()
		if down := (before.Down.Bytes - start.Down.Bytes) / base.GPUReserve; down > 2*results || emulator.Calls("cuMemAlloc") > allocations {
			t.Errorf("a frame downloaded %d bytes, and %d allocations were made", down, emulator.Calls("cuMemAlloc")-allocations)
		}

		h.Close()
		var readers sync.WaitGroup
		for range 4 {
			readers.Go(func() {
				if _, err := ReadFlow(last.Buffer()); err != nil {
					t.Error(err)
				}
			})
		}
		readers.Wait()
		wantShift(t, "after the element has gone", mustReadFlow(t, last), 3, -2)
		if down := emulator.Read().Down.Bytes - before.Down.Bytes; down != 9*counted.Area() {
			t.Errorf("five readers of %d vectors downloaded %d bytes", counted.Area(), down)
		}
	})
}

func TestVectorsOnTheGPUOutlastTheElementsFailure(t *testing.T) {
	eachRoute(t, func(t *testing.T, h *gsttest.Harness) {
		frames := pan("NV12", small, 1, 3, -2, 3)
		h.Hold(frames[0])
		held := h.Hold(frames[1])
		emulator.Fail(t, "cuLaunchKernel", emulator.LaunchFailed, 0)
		_, err := h.TryPush(frames[2])
		wantError(t, err, "cuLaunchKernel")
		wantShift(t, "the frame before", mustReadFlow(t, held), 3, -2)
	})
}

func TestAFailedDownloadFromTheGPUFailsTheMapAndTheStream(t *testing.T) {
	eachRoute(t, func(t *testing.T, h *gsttest.Harness) {
		frames := clip("NV12", small, 2)
		held := h.Hold(frames[0])
		emulator.FailOnce(t, "cuMemcpyDtoHAsync", emulator.IllegalAddress, 0)
		for range 2 {
			_, err := ReadFlow(held.Buffer())
			wantError(t, err, "vectors", "cannot be mapped")
		}
		_, err := h.TryPush(frames[1])
		wantError(t, err, "cannot download", "error 700")
	})
}

func TestAGPUFullOfHeldVectorsIsNamed(t *testing.T) {
	eachRoute(t, func(t *testing.T, h *gsttest.Harness) {
		frames := clip("NV12", small, base.GPUReserve+1)
		for _, frame := range frames[:base.GPUReserve] {
			h.Hold(frame)
		}
		emulator.Fail(t, "cuMemAlloc", emulator.OutOfMemory, 0)
		_, err := h.TryPush(frames[base.GPUReserve])
		wantError(t, err, "98x66 vectors", "out of memory", "holds the results of 4 frames")
	})
}

func TestFlowMetaInCUDAMemory(t *testing.T) {
	leaksNothing(t)
	frames := pan("NV12", small, 1, 3, -2, 2)
	got := flows(t, gsttest.New(t, "cudaupload"+onGPU+"mgflow ! mgdenoise"), frames)
	if want := flows(t, gsttest.New(t, "mgflow backend=cuda ! videoconvert ! capsfilter caps=video/x-raw,format=RGB"), frames); !reflect.DeepEqual(got, want) {
		t.Error("the metas differ from those of system memory")
	}
}

func TestObjectsInCUDAMemory(t *testing.T) {
	const settings = " output=objects alarms=tamper" + halves
	frames := visit(10)
	want := gsttest.New(t, "mgflow backend=cpu"+settings).PushAll(frames)[9]
	h := gsttest.New(t, inCUDAMemory(0, "mgflow"+settings))
	if got := h.PushAll(frames)[9]; ct.RMS(got.Color(0), want.Color(0)) > 1 || len(h.Messages("mgflow-motion")) != 1 {
		t.Errorf("the drawing is off by %.1f, with the events %q", ct.RMS(got.Color(0), want.Color(0)), story(h))
	}
}

// It runs with the tests of CUDA memory, which also meet a recent GStreamer.
func TestAnalyticsMetasOnTheGPUWhereGStreamerHasThem(t *testing.T) {
	out := gsttest.New(t, "mgflow backend=cuda"+halves).PushAll(visit(10))[9]
	if _, found := out.Metas["GstAnalyticsRelationMetaAPI"]; found != (gsttest.Version() >= "1.24") || len(out.Regions) != 1 {
		t.Errorf("GStreamer %s has the metas %v, and the regions %v", gsttest.Version(), slices.Collect(maps.Keys(out.Metas)), out.Regions)
	}
}

//go:build cuda

package elements

import (
	"fmt"
	"image"
	"testing"

	"github.com/mgvision/mgvision/cuda/emulator"
	"github.com/mgvision/mgvision/elements/internal/matching"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

func TestAnyGPUsGiveTheSameMatches(t *testing.T) {
	t.Setenv("MGVISION_EMULATOR_DEVICES", "6")
	const letters = "abcdefghijklmnopqrst"
	launch := fmt.Sprintf("eigenmatch model=%q ", knowing(t, letters))
	frames := changed(scenes("atxk"), func(f *gsttest.Frame) { *f = gsttest.Picture("NV12", f.Color(0)) })
	want := gsttest.New(t, launch+"backend=cuda").PushAll(frames)
	if label := want[1].Metas[matching.Meta.Name]["label"]; label != "t" {
		t.Fatalf("got %q", label)
	}
	for list, gpus := range map[string][]int{"1": {1}, "0": {0}, "2,1": {2, 1}, "0 2": {0, 2}, "5,4,3,1,0": {5, 4, 3, 1, 0}} {
		for route, upload := range map[string]string{"system memory": "", "CUDA memory on GPU 1": "cudaupload cuda-device-id=1" + onGPU} {
			t.Run(list+"/"+route, func(t *testing.T) {
				leaksNothing(t)
				home, before := 1, emulator.Read()
				if upload == "" {
					home = gpus[0]
				}
				h := gsttest.New(t, fmt.Sprintf("%s%s cuda-devices=%q", upload, launch, list))
				got, c := costOfLast(h, frames)
				sameResults(t, "spread", got, want)
				wantGPU(t, h, subject{factory: "eigenmatch"}, home)

				busy, others := map[int]bool{home: true}, 0
				for _, gpu := range gpus {
					if busy[gpu] = true; gpu != home {
						others++
					}
				}
				for gpu, after := range emulator.Read().Devices {
					if worked := after.Launches > before.Devices[gpu].Launches; worked != busy[gpu] {
						t.Errorf("GPU %d worked: %v", gpu, worked)
					}
				}
				const rows, picture, edges = 3 * len(letters), 2 * 32 * 32, 4 * 32 * 32
				if c.down > 8*(rows+3*len(gpus))+edges || c.copied != others*picture || c.allocations > 0 && upload == "" || c.sleeps != 1+others {
					t.Errorf("a frame cost %+v", c)
				}
			})
		}
	}
}

func TestEveryGPUHasItsWorkBeforeTheFirstWait(t *testing.T) {
	t.Setenv("MGVISION_EMULATOR_DEVICES", "3")
	leaksNothing(t)
	h, frame := gsttest.New(t, fmt.Sprintf("eigenmatch backend=cuda cuda-devices=0,1,2 model=%q", knowing(t, "abc"))), scenes("a")[0]
	h.Push(frame)
	before := emulator.Read()
	h.Push(frame)
	usual := emulator.Read()
	// A failed device launches nothing more, and the first wait for any of them fails.
	emulator.Fail(t, "cuEventQuery", emulator.LaunchFailed, 0)
	_, err := h.TryPush(frame)
	wantError(t, err, "CUDA device 1", "cuEventQuery")
	if after := emulator.Read(); after.Launches-usual.Launches != usual.Launches-before.Launches {
		t.Errorf("%d launches came before the wait, of %d", after.Launches-usual.Launches, usual.Launches-before.Launches)
	}
}

func TestFramesThatAreNotMatchedCostTheGPUNothing(t *testing.T) {
	leaksNothing(t)
	launch := fmt.Sprintf("eigenmatch backend=cuda cuda-devices=0,1 model=%q ", knowing(t, "ab"))
	for _, options := range []string{"interval=3", "roi-type=face"} {
		if _, c := costOfLast(gsttest.New(t, launch+options), scenes("aaaab")); c != (cost{}) {
			t.Errorf("%s: a frame cost %+v", options, c)
		}
	}
}

func TestRegionsAndSwapsOnSeveralGPUs(t *testing.T) {
	leaksNothing(t)
	models := []string{knowing(t, "abc"), knowing(t, "c")}
	h := gsttest.New(t, fmt.Sprintf("eigenmatch backend=cuda cuda-devices=1,0 roi-type=face model=%q", models[0]))
	for i, want := range []string{"c?a", "c??", "c?a"} {
		h.Set("eigenmatch", "model", models[i%2])
		got := ""
		for _, r := range matchOf(t, h, sideBySide("cxa")).Regions {
			got += letterOf(&r.Match)
		}
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFaultsOfSeveralGPUs(t *testing.T) {
	launch := fmt.Sprintf("eigenmatch model=%q cuda-devices=", knowing(t, "ab"))
	frames := changed(scenes("aab"), func(f *gsttest.Frame) { *f = gsttest.Picture("I420", f.Color(0)) })
	for _, f := range []fault{
		{"the first is missing", "7,0", "no CUDA device 7", 0, func(*testing.T) {}},
		{"another is missing", "0,1,7", "cuda-devices: there is no CUDA device 7", 0, func(*testing.T) {}},
		{"a failed copy between them", "0,1", "CUDA device 1", 1, failing("cuMemcpyPeerAsync", emulator.InvalidValue)},
	} {
		t.Run(f.name+"/auto", func(t *testing.T) {
			leaksNothing(t)
			h := gsttest.New(t, launch+f.options)
			h.PushAll(frames[:f.after])
			f.strike(t)
			wantLetters(t, h, frames[1:], "ab")
			if wantWarning(t, h, f.cause); h.Stats("eigenmatch")["backend"] != "cpu" || len(h.Messages("eigenmatch")) != 1 {
				t.Errorf("got %v, and the messages %v", h.Stats("eigenmatch"), h.Messages("eigenmatch"))
			}
		})
		for name, chain := range map[string]string{"cuda": launch + f.options + " backend=cuda", "CUDA memory": inCUDAMemory(0, launch+f.options)} {
			t.Run(f.name+"/"+name, func(t *testing.T) {
				leaksNothing(t)
				wantFailure(t, chain, f)
			})
		}
	}
}

func TestAnyGPUsGiveTheSameFinds(t *testing.T) {
	t.Setenv("MGVISION_EMULATOR_DEVICES", "3")
	launch := fmt.Sprintf("eigenmatch backend=cuda model=%q ", searchModel(t))
	frames := []gsttest.Frame{showing("NV12", cupBox, hatBox), showing("NV12", cupBox.Add(image.Pt(3, 1)), hatBox)}
	want := gsttest.New(t, launch).PushAll(frames)
	if regions := want[1].Regions; len(regions) != 2 {
		t.Fatalf("got %v", regions)
	}
	for _, list := range []string{"0,1", "2,1,0"} {
		t.Run(list, func(t *testing.T) {
			leaksNothing(t)
			got, c := costOfLast(gsttest.New(t, launch+"cuda-devices="+list), frames)
			if sameResults(t, "spread", got, want); c.copied == 0 {
				t.Errorf("a frame cost %+v", c)
			}
		})
	}
}

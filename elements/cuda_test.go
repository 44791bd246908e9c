//go:build cuda

package elements

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mgvision/mgvision/cuda/emulator"
	"github.com/mgvision/mgvision/elements/internal/flowresult"
	"github.com/mgvision/mgvision/elements/internal/matching"
	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

var backends = []string{"cpu", "cuda"}

func setUp() error {
	matching.LightModel = 0 // or auto would leave the tests' small models on the CPU
	if os.Getenv(ownDriverVariable) != "" {
		return Register()
	}
	if err := emulator.Load(); err != nil {
		return err
	}
	if err := Register(); err != nil {
		return err
	}
	if want := os.Getenv("MGVISION_GSTREAMER"); want != "" && want != gsttest.Version() {
		return fmt.Errorf("this is GStreamer %s, not %s", gsttest.Version(), want)
	}
	return gsttest.LoadPlugin("nvcodec")
}

// Without these caps, cudaupload and cudadownload pass system memory through.
const (
	onGPU  = ` ! capsfilter caps="` + cudaCaps + `" ! `
	onHost = " ! capsfilter caps=video/x-raw"
)

// inCUDAMemory puts a chain between GStreamer's own upload to that GPU and its download.
func inCUDAMemory(gpu int, chain string) string {
	return fmt.Sprint("cudaupload cuda-device-id=", gpu, onGPU, chain, onGPU, "cudadownload", onHost)
}

// placements returns chains that run an element on each device, and in each kind of memory.
func placements(element string) map[string]string {
	return map[string]string{"cpu": element + " backend=cpu", "cuda": element + " backend=cuda", "CUDA memory": inCUDAMemory(0, element)}
}

// downloaded returns frames as cudadownload leaves them: it drops every meta that has geometry.
func downloaded(frames []gsttest.Frame) []gsttest.Frame {
	return changed(frames, func(f *gsttest.Frame) {
		f.Metas = maps.Clone(f.Metas)
		delete(f.Metas, flowresult.Meta.Name)
	})
}

// leaksNothing fails unless all that the test takes from the driver is given back. Harnesses that
// are made after this call end before the check.
func leaksNothing(t *testing.T) {
	before := emulator.Read()
	t.Cleanup(func() {
		if after := emulator.Read(); after.Live != before.Live || after.Abandoned != before.Abandoned {
			t.Errorf("live: %+v, then %+v; %d abandoned", before.Live, after.Live, after.Abandoned-before.Abandoned)
		}
	})
}

// cost is what the driver is asked for.
type cost struct{ up, down, copied, launches, allocations, sleeps, spins int }

// costOfLast pushes the frames, and returns what came out and what the last one cost.
func costOfLast(h *gsttest.Harness, frames []gsttest.Frame) ([]gsttest.Frame, cost) {
	out := h.PushAll(frames[:len(frames)-1])
	a := emulator.Read()
	last := h.Hold(frames[len(frames)-1])
	b := emulator.Read()
	return append(out, last.Frame()), cost{
		b.Up.Bytes - a.Up.Bytes, b.Down.Bytes - a.Down.Bytes, b.Local.Bytes + b.Peer.Bytes - a.Local.Bytes - a.Peer.Bytes,
		b.Launches - a.Launches, b.Allocations - a.Allocations, b.BlockingWaits - a.BlockingWaits, b.SpinningWaits - a.SpinningWaits,
	}
}

// results is the most bytes that an element may move for a frame besides its pixels: and those
// of its subject.
const results = 4096

var counted = ct.Size(512, 240) // whose luma has more bytes than any element's results

func TestTwoElementsInCUDAMemoryCopyNoPixels(t *testing.T) {
	eachElementOn(t, "auto", func(t *testing.T, s subject) {
		leaksNothing(t)
		frames := clip("NV12", counted, 3)
		_, bare := costOfLast(gsttest.New(t, inCUDAMemory(0, "identity")), frames)
		got, both := costOfLast(gsttest.New(t, inCUDAMemory(0, s.launch+" ! "+s.launch)), frames)
		t.Logf("GStreamer %s: %+v without the elements, %+v with", gsttest.Version(), bare, both)
		if bare.up < len(frames[0].Data) || bare.down < len(frames[0].Data) || both.launches == 0 {
			t.Fatal("the frames did not go through the GPU")
		}
		if both.up > bare.up+2*(results+s.up) || both.down > bare.down+2*(results+s.down) || both.copied > bare.copied {
			t.Error("the elements copied pixels")
		}
		if both.allocations > bare.allocations || both.sleeps != bare.sleeps+2*(1+s.waits) {
			t.Error("want no allocation, and one sleeping wait for each element")
		}
		staged := s.on("cuda").launch
		sameResults(t, "in CUDA memory", got, downloaded(gsttest.New(t, staged+" ! "+staged).PushAll(frames)))
	})
}

func TestSystemMemoryCrossesOnceEachWay(t *testing.T) {
	eachElementOn(t, "auto", func(t *testing.T, s subject) {
		leaksNothing(t)
		frames, unpinned := clip("NV12", counted, 3), emulator.Read().UnpinnedCopies
		_, c := costOfLast(gsttest.New(t, s.launch), frames)
		up, down := len(frames[0].Data), len(frames[0].Data)
		if s.readsOnly {
			up, down = counted.Area(), 0
		}
		if c.up < up || c.up > up+results+s.up || c.down < down || c.down > down+results+s.down ||
			c.allocations > 0 || c.sleeps != 1+s.waits || c.spins > 0 || emulator.Read().UnpinnedCopies > unpinned {
			t.Errorf("a frame of %d bytes cost %+v", up, c)
		}
	})
}

func TestReadingCUDAMemoryCopiesNothingBehindATee(t *testing.T) {
	leaksNothing(t)
	// The tee still holds each buffer while the first branch works on it.
	const tee = "tee name=t ! %s ! fakesink async=false t. ! identity"
	frames := clip("NV12", counted, 3)
	_, bare := costOfLast(gsttest.New(t, inCUDAMemory(0, fmt.Sprintf(tee, "identity"))), frames)
	for _, s := range append(slices.Clone(subjects), subject{factory: "mgdenoise", options: "strength=0", readsOnly: true}) {
		if s.readsOnly {
			_, c := costOfLast(gsttest.New(t, inCUDAMemory(0, fmt.Sprintf(tee, s.on("auto").launch))), frames)
			_, staged := costOfLast(gsttest.New(t, s.on("cuda").launch), frames)
			if c.up > bare.up+results+s.up || c.down > bare.down+results+s.down || c.copied > 0 ||
				c.allocations > bare.allocations || staged.down > results+s.down {
				t.Errorf("%s cost %+v, against %+v; in system memory, %+v", s.factory, c, bare, staged)
			}
		}
	}
}

func TestEveryFormatThatGStreamerCarriesInCUDAMemory(t *testing.T) {
	eachElementOn(t, "auto", func(t *testing.T, s subject) {
		leaksNothing(t)
		element, download := gsttest.New(t, s.launch), gsttest.New(t, "cudadownload")
		for _, format := range compute.Formats {
			caps := cudaCaps + ",format=" + format.Name
			if offered := element.Accepts(caps); offered != download.Accepts(caps) {
				t.Errorf("%s: offered is %v, unlike in cudadownload", format.Name, offered)
			} else if offered {
				frames := clip(format.Name, ct.Size(66, 34), 2) // cudaupload cuts some formats short at odd sizes
				got := gsttest.New(t, inCUDAMemory(0, s.launch)).PushAll(frames)
				sameResults(t, format.Name, got, downloaded(gsttest.New(t, s.on("cuda").launch).PushAll(frames)))
			}
		}
		if gsttest.New(t, s.on("cpu").launch).Accepts(cudaCaps) {
			t.Error("backend=cpu offers CUDA memory")
		}
	})
}

func TestCUDAMemoryRenegotiates(t *testing.T) {
	leaksNothing(t)
	h, staged := gsttest.New(t, inCUDAMemory(1, "mgdenoise")), gsttest.New(t, "mgdenoise backend=cuda")
	for _, strength := range []string{"1", "0", "1"} {
		h.Set("mgdenoise", "strength", strength)
		staged.Set("mgdenoise", "strength", strength)
		frames := slices.Concat(clip("NV12", small, 2), clip("RGBA", ct.Size(40, 30), 1), clip("NV12", small, 1))
		sameResults(t, "at strength "+strength, h.PushAll(frames), staged.PushAll(frames))
	}
}

// wantGPU fails unless the last frame was computed on that card.
func wantGPU(t *testing.T, h *gsttest.Harness, s subject, gpu int) {
	t.Helper()
	if stats := h.Stats(s.factory); stats["backend"] != "cuda" || !strings.HasPrefix(stats["device"].(string), fmt.Sprint("GPU ", gpu)) {
		t.Errorf("got %v, want GPU %d", stats, gpu)
	}
}

func TestTheChoiceOfGPU(t *testing.T) {
	eachElementOn(t, "auto", func(t *testing.T, s subject) {
		leaksNothing(t)
		for _, c := range []struct {
			chain string
			gpu   int
		}{
			{s.launch, 0},
			{s.launch, 1}, // the first is in use
			{s.launch + " cuda-device-id=1", 1},
			{inCUDAMemory(1, s.launch), 1},
			{"cudaupload" + onGPU + s.launch + " cuda-device-id=1", 1}, // upstream asks the element
		} {
			h := gsttest.New(t, c.chain)
			h.Push(clip("NV12", small, 1)[0])
			wantGPU(t, h, s, c.gpu)
		}
		_, err := gsttest.New(t, inCUDAMemory(0, s.launch+" cuda-device-id=1")).TryPush(clip("NV12", small, 1)[0])
		wantError(t, err, "frames are on GPU 0", "cuda-device-id is 1")
	})
}

func TestAChangeOfCUDAContextInMidStream(t *testing.T) {
	eachElementOn(t, "auto", func(t *testing.T, s subject) {
		leaksNothing(t)
		play := func(upload func(gpu int) string, tail string) []byte {
			file := filepath.Join(t.TempDir(), "frames")
			description := fmt.Sprintf("concat name=c ! %s ! filesink location=%q", tail, file)
			for _, gpu := range []int{0, 1, 0} {
				description += " videotestsrc num-buffers=2 ! video/x-raw,format=NV12,width=512,height=16 ! " + upload(gpu) + "c."
			}
			if _, err := gsttest.Play(description); err != nil {
				t.Fatal(err)
			}
			frames, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			return frames
		}
		before := emulator.Read()
		got := play(func(gpu int) string { return fmt.Sprint("cudaupload cuda-device-id=", gpu, onGPU) }, s.launch+" ! cudadownload"+onHost)
		after := emulator.Read()
		if after.Devices[0].Launches == before.Devices[0].Launches || after.Devices[1].Launches == before.Devices[1].Launches {
			t.Error("the work did not follow the frames")
		}
		if want := play(func(int) string { return "" }, s.on("cuda").launch); len(got) == 0 || !bytes.Equal(got, want) {
			t.Errorf("%d bytes came out, which differ from the %d of system memory", len(got), len(want))
		}
	})
}

// Writing to CUDA memory from the host leaves an upload to the next who maps it. If the memory
// has a stream, that upload is still pending when the mapping returns.
func TestCUDAMemoryWithPendingWork(t *testing.T) {
	eachElementOn(t, "auto", func(t *testing.T, s subject) {
		leaksNothing(t)
		frames := clip("NV12", small, 3)
		staged := gsttest.New(t, s.on("cuda").launch).PushAll(frames)
		frames = changed(frames, func(f *gsttest.Frame) { f.CUDACaps = true })
		producer := gsttest.New(t, "cudadownload"+onHost)
		producer.Push(frames[0])
		pool := producer.OfferedPool()
		if !pool.GiveStream() {
			t.Fatalf("cudadownload offers %q", pool.Type)
		}
		for _, layout := range []gsttest.Layout{gsttest.Default, gsttest.Bare} {
			pending := changed(frames, func(f *gsttest.Frame) { f.Pool, f.Layout = pool, layout })
			chain, want := s.launch+" ! cudadownload"+onHost, downloaded(staged)
			if s.readsOnly { // a bare frame stays bare, and cudadownload would misread it
				chain, want = s.launch, changed(staged, func(f *gsttest.Frame) { f.Data = nil })
			}
			sameResults(t, fmt.Sprint("in layout ", layout), gsttest.New(t, chain).PushAll(pending), want)
		}
	})
}

func TestCUDAContextsAreSharedAndPoolsOffered(t *testing.T) {
	eachElementOn(t, "auto", func(t *testing.T, s subject) {
		leaksNothing(t)
		plain := clip("NV12", small, 2)
		want := gsttest.New(t, s.on("cuda").launch+" ! "+s.on("cuda").launch).PushAll(plain)

		// With no other CUDA element, the first of ours makes the context, and the second asks it.
		contexts := emulator.Read().Live.Contexts
		h := gsttest.New(t, s.launch+" ! "+s.launch)
		sameResults(t, "under CUDA caps", h.PushAll(changed(plain, func(f *gsttest.Frame) { f.CUDACaps = true })), want)
		if made := emulator.Read().Live.Contexts - contexts; made != 1 || !slices.Equal(h.Contexts, []string{"need-context", "have-context"}) {
			t.Errorf("%d contexts were made, with the messages %v", made, h.Contexts)
		}
		if pool := h.OfferedPool().Type; !s.readsOnly && pool != "GstCudaBufferPool" {
			t.Errorf("upstream is offered %q", pool)
		}

		// Back in system memory, GStreamer's context is not needed.
		sameResults(t, "in system memory again", h.PushAll(plain), want)
		if pool := h.OfferedPool().Type; !s.readsOnly && pool != "GstVideoBufferPool" {
			t.Errorf("upstream is offered %q", pool)
		}
	})
}

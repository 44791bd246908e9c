package elements

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/mgvision/mgvision/elements/internal/base"
	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/eigen"
)

const (
	oneArena = "MALLOC_ARENA_MAX=1"
	// room is enough for a few threads and small frames, and less than a plane of the largest frame.
	room = 56 << 20
)

// hollowModel returns the path of a file with the header of a model of that length, and a hole for the rest.
func hollowModel(t *testing.T, length int64) string {
	path := copyOf(t, slatesModel, t.TempDir())
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		_, err = file.WriteAt(binary.LittleEndian.AppendUint64(nil, uint64(length)), 16)
		err = errors.Join(err, file.Truncate(length), file.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func manyZones(count int) string {
	var list strings.Builder
	for i := range count {
		fmt.Fprintf(&list, "z%d:0,0,0.5,1;", i)
	}
	return list.String()
}

func TestLimitsAreNamedBeforeAnyAllocation(t *testing.T) {
	if !gsttest.Alone(t, oneArena) {
		return
	}
	eachElement(t, func(t *testing.T, s subject) {
		gsttest.CapMemory(t, room)
		for size, limit := range map[string]string{
			"width=16385,height=2": "16384", "width=2,height=16385": "16384", "width=16384,height=4097": "67108864",
			"width=2000000000,height=2000000000": "16384",
		} {
			_, err := gsttest.Play(fmt.Sprintf("fakesrc num-buffers=1 ! video/x-raw,format=ARGB64,framerate=1/1,%s ! %s ! fakesink", size, s.launch))
			wantError(t, err, "past the limit", limit)
		}
	})
	gsttest.CapMemory(t, room)
	for launch, limit := range map[string]string{
		onCPU(hollowModel(t, eigen.MaxBytes+1)):                     "limit of 8 GiB",
		fmt.Sprintf("mgflow zones=%q", manyZones(area.MaxZones+1)):  "limit of 256 zones",
		fmt.Sprintf("mgflow ignore=%q", manyZones(area.MaxZones+1)): "limit of 256 zones",
	} {
		_, err := gsttest.Play("fakesrc ! " + launch + " ! fakesink")
		wantError(t, err, limit)
	}
}

func TestWhatIsJustWithinALimitWorks(t *testing.T) {
	eachElementOn(t, "cpu", func(t *testing.T, s subject) {
		for _, size := range []compute.Size{ct.Size(compute.MaxSide, 3), ct.Size(3, compute.MaxSide)} {
			gsttest.New(t, s.launch).PushAll(clip("I420", size, 2))
		}
	})
	h := gsttest.New(t, fmt.Sprintf("mgflow backend=cpu zones=%q", manyZones(area.MaxZones)))
	if h.PushAll(visit(5)); len(h.Messages("mgflow-motion")) != area.MaxZones {
		t.Errorf("%d zones moved", len(h.Messages("mgflow-motion")))
	}
}

func TestRunningOutOfMemoryInMidStream(t *testing.T) {
	if !gsttest.Alone(t, oneArena) {
		return
	}
	largest := gsttest.Frame{Format: compute.FormatNamed("GRAY8"), Size: ct.Size(8192, 8192), Data: make([]byte, compute.MaxPixels)}
	frames := clip("GRAY8", small, 3)
	eachElementOn(t, "cpu", func(t *testing.T, s subject) {
		for _, downstream := range []string{"", " ! videoconvert ! capsfilter caps=video/x-raw,format=GRAY16_LE"} { // which offers a pool
			h := gsttest.New(t, s.launch+downstream)
			want := h.PushAll(frames)
			lift := gsttest.CapMemory(t, len(largest.Data)+room)
			if s.factory == "eigenmatch" { // its memory is the model's
				h.Set("eigenmatch", "model", hollowModel(t, eigen.MaxBytes))
				h.Push(frames[0])
				wantWarning(t, h, "out of memory")
			} else {
				_, err := h.TryHold(largest)
				wantError(t, err, "out of memory")
			}
			h.Flush()
			sameResults(t, "afterwards", h.PushAll(frames), want)
			lift()
		}
	})
}

// stingy is a device that refuses one allocation, after so many.
type stingy struct {
	compute.Device
	left, live *int
}

func (d stingy) Alloc(size int) (compute.Addr, error) {
	if *d.left--; *d.left == -1 {
		return 0, errors.New("out of memory")
	}
	*d.live++
	return d.Device.Alloc(size)
}

func (d stingy) Free(addr compute.Addr) {
	*d.live--
	d.Device.Free(addr)
}

// failEachAllocation has each allocation of a stream fail in turn. The frames after it must be those of a fresh start.
func failEachAllocation[S any](t *testing.T, c *base.Class[S], options string) {
	var left, live int
	open := c.Open
	defer func() { c.Open = open }()
	c.Open = func(device compute.Device, format gstbridge.VideoFormat) (base.Processor[S], error) {
		return open(stingy{device, &left, &live}, format)
	}
	launch, frames := c.Name+" backend=cpu "+options, clip("RGB", ct.Size(40, 36), 3)
	left = -1
	fresh := gsttest.New(t, launch)
	want := fresh.PushAll(frames)
	fresh.Close()
	for after := range -1 - left {
		left = after
		h := gsttest.New(t, launch)
		var err error
		for i := 0; err == nil && i < len(frames); i++ {
			_, err = h.TryPush(frames[i])
		}
		wantError(t, err, "out of memory")
		sameResults(t, fmt.Sprint(launch, " after allocation ", after), h.PushAll(frames), want)
		if h.Close(); live != 0 {
			t.Fatalf("%s: %d blocks are left after allocation %d", launch, live, after)
		}
	}
}

func TestAStreamGoesOnAfterAnyFailedAllocation(t *testing.T) {
	failEachAllocation(t, denoiseClass, "preset=best noise-model=speckle")
	failEachAllocation(t, flowClass, "output=arrows zones=all:0,0,1,1")
	failEachAllocation(t, flowClass, "output=objects zones=all:0,0,1,1 alarms=black")
	failEachAllocation(t, flowClass, "output=color preset=reference-rt")
}

//go:build cuda

package cuda

import (
	"bytes"
	"log"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mgvision/mgvision/cuda/emulator"
	"github.com/mgvision/mgvision/cuda/internal/driver"
	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
	"github.com/mgvision/mgvision/internal/compute/oracle"
	"github.com/mgvision/mgvision/internal/compute/parity"
)

func TestMain(m *testing.M) {
	if err := emulator.Load(); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func open(t *testing.T, id int) Device {
	t.Helper()
	device, err := Open(id)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(device.Close)
	return device
}

func TestParity(t *testing.T) {
	for _, c := range parity.Cases() {
		t.Run(c.Name, func(t *testing.T) {
			if err := c.Compare(open(t, 1), &oracle.Device{}); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestDevicesSpreadOverTheCards(t *testing.T) {
	ids := []int{open(t, -1).GPU().ID, open(t, -1).GPU().ID, open(t, 0).GPU().ID, open(t, -1).GPU().ID}
	if !slices.Equal(ids, []int{0, 1, 0, 1}) {
		t.Errorf("got cards %v", ids)
	}
	if _, err := Open(2); err == nil || !strings.Contains(err.Error(), "no CUDA device 2") || IsAbsent(err) {
		t.Errorf("got %v", err)
	}
}

func TestLargeCopiesGoInPieces(t *testing.T) {
	r := ct.On(t, open(t, 0))
	sent := bytes.Repeat([]byte("0123456"), 5*largestPiece/14)
	addr, back := r.Arena.Bytes(len(sent)), make([]byte, len(sent))
	r.Device.Upload(addr, sent)
	r.Device.Download(back, addr)
	r.Must(r.Device.Wait())
	if !bytes.Equal(sent, back) {
		t.Error("the bytes changed on the way")
	}
	if blocks := len(r.Device.(*device).staging.blocks); blocks > 2 {
		t.Errorf("%d pieces were pinned at once", blocks)
	}
}

func TestFramesCrossWithTheirOwnStrides(t *testing.T) {
	host, gpu := ct.New(t), open(t, 0)
	for _, format := range compute.Formats {
		size := ct.Size(37, 21)
		in := host.Frame(format.Name, size, func(i int, size compute.Size) grid.Grid { return ct.Noisy(ct.Flat(size, 100), 30, i) })
		_, total := compute.LayOut(format, size, 0, 4)
		out, _ := compute.LayOut(format, size, host.Arena.Bytes(total), 4)
		there := ct.On(t, gpu).Frame(format.Name, size, nil)
		gpu.UploadFrame(there, in, format.Planes())
		gpu.DownloadFrame(&out, there)
		host.Must(gpu.Wait())
		for i := range format.Colors {
			if ct.RMS(host.Read(out.Color(i)), host.Read(in.Color(i))) != 0 {
				t.Errorf("%s: component %d changed on the way", format.Name, i)
			}
		}
	}
}

func TestAHungGPUIsAnErrorAndIsLeftAlone(t *testing.T) {
	defer func(usual time.Duration) { driver.Deadline = usual }(driver.Deadline)
	driver.Deadline = 10 * time.Millisecond
	d := open(t, 0)
	addr, err := d.Alloc(64)
	if err != nil {
		t.Fatal(err)
	}
	emulator.Fail(t, "cuEventQuery", emulator.NotReady, 0)
	if err := d.Wait(); err == nil || !strings.Contains(err.Error(), "stopped answering") {
		t.Errorf("got %v", err)
	}
	before := emulator.Read()
	d.Free(addr)
	d.Close()
	if after := emulator.Read(); after != before {
		t.Errorf("calls that would block were made: %+v, then %+v", before, after)
	}
}

func TestKernelsAreCompiledOnceForACard(t *testing.T) {
	open(t, 1).Close()
	compiled := emulator.Calls("cuLinkComplete")
	if open(t, 1); compiled == 0 || emulator.Calls("cuLinkComplete") != compiled {
		t.Errorf("%d compilations, then %d", compiled, emulator.Calls("cuLinkComplete"))
	}
}

//go:build cuda

package doctor

import (
	"log"
	"strings"
	"testing"

	"github.com/mgvision/mgvision/cuda/emulator"
	"github.com/mgvision/mgvision/elements"
)

func TestMain(m *testing.M) {
	if err := emulator.Load(); err != nil {
		log.Fatal(err)
	}
	if err := elements.Register(); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func TestEachGPUIsTried(t *testing.T) {
	emulator.FailOnce(t, "cuLaunchKernel", emulator.LaunchFailed, 0)
	got := gpus()
	if len(got) != 3 || got[0].Status != Failed || !strings.Contains(got[0].Detail, "cuLaunchKernel") ||
		got[1].Status != OK || !strings.Contains(got[1].Name, "Emulated GPU 1") || got[2].Status != OK {
		t.Errorf("got %+v", got)
	}
}

func TestNoCardIsNoFailure(t *testing.T) {
	t.Setenv("MGVISION_EMULATOR_DEVICES", "0")
	if got := gpus(); len(got) != 1 || got[0].Status != Missing || !strings.Contains(got[0].Detail, "no GPU") {
		t.Errorf("got %+v", got)
	}
}

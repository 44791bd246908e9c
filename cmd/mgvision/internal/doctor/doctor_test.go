package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/cpu"
	"github.com/mgvision/mgvision/internal/gst/media"
)

func TestOnlyAWorkingDenoiserPasses(t *testing.T) {
	if err := elements.Register(); err != nil {
		t.Fatal(err)
	}
	for factory, want := range map[string]Status{"mgdenoise": OK, "identity": Failed, "absent": Failed} {
		check := tryDenoiser(t.Context(), media.Element{Factory: factory})
		if healthy := (Report{{Checks: []Check{check}}}).Healthy(); check.Status != want || healthy != (want == OK) {
			t.Errorf("got %+v, healthy %v; want %s", check, healthy, want)
		}
	}
}

func TestOnlyAWorkingFlowFinderPasses(t *testing.T) {
	if err := elements.Register(); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		element media.Element
		status  Status
		detail  string
	}{
		{media.Element{Factory: "mgflow"}, OK, "follows a motion of 0.65 px"},
		{media.Element{Factory: "mgflow", Properties: map[string]string{"smoothness": "0"}}, Failed, "too far off"},
		{media.Element{Factory: "identity"}, Failed, elements.ErrNoMeta.Error()},
	} {
		if got := tryFlowFinder(t.Context(), c.element); got.Status != c.status || !strings.Contains(got.Detail, c.detail) {
			t.Errorf("got %+v; want %s with %q", got, c.status, c.detail)
		}
	}
}

func TestOnlyAWorkingMatcherPasses(t *testing.T) {
	for threshold, want := range map[string]Status{"-1": OK, "0": Failed, "1000": Failed} {
		if got := tryMatch(t.Context(), map[string]string{"threshold": threshold}); got.Status != want {
			t.Errorf("threshold %s: got %+v; want %s", threshold, got, want)
		}
	}
}

func TestInstalledPlugin(t *testing.T) {
	const details = `printf 'Plugin Details:\n  Filename     /a b/libgstmgvision.so\n  Version      %s\n' `
	for _, c := range []struct {
		script string // stands in for gst-inspect-1.0
		status Status
		detail string
	}{
		{"", Missing, "gstreamer1.0-tools"},
		{"exit 255", Missing, "GST_PLUGIN_PATH"},
		{details + "0.0.0-old", Missing, "is version 0.0.0-old"},
		{details + elements.Version, OK, "/a b/libgstmgvision.so"},
	} {
		dir := t.TempDir()
		t.Setenv("PATH", dir)
		if c.script != "" {
			if err := os.WriteFile(filepath.Join(dir, "gst-inspect-1.0"), []byte("#!/bin/sh\n"+c.script), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		if got := installedPlugin(t.Context()); got.Status != c.status || !strings.Contains(got.Detail, c.detail) {
			t.Errorf("got %+v; want %s with %q", got, c.status, c.detail)
		}
	}
}

// idle is a device one of whose kernels does nothing.
type idle struct{ compute.Device }

func (idle) Mix(compute.Mix) {}

func TestADeviceThatDisagreesFails(t *testing.T) {
	device, err := cpu.New()
	if err != nil {
		t.Fatal(err)
	}
	if got := compareWithCPU("sound", device); got.Status != OK {
		t.Errorf("got %+v", got)
	}
	if got := compareWithCPU("idle", idle{device}); got.Status != Failed || !strings.Contains(got.Detail, "values differ") {
		t.Errorf("got %+v", got)
	}
}

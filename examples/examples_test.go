// The examples run as a user's would: in a process of their own, with the plugin that make has built.
package examples

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const python = "/usr/bin/python3" // the one that has the system's packages

// run returns what a program prints.
func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Env = append(os.Environ(), "G_DEBUG=fatal-criticals", "PYTHONDONTWRITEBYTECODE=1")
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return string(output)
}

func usePlugin(t *testing.T) {
	plugin, err := filepath.Abs("../build/libgstmgvision.so")
	if err == nil {
		_, err = os.Stat(plugin)
	}
	if err != nil {
		t.Fatalf("%v; run make", err)
	}
	folder := t.TempDir() // the build has other libraries, which GStreamer would try to load
	if err := os.Symlink(plugin, filepath.Join(folder, filepath.Base(plugin))); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GST_PLUGIN_PATH", folder)
}

func TestFlowInPython(t *testing.T) {
	usePlugin(t)
	video := filepath.Join(t.TempDir(), "pan.mkv")
	run(t, "gst-launch-1.0", "-q", "videotestsrc", "pattern=circular", "horizontal-speed=-3", "num-buffers=3", "!",
		"video/x-raw,format=I420,width=200,height=150", "!", "matroskamux", "!", "filesink", "location="+video)
	lines := strings.Split(strings.TrimSpace(run(t, python, "flow.py", video)), "\n")
	var seconds, x, y, otherwise float64
	_, err := fmt.Sscanf(lines[len(lines)-1], "%f s: the picture moves %f, %f; %f%% moves otherwise", &seconds, &x, &y, &otherwise)
	if err != nil || len(lines) != 3 || math.Hypot(x-3, y) > 0.2 || otherwise > 10 {
		t.Errorf("a pan of 3 pixels printed %q (%v)", lines, err)
	}
}

func TestGridSizeIsAPlainIntegerInPython(t *testing.T) {
	usePlugin(t)
	got := run(t, python, "-c", `from flow import Gst
Gst.init(None)
element = Gst.ElementFactory.make("mgflow")
element.set_property("grid-size", 4)
print(element.get_property("grid-size") + 0)`)
	if got != "4\n" {
		t.Errorf("got %q", got)
	}
}

package examples

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"
)

const python = "/usr/bin/python3" // the one that has the system's packages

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

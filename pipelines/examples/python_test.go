package examples

import (
	"fmt"
	"math"
	"os"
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

func TestAForkedChildIsToldSo(t *testing.T) {
	usePlugin(t)
	got := run(t, python, "-c", `import os
from flow import Gst
Gst.init(None)
Gst.ElementFactory.make("mgdenoise")
if os.fork() == 0:
    pipeline = Gst.parse_launch("videotestsrc num-buffers=1 ! mgdenoise ! fakesink")
    pipeline.set_state(Gst.State.PLAYING)
    message = pipeline.get_bus().timed_pop_filtered(60 * Gst.SECOND, Gst.MessageType.ERROR | Gst.MessageType.EOS)
    print(message.parse_error()[0].message, flush=True)
    os._exit(0)
os.wait()`)
	if !strings.Contains(got, "fork") || !strings.Contains(got, "spawn") {
		t.Errorf("got %q", got)
	}
}

func TestDebugLogTellsWhatHappens(t *testing.T) {
	usePlugin(t)
	log := filepath.Join(t.TempDir(), "log")
	t.Setenv("GST_DEBUG", "mg*:7")
	t.Setenv("GST_DEBUG_FILE", log)
	run(t, "gst-launch-1.0", "-q", "concat", "name=both", "!", "mgdenoise", "!", "mgflow", "!", "fakesink",
		"videotestsrc", "num-buffers=3", "!", "video/x-raw,format=I420", "!", "both.",
		"videotestsrc", "num-buffers=3", "!", "video/x-raw,format=I420", "!", "both.")
	text, err := os.ReadFile(log)
	for _, want := range []string{"caps video/x-raw", "output frames of", "running on", "sigma=", "global-x=", "reset: a flush or a new stream", "FilterDCT took"} {
		if !strings.Contains(string(text), want) {
			t.Errorf("the log lacks %q (%v)", want, err)
		}
	}
}

package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
	"github.com/mgvision/mgvision/pipelines"
)

func TestDescribe(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(elements.Register())
	t.Chdir(t.TempDir())
	const model = "model.eigen"
	video := filepath.Join("labels", "rings", "a pan ! b.mkv")
	must(os.MkdirAll(filepath.Dir(video), 0o700))
	_, err := gsttest.Play(fmt.Sprintf(`videotestsrc pattern=circular horizontal-speed=-3 num-buffers=3 !
		video/x-raw,format=I420,width=200,height=150 ! matroskamux ! filesink location=%q`, video))
	must(err)
	_, err = pipelines.Train(t.Context(), "labels", model, pipelines.TrainOptions{})
	must(err)

	var output strings.Builder
	must(describe(&output, model, video))
	lines := strings.Split(strings.TrimSpace(output.String()), "\n")
	var x, y float64
	var label string
	_, err = fmt.Sscanf(lines[len(lines)-1], "moves %f, %f; shows %q", &x, &y, &label)
	if err != nil || len(lines) != 3 || math.Hypot(x-3, y) > 0.3 || label != "rings" {
		t.Errorf("rings that pan by 3 pixels printed %q (%v)", lines, err)
	}

	if err := describe(io.Discard, "missing.eigen", video); err == nil || !strings.Contains(err.Error(), "missing.eigen") {
		t.Errorf("a missing model gave %v", err)
	}
}

package pipelines_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/pipelines"
)

func TestStabilizeAndFramerateKeepTheLength(t *testing.T) {
	in, out := filepath.Join(t.TempDir(), "in.mkv"), filepath.Join(t.TempDir(), "out.mkv")
	saveVideo(t, in, 10)
	want := func(frames int, rate media.Ratio) {
		t.Helper()
		got := 0
		check(t, media.EachFrame(t.Context(), out, []media.Branch{{}}, media.Observer{}, func(f []media.Frame) error {
			if got++; f[0].Info.Rate != rate {
				t.Fatalf("the rate is %v, not %v", f[0].Info.Rate, rate)
			}
			return nil
		}))
		if got != frames {
			t.Errorf("%d frames at %v, not %d", got, rate, frames)
		}
	}
	check(t, pipelines.Stabilize(t.Context(), in, out, pipelines.VideoOptions{}))
	want(10, media.Ratio{Num: 25, Den: 1})
	check(t, pipelines.Framerate(t.Context(), in, out, "59.94", pipelines.VideoOptions{}))
	want(24, media.Ratio{Num: 60000, Den: 1001})
	check(t, pipelines.Framerate(t.Context(), in, out, "", pipelines.VideoOptions{Properties: map[string]string{"rate": "0.25"}}))
	want(40, media.Ratio{Num: 25, Den: 1})
	for _, fps := range []string{"0", "-5", "1/0", "fast", "29,97", "1e9"} {
		if err := pipelines.Framerate(t.Context(), in, out, fps, pipelines.VideoOptions{}); err == nil || !strings.Contains(err.Error(), "fps cannot be") {
			t.Errorf("%s: %v", fps, err)
		}
	}
}

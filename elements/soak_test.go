package elements

import (
	"fmt"
	"testing"

	"github.com/mgvision/mgvision/internal/gsttest"
)

// staysFlat runs a pipeline a few times to warm up, then many times, and fails if the process grows.
func staysFlat(t *testing.T, launch string, runs, frames int) {
	play := func(runs, frames int) {
		for range runs {
			_, err := gsttest.Play(fmt.Sprintf(
				"videotestsrc pattern=ball num-buffers=%d ! video/x-raw,format=I420,width=32,height=24 ! %s ! fakesink", frames, launch))
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	play(max(runs/10, 1), max(frames/10, 2))
	resident, threads := gsttest.Usage(t)
	play(runs, frames)
	if r, n := gsttest.Usage(t); r > resident+4<<20 || n > threads+4 {
		t.Errorf("from %d kB and %d threads to %d kB and %d", resident>>10, threads, r>>10, n)
	}
}

func TestALongStreamStaysFlat(t *testing.T) {
	eachElementOn(t, "cpu", func(t *testing.T, s subject) { staysFlat(t, s.launch, 1, 100_000) })
}

func TestManyPipelinesLeaveNothingBehind(t *testing.T) {
	eachElementOn(t, "cpu", func(t *testing.T, s subject) { staysFlat(t, s.launch, 2000, 2) })
}

package elements

import (
	"fmt"
	"slices"
	"testing"

	"github.com/mgvision/mgvision/internal/gsttest"
)

// staysFlat runs a pipeline a few times to warm up, then many times, and fails if the process grows.
func staysFlat(t *testing.T, launch string, runs, frames int) {
	play := func(runs, frames int) {
		for range runs {
			_, err := gsttest.Play(fmt.Sprintf(
				"videotestsrc pattern=ball num-buffers=%d ! video/x-raw,format=I420,width=16,height=12 ! %s ! fakesink", frames, launch))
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

// eachFactory tests every element once, in its first mode, on the CPU.
func eachFactory(t *testing.T, test func(t *testing.T, launch string)) {
	for _, s := range slices.CompactFunc(slices.Clone(subjects), func(a, b subject) bool { return a.factory == b.factory }) {
		t.Run(s.factory, func(t *testing.T) { test(t, s.on("cpu").launch) })
	}
}

func TestALongStreamStaysFlat(t *testing.T) {
	eachFactory(t, func(t *testing.T, launch string) { staysFlat(t, launch, 1, 100_000) })
}

func TestManyPipelinesLeaveNothingBehind(t *testing.T) {
	eachFactory(t, func(t *testing.T, launch string) { staysFlat(t, launch, 2000, 2) })
}

package elements

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

func TestBadSettingsAreErrorsAtTheStart(t *testing.T) {
	model, folder := knowing(t, "a"), t.TempDir()
	if err := os.Truncate(copyOf(t, model, folder), 500); err != nil {
		t.Fatal(err)
	}
	for options, parts := range map[string][]string{
		"eigenmatch":                           {"no model", "mgvision train"},
		onCPU(folder + "/absent"):              {"absent", "no such file"},
		onCPU(folder):                          {"not a file"},
		onCPU(folder + "/model.eigen"):         {"model.eigen", "cut short"},
		onCPU(model) + "region=0,0,640,480":    {"region", "640", "fractions"},
		onCPU(model) + "cuda-devices=0,second": {"cuda-devices", `"second"`, "0,1,2"},
		onCPU(model) + "cuda-devices=-1":       {"cuda-devices", `"-1"`},
		onCPU(model) + "cuda-devices=1,0,1":    {"cuda-devices", "GPU 1 comes twice"},
	} {
		_, err := gsttest.Play("videotestsrc num-buffers=1 ! " + options + " ! fakesink")
		wantError(t, err, parts...)
	}
}

// copyOf writes a model over the one in a folder, and returns that path.
func copyOf(t *testing.T, model, folder string) string {
	path := filepath.Join(folder, filepath.Base(model))
	content, err := os.ReadFile(model)
	if err == nil {
		err = os.WriteFile(path, content, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAModelIsSwappedWhilePlaying(t *testing.T) {
	first, second := knowing(t, "ab"), knowing(t, "bc")
	eachMatcher(t, first, func(t *testing.T, launch string) {
		h, folder := gsttest.New(t, launch), t.TempDir()
		wantLetters(t, h, scenes("abc"), "ab?")
		path := copyOf(t, second, folder)
		h.Set("eigenmatch", "model", path)
		wantLetters(t, h, scenes("abc"), "?bc")

		copyOf(t, first, folder)
		wantLetters(t, h, scenes("abc"), "?bc")
		h.Set("eigenmatch", "model", path)
		wantLetters(t, h, scenes("abc"), "ab?")

		h.Set("eigenmatch", "model", "eigenmatch_test.go")
		wantLetters(t, h, scenes("abc"), "ab?")
		wantWarning(t, h, "model eigenmatch_test.go: ")
		if got := h.Text("eigenmatch", "model"); got != path {
			t.Errorf("the property reads %q", got)
		}

		// The old model serves a new format too, whatever has become of its file.
		copyOf(t, second, folder)
		wantLetters(t, h, []gsttest.Frame{gsttest.Picture("RGB", scene('a', 0))}, "a")
		h.Restart()
		wantLetters(t, h, scenes("abc"), "?bc")
	})
}

func TestSwapsFromAnotherThreadLoseNoFrameAndNoMemory(t *testing.T) {
	var models []string
	for _, letters := range []string{"abcdefgh", "aijklmno"} {
		models = append(models, knowing(t, letters))
	}
	h, frames := gsttest.New(t, onCPU(models[0])), scenes("a")
	swap := func(times int) {
		var swapper sync.WaitGroup
		swapper.Go(func() {
			for i := range times {
				h.Set("eigenmatch", "model", models[i%2])
			}
		})
		for range times {
			wantLetters(t, h, frames, "a")
		}
		swapper.Wait()
	}
	swap(200)
	before, _ := gsttest.Usage(t)
	swap(2000)
	// Keeping the models would take several times this. The race detector's own memory takes 5 MB.
	if after, _ := gsttest.Usage(t); after > before+10<<20 || len(h.Warnings) > 0 {
		t.Errorf("from %d kB to %d kB, with the warnings %q", before>>10, after>>10, h.Warnings)
	}
}

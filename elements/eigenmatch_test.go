package elements

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/mgvision/mgvision/internal/area"
	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/computetest"
	"github.com/mgvision/mgvision/internal/eigen"
	"github.com/mgvision/mgvision/internal/grid"
	"github.com/mgvision/mgvision/internal/gsttest"
)

// lesson is a label and its pictures.
type lesson struct {
	label  string
	frames []gsttest.Frame
}

// trained returns the path of a model of that part of the frames, which are grey or RGB.
func trained(t *testing.T, part area.Rect, lessons ...lesson) string {
	r, options := ct.New(t), eigen.DefaultOptions()
	options.Region = part
	trainer, err := eigen.NewTrainer(r.Device, options)
	r.Must(err)
	defer trainer.Close()
	for _, l := range lessons {
		for i, f := range l.frames {
			frame := r.Frame(f.Format.Name, f.Size, func(component int, _ compute.Size) grid.Grid { return f.Color(component) })
			r.Must(trainer.Add(l.label, fmt.Sprint("view ", i), frame, compute.Colorimetry{FullRange: true}))
		}
	}
	model, _, err := trainer.Finish()
	r.Must(err)
	defer model.Release()
	var file bytes.Buffer
	_, err = model.WriteTo(&file)
	r.Must(err)
	path := filepath.Join(t.TempDir(), "model.eigen")
	r.Must(os.WriteFile(path, file.Bytes(), 0o600))
	return path
}

func grey(picture grid.Grid) gsttest.Frame { return gsttest.Picture("GRAY8", picture) }

// scene returns the picture that a letter stands for, moved right by dx.
func scene(letter rune, dx float64) grid.Grid { return ct.Panned(int(letter), small, dx, 0) }

// scenes returns a frame for each letter.
func scenes(letters string) (frames []gsttest.Frame) {
	for _, letter := range letters {
		frames = append(frames, grey(scene(letter, 0)))
	}
	return frames
}

// knowing returns the path of a model with three views of each letter's scene.
func knowing(t *testing.T, letters string) string {
	var lessons []lesson
	for _, l := range letters {
		lessons = append(lessons, lesson{string(l), []gsttest.Frame{grey(scene(l, 0)), grey(scene(l, 1)), grey(scene(l, 2))}})
	}
	return trained(t, area.Whole, lessons...)
}

// sideBySide returns a frame with the letters' scenes in a row, each marked as a face.
func sideBySide(letters string) gsttest.Frame {
	var pictures []grid.Grid
	var faces []gsttest.Region
	for i, letter := range letters {
		pictures = append(pictures, scene(letter, 0))
		faces = append(faces, gsttest.Region{Type: "face", X: i * small.Width, Width: small.Width, Height: small.Height})
	}
	f := grey(grid.Tabulate(ct.Size(len(letters)*small.Width, small.Height), func(x, y int) float64 {
		return pictures[x/small.Width].At(x%small.Width, y)
	}))
	f.Regions = faces
	return f
}

func matchOf(t *testing.T, h *gsttest.Harness, frame gsttest.Frame) *Match {
	t.Helper()
	held := h.Hold(frame)
	defer held.Release()
	m, err := ReadMatch(held.Buffer())
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// letterOf returns a label of one letter: ? when unknown, and in upper case when it is repeated.
func letterOf(m *Match) string {
	switch {
	case m.Label == "":
		return "?"
	case m.Fresh:
		return m.Label
	}
	return string(bytes.ToUpper([]byte(m.Label)))
}

func wantLetters(t *testing.T, h *gsttest.Harness, frames []gsttest.Frame, want string) {
	t.Helper()
	got := ""
	for _, frame := range frames {
		got += letterOf(matchOf(t, h, frame))
	}
	if got != want {
		t.Errorf("got the labels %s, want %s", got, want)
	}
}

// eachMatcher tests eigenmatch with a model, on every backend of this build.
func eachMatcher(t *testing.T, model string, test func(t *testing.T, launch string)) {
	for _, backend := range backends {
		t.Run(backend, func(t *testing.T) { test(t, fmt.Sprintf("eigenmatch backend=%s model=%q ", backend, model)) })
	}
}

func onCPU(model string) string { return fmt.Sprintf("eigenmatch backend=cpu model=%q ", model) }

func TestKnownPicturesGetTheirLabelAndOthersNone(t *testing.T) {
	model := trained(t, area.Whole,
		lesson{"pan", []gsttest.Frame{grey(scene('a', 0)), grey(scene('a', 2)), grey(scene('a', 4))}},
		lesson{"één, alone", scenes("b")}, lesson{"twins", scenes("ccc")}, lesson{"grey", []gsttest.Frame{grey(ct.Flat(small, 128))}})
	eachMatcher(t, model, func(t *testing.T, launch string) {
		h := gsttest.New(t, launch)
		for name, c := range map[string]struct {
			picture     grid.Grid
			label, view string
		}{
			"between two views": {scene('a', 3.7), "pan", "view 2"},
			"dimmed and noisy":  {ct.Noisy(ct.Scaled(scene('b', 0), 0.5), 5, 1), "één, alone", "view 0"},
			"a duplicate":       {scene('c', 0.2), "twins", "view 0"},
			"grey":              {ct.Flat(small, 126), "grey", "view 0"},
			"a stranger":        {picture: scene('x', 0)},
			"black":             {picture: ct.Flat(small, 0)},
			"noise":             {picture: ct.Noisy(ct.Flat(small, 128), 60, 1)},
		} {
			m := matchOf(t, h, grey(c.picture))
			if m.Label != c.label || c.label != "" && m.View != c.view || m.Nearest == "" || !(m.Error > 0 && m.Margin > 0) ||
				math.IsInf(m.Error+m.Margin, 0) || m.Nearest == "pan" && len(m.Coefficients) != 2 || !m.Fresh || m.Regions != nil {
				t.Errorf("%s: got %+v", name, m)
			}
		}
	})
}

func TestEveryFormatGivesTheLabel(t *testing.T) {
	eachMatcher(t, knowing(t, "ab"), func(t *testing.T, launch string) {
		h := gsttest.New(t, launch)
		for _, format := range compute.Formats {
			if m := matchOf(t, h, gsttest.Picture(format.Name, scene('b', 0))); m.Label != "b" || m.Error > 0.001 {
				t.Errorf("%s: got %+v", format.Name, m)
			}
		}
	})
}

func TestInterlacedFramesAreMatchedByOneField(t *testing.T) {
	top, bottom := scene('a', 0), scene('b', 0)
	woven := grey(top.Map(func(x, y int, value float64) float64 { return []float64{value, bottom.At(x, y)}[y%2] }))
	woven.Caps, woven.Flags = "interlace-mode=mixed", gsttest.Interlaced
	line := grey(ct.Flat(ct.Size(8, 1), 0))
	line.Caps = "interlace-mode=interleaved"
	eachMatcher(t, knowing(t, "ab"), func(t *testing.T, launch string) {
		wantLetters(t, gsttest.New(t, launch), []gsttest.Frame{woven, line}, "a?")
	})
}

func TestASlateFromRGBIsRecognisedAfterH264(t *testing.T) {
	const source = "videotestsrc num-buffers=1 pattern=%s ! video/x-raw,format=RGB,width=320,height=180 ! "
	patterns := []string{"smpte", "smpte100", "colors", "black", "white"}
	var lessons []lesson
	for _, pattern := range patterns {
		file := filepath.Join(t.TempDir(), "slate")
		if _, err := gsttest.Play(fmt.Sprintf(source+"filesink location=%q", pattern, file)); err != nil {
			t.Fatal(err)
		}
		slate, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		lessons = append(lessons, lesson{pattern, []gsttest.Frame{{Format: compute.FormatNamed("RGB"), Size: ct.Size(320, 180), Data: slate}}})
	}
	eachMatcher(t, trained(t, area.Whole, lessons...), func(t *testing.T, launch string) {
		for _, caps := range []string{"width=640,height=360,colorimetry=bt709", "width=176,height=144,colorimetry=bt601"} {
			for _, pattern := range append(patterns, "gamut") {
				bus, err := gsttest.Play(fmt.Sprintf(source+"videoconvert ! videoscale add-borders=false ! video/x-raw,format=I420,%s ! "+
					"x264enc speed-preset=ultrafast pass=qual quantizer=30 ! decodebin ! %s ! fakesink", pattern, caps, launch))
				if err != nil {
					t.Fatal(err)
				}
				want := pattern
				if !slices.Contains(patterns, pattern) {
					want = ""
				}
				if got := bus.Messages("eigenmatch"); len(got) != 1 || got[0]["label"] != want {
					t.Errorf("%s at %s: got %v", pattern, caps, got)
				}
			}
		}
	})
}

func TestThreshold(t *testing.T) {
	h, stranger := gsttest.New(t, onCPU(knowing(t, "ab"))), scenes("x")[0]
	m := matchOf(t, h, stranger)
	for threshold, want := range map[float64]string{1.01 * m.Error: m.Nearest, 0.99 * m.Error: "?", -1: "?"} {
		h.Set("eigenmatch", "threshold", fmt.Sprint(threshold))
		wantLetters(t, h, scenes("x"), want)
	}
	h.Set("eigenmatch", "threshold", "0")
	wantLetters(t, h, []gsttest.Frame{grey(scene('a', 0.5))}, "?")
}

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
	if after, _ := gsttest.Usage(t); after > before+4<<20 || len(h.Warnings) > 0 {
		t.Errorf("from %d kB to %d kB, with the warnings %q", before>>10, after>>10, h.Warnings)
	}
}

func TestRegion(t *testing.T) {
	right := area.Rect{Left: 0.5, Right: 1, Bottom: 1}
	model := trained(t, right, lesson{"a", []gsttest.Frame{sideBySide("xa")}}, lesson{"b", []gsttest.Frame{sideBySide("xb")}})
	eachMatcher(t, model, func(t *testing.T, launch string) {
		h := gsttest.New(t, launch+`region="0.5,0 0,1"`)
		frames := []gsttest.Frame{sideBySide("ab")}
		wantLetters(t, h, frames, "a")
		h.Set("eigenmatch", "region", "0,0,0.5")
		wantLetters(t, h, frames, "a")
		wantWarning(t, h, `region "0,0,0.5": `)
		h.Set("eigenmatch", "region", "")
		wantLetters(t, h, frames, "b")
		for _, speck := range []string{"0.5,0.5 0.50000000001,0.50000000001", "0.99999999999,0.99999999999 1,1", "0,0 1e-300,1e-300"} {
			h.Set("eigenmatch", "region", speck)
			if m := matchOf(t, h, frames[0]); m.Label != "" || !(m.Error > 0 && m.Error < 100) {
				t.Errorf("%s: got %+v", speck, m)
			}
		}
	})
}

func TestEachUpstreamRegionIsMatched(t *testing.T) {
	eachMatcher(t, knowing(t, "ab"), func(t *testing.T, launch string) {
		h, frame := gsttest.New(t, launch+"roi-type=face"), sideBySide("axb")
		w, tall := small.Width, small.Height
		frame.Regions = []gsttest.Region{
			{Type: "face", X: w, Width: w, Height: tall},
			{Type: "car", Width: w, Height: tall},
			{Type: "face", X: 3 * w, Width: 5, Height: 5},
			{Type: "face", X: 2 * w, Y: 2, Width: math.MaxUint32, Height: 1000},
			{Type: "face", X: -9, Y: -9, Width: w + 9, Height: tall + 9},
			{Type: "face", X: 9, Y: 9},
		}
		m, letters, boxes := matchOf(t, h, frame), "", []image.Rectangle{}
		for _, r := range m.Regions {
			letters, boxes = letters+letterOf(&r.Match), append(boxes, r.Box)
			if r.Box.Empty() != (r.Nearest == "") {
				t.Errorf("got %+v", r)
			}
		}
		want := []image.Rectangle{image.Rect(w, 0, 2*w, tall), {}, image.Rect(2*w, 2, 3*w, tall), image.Rect(0, 0, w, tall), {}}
		if letters != "??ba?" || !slices.Equal(boxes, want) {
			t.Fatalf("got %s in %v", letters, boxes)
		}
		if m.Regions, m.ByElement, m.Label = nil, nil, "a"; !reflect.DeepEqual(*m, matchOf(t, h, frame).Regions[3].Match) {
			t.Errorf("the frame's result is not the best region's: %+v", m)
		}

		frame.Regions = nil
		if m := matchOf(t, h, frame); m.Label != "" || m.Nearest != "" || m.Regions != nil || !m.Fresh {
			t.Errorf("without regions, got %+v", m)
		}
		frame.Regions = slices.Repeat(sideBySide("a").Regions, maxRegions+1)
		for range 2 {
			if m := matchOf(t, h, frame); len(m.Regions) != maxRegions || m.Regions[maxRegions-1].Label != "a" {
				t.Errorf("got %d regions", len(m.Regions))
			}
		}
		wantWarning(t, h, "only the first 64")
	})
}

func TestIntervalRepeatsTheLastResult(t *testing.T) {
	other := knowing(t, "abc")
	eachMatcher(t, knowing(t, "ab"), func(t *testing.T, launch string) {
		h := gsttest.New(t, launch+"interval=3")
		wantLetters(t, h, scenes("abbbaaab"), "aAAbBBaA")
		for _, change := range []func(){
			h.Flush, func() { h.Set("eigenmatch", "model", other) }, func() { h.Set("eigenmatch", "region", "0,0,1,1") },
		} {
			change()
			wantLetters(t, h, scenes("ba"), "bB")
		}
		h.Set("eigenmatch", "interval", "1")
		wantLetters(t, h, scenes("ab"), "ab")
	})
}

// posts returns, for each frame, the label that was posted with it, or a dot.
func posts(h *gsttest.Harness, frames []gsttest.Frame) (got string) {
	for _, frame := range frames {
		before := len(h.Messages("eigenmatch"))
		h.Push(frame)
		if all := h.Messages("eigenmatch"); len(all) == before {
			got += "."
		} else {
			got += letterOf(&Match{Label: all[before]["label"].(string), Fresh: all[before]["fresh"].(bool)})
		}
	}
	return got
}

func TestChangesThatLastArePosted(t *testing.T) {
	const (
		shown = "aabbbbabbbbbbaxaxxxxxx"
		held  = "a..........b........?."
	)
	launch := onCPU(knowing(t, "ab"))
	each := func(step time.Duration) func(int) time.Duration {
		return func(i int) time.Duration { return time.Duration(i) * step }
	}
	none := func(int) time.Duration { return gsttest.NoTime }
	for name, c := range map[string]struct {
		options, rate string
		time          func(frame int) time.Duration
		want          string
	}{
		"25 frames a second":  {"", "", each(gsttest.FrameTime), held},
		"no timestamps":       {"", "", none, held},
		"one timestamp":       {"", "", each(0), held},
		"time jumping back":   {"", "", func(i int) time.Duration { return time.Duration(i%3) * gsttest.FrameTime }, held},
		"only timestamps":     {"", "0/1", each(50 * time.Millisecond), held},
		"only a rate":         {"hold-time=5000000000", "1/1", none, held},
		"no sign of time":     {"hold-time=160000000", "0/1", none, held},
		"1 frame a second":    {"", "1/1", each(time.Second), "a.b...ab.....a?a?....."},
		"no hold":             {"hold-time=0", "", each(gsttest.FrameTime), "a.b...ab.....a?a?....."},
		"the longest hold":    {"hold-time=9223372036854775807", "", each(time.Hour), "a....................."},
		"a glitch that stays": {"interval=5", "", each(gsttest.FrameTime), "a.........b..........."},
	} {
		frames := scenes(shown)
		for i := range frames {
			frames[i].Time, frames[i].Rate = c.time(i), c.rate
		}
		if got := posts(gsttest.New(t, launch+c.options), frames); got != c.want {
			t.Errorf("%s: for\n%s, got\n%s, want\n%s", name, shown, got, c.want)
		}
	}
}

func TestTheFirstResultOfEachStreamIsPosted(t *testing.T) {
	h := gsttest.New(t, onCPU(knowing(t, "ab")))
	frames := scenes("ab")
	frames[0].Time = time.Second
	want := nameless(h.Push(frames[0]).Metas[matchMeta.Name])
	for _, name := range []string{"timestamp", "stream-time", "running-time"} {
		want[name] = uint64(time.Second)
	}
	if want["duration"] = uint64(gsttest.FrameTime); !reflect.DeepEqual(h.Messages("eigenmatch"), []gsttest.Fields{want}) {
		t.Errorf("got %v, want %v", h.Messages("eigenmatch"), want)
	}
	if got := posts(h, []gsttest.Frame{gsttest.Picture("RGB", scene('a', 0))}); got != "." {
		t.Errorf("a new format posted %s", got)
	}
	for _, interrupt := range []func(){h.Flush, h.StartStream, h.Restart} {
		interrupt()
		if got := posts(h, frames); got != "a." {
			t.Errorf("got %s", got)
		}
	}
}

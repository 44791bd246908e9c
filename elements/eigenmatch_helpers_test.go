package elements

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/eigen"
)

// lesson is a label and its pictures.
type lesson struct {
	label  string
	frames []gsttest.Frame
}

// trained returns the path of a model of that part of the frames, which are gray or RGB.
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
	return saved(r, model)
}

func saved(r *ct.Rig, model *eigen.Model) string {
	var file bytes.Buffer
	_, err := model.WriteTo(&file)
	r.Must(err)
	path := filepath.Join(r.TempDir(), "model.eigen")
	r.Must(os.WriteFile(path, file.Bytes(), 0o600))
	return path
}

func gray(picture grid.Grid) gsttest.Frame { return gsttest.Picture("GRAY8", picture) }

// scene returns the picture that a letter stands for, moved right by dx.
func scene(letter rune, dx float64) grid.Grid { return ct.Panned(int(letter), small, dx, 0) }

// scenes returns a frame for each letter.
func scenes(letters string) (frames []gsttest.Frame) {
	for _, letter := range letters {
		frames = append(frames, gray(scene(letter, 0)))
	}
	return frames
}

// knowing returns the path of a model with three views of each letter's scene.
func knowing(t *testing.T, letters string) string {
	var lessons []lesson
	for _, l := range letters {
		lessons = append(lessons, lesson{string(l), []gsttest.Frame{gray(scene(l, 0)), gray(scene(l, 1)), gray(scene(l, 2))}})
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
	f := gray(grid.Tabulate(ct.Size(len(letters)*small.Width, small.Height), func(x, y int) float64 {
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

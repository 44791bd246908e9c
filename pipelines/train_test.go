package pipelines_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/scene"
	"github.com/mgvision/mgvision/internal/vision/eigen"
	"github.com/mgvision/mgvision/pipelines"
)

// drawn returns an RGB picture from its colors at fractions of its size.
func drawn(width, height int, color func(x, y float64) [3]byte) *picture.Picture {
	p := must(picture.New(picture.RGB, width, height))
	for i := range width * height {
		rgb := color(float64(i%width)/float64(width), float64(i/width)/float64(height))
		copy(p.Row(i / width)[i%width*3:], rgb[:])
	}
	return p
}

func black(_, _ float64) [3]byte { return [3]byte{} }
func gray(_, _ float64) [3]byte  { return [3]byte{128, 128, 128} }
func ramp(_, y float64) [3]byte  { return [3]byte{byte(255 * y), byte(255 * y), 0} }
func bars(x, _ float64) [3]byte {
	return [][3]byte{{255, 0, 255}, {0, 255, 0}, {255, 0, 0}, {0, 160, 255}}[int(4*x)]
}

// in creates the folder of a path, and returns the path.
func in(t *testing.T, path string) string {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	return path
}

func write(t *testing.T, path, content string) {
	t.Helper()
	check(t, os.WriteFile(in(t, path), []byte(content), 0o600))
}

// withSlates moves to a new folder that holds m.eigen, with the labels of the folder slates.
func withSlates(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	save(t, in(t, "slates/bars/1.png"), drawn(64, 48, bars))
	save(t, in(t, "slates/black/1.png"), drawn(1, 1, black))
	save(t, in(t, "slates/town/1.png"), truth.Frame(0))
	must(pipelines.Train(t.Context(), "slates", "m.eigen", pipelines.TrainOptions{}))
}

func TestTrainTakesFoldersAsPeopleKeepThem(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, in(t, "d/café noir/A.JPG"), drawn(30, 20, black))
	save(t, in(t, "d/town/2024/may/1.ppm"), noisy(0))
	save(t, "d/town/stack.TIF", noisy(1).Convert(picture.ARGB64), noisy(2).Convert(picture.ARGB64))
	film(t, "d/town/clip.MKV", noisy(3), noisy(4))
	check(t, os.Rename("d/town/clip.MKV", "d/town/clip"))
	save(t, "d/loose.png", noisy(0))
	write(t, "d/.DS_Store", "\x00\x00\x00\x01Bud1")
	write(t, "d/town/list.m3u8", "#EXTM3U\n")
	write(t, "d/junk/Thumbs.db", strings.Repeat("\x00\x01\x02", 100))
	in(t, "d/empty/")
	check(t, os.Symlink("..", "d/town/up"))
	check(t, os.Symlink("gone", "d/town/link"))

	var l listener
	result := must(pipelines.Train(t.Context(), "d", "m.eigen", pipelines.TrainOptions{Progress: l.options().Progress, Notice: l.options().Notice}))
	l.wantFinished(t, 6)
	if !slices.Equal(result.Labels, []string{"café noir", "town"}) || result.Pictures != 6 || result.HeldOut != 5 || result.Accepted != 5 {
		t.Errorf("got %+v", result)
	}
	var skipped []string
	for _, notice := range l.notices {
		path, _, _ := strings.Cut(notice, ": skipped, ")
		skipped = append(skipped, strings.TrimPrefix(path, "d/"))
	}
	if slices.Sort(skipped); strings.Join(skipped, " ") != ".DS_Store empty junk junk/Thumbs.db loose.png town/link town/list.m3u8 town/up" {
		t.Errorf("the notices are %q", l.notices)
	}
	model := must(eigen.Load("m.eigen"))
	defer model.Release()
	want := []string{"town/2024/may/1.ppm", "town/clip@0:00:00.000", "town/clip@0:00:00.040", "town/stack.TIF#1", "town/stack.TIF#2"}
	if got := model.Labels[1].Views; !slices.Equal(got, want) {
		t.Errorf("the views are %q", got)
	}
}

func TestLabelsFromLimitedRangeVideoFitTheirRGBPictures(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, color := range map[string]func(x, y float64) [3]byte{"bars": bars, "black": black} {
		film(t, in(t, "d/"+name+"/hd.mp4"), drawn(1280, 720, color)) // at this size the matrix is BT.709
		save(t, name+".png", drawn(320, 180, color))
	}
	must(pipelines.Train(t.Context(), "d", "m.eigen", pipelines.TrainOptions{}))
	for _, r := range matches(t, nil, "bars.png", "black.png") {
		if r.Label+".png" != r.File || r.Error > 0.005 {
			t.Errorf("got %+v", r)
		}
	}
}

func TestOnlyWhatShowsOfATransparentPictureCounts(t *testing.T) {
	t.Chdir(t.TempDir())
	logo := func(hidden func(x, y float64) [3]byte) *picture.Picture {
		p := drawn(40, 40, hidden).Convert(picture.RGBA)
		for i := range 40 * 40 {
			if p.Pix[4*i+3] = 0; i%40 < 10 {
				copy(p.Pix[4*i:], []byte{0, 0, 0, 255})
			}
		}
		return p
	}
	save(t, in(t, "d/logo/1.png"), logo(black))
	save(t, "copy.png", logo(ramp))
	save(t, "black.png", drawn(40, 40, black))
	var l listener
	must(pipelines.Train(t.Context(), "d", "m.eigen", pipelines.TrainOptions{Notice: l.options().Notice}))
	if got := matches(t, nil, "copy.png", "black.png"); got[0].Label != "logo" || got[1].Label != "" || len(l.notices) != 1 {
		t.Errorf("got %+v, and the notices %q", got, l.notices)
	}
}

func TestTrainOptionsShapeTheModelAndItsPreview(t *testing.T) {
	withSlates(t)
	save(t, "slates/town/more.tif", truth.Frame(30), truth.Frame(60), truth.Frame(90))
	save(t, "slates/bars/1.png", drawn(64, 48, gray))
	must(pipelines.Train(t.Context(), "slates", "m.eigen", pipelines.TrainOptions{
		Width: 20, Height: 10, Components: new(2), Region: "0,0 0.5,1", Preview: "p.png",
	}))
	model := must(eigen.Load("m.eigen"))
	defer model.Release()
	if model.Size.Width != 20 || model.Size.Height != 10 || model.Labels[2].Components != 2 {
		t.Errorf("got %+v", model)
	}
	covered := truth.Frame(0)
	for y := range covered.Height {
		clear(covered.Row(y)[3*covered.Width*6/10:])
	}
	save(t, "covered.png", covered)
	if got := matches(t, nil, "covered.png")[0]; got.Label != "town" || got.View != "town/1.png" {
		t.Errorf("got %+v", got)
	}

	// Three rows of three tiles, each 100 by 52 with its gap, end at the bottom right.
	p := must(picture.Read(t.Context(), "p.png"))
	tile := func(row, column int) []byte { return p.Row(p.Height - 52*(3-row) + 24)[p.Width-100*(3-column):][:96] }
	if slices.Min(tile(0, 0)) != 128 || slices.Max(tile(1, 0)) != 0 || slices.Max(tile(2, 2))-slices.Min(tile(2, 2)) < 30 {
		t.Errorf("gray is %v, black %v, and an eigen-image %v", tile(0, 0), tile(1, 0), tile(2, 2))
	}
}

func TestTrainReportsConfusedLabels(t *testing.T) {
	withSlates(t)
	save(t, "slates/bars/2.png", drawn(32, 32, bars))
	misfiled := truth.Frame(0)
	scene.AddNoise(misfiled, 5, 1)
	save(t, "slates/bars/3.png", misfiled)
	r := must(pipelines.Train(t.Context(), "slates", "m.eigen", pipelines.TrainOptions{}))
	if c := r.Confusions[0]; r.HeldOut != 3 || r.Nearest != 2 || c.Label != "bars" || c.With != "town" || c.Mistakes != 1 {
		t.Errorf("got %+v", r)
	}
}

func TestFailedTrainingLeavesTheOldModel(t *testing.T) {
	withSlates(t)
	old := must(os.ReadFile("m.eigen"))
	check(t, os.Link("slates/bars/1.png", "linked"))
	write(t, "damaged/a/cut.png", string(must(os.ReadFile("linked"))[:60]))
	write(t, "damaged/a/page.jpg", "<html>")
	write(t, "damaged/b/clip.mp4", "")
	save(t, "damaged/b/good.png", noisy(0))
	for _, c := range []struct {
		dir, out string
		options  pipelines.TrainOptions
		want     []string
	}{
		{dir: "damaged", out: "m.eigen", want: []string{"cut.png: ", "page.jpg: ", "clip.mp4: ", "no model is written"}},
		{dir: "slates/bars", out: "m.eigen", want: []string{"a folder for each label"}},
		{dir: "linked", out: "m.eigen", want: []string{"not a folder"}},
		{dir: "slates", out: "linked", want: []string{"would replace the input"}},
		{dir: "slates", out: "m.png", want: []string{"end the name in .eigen"}},
		{"slates", "m.eigen", pipelines.TrainOptions{Preview: "slates/town/1.png"}, []string{"would replace the input"}},
		{"slates", "m.eigen", pipelines.TrainOptions{Preview: "p.svg"}, []string{"no picture format"}},
		{"damaged", "m.eigen", pipelines.TrainOptions{Preview: "p.gif"}, []string{"only from a GIF"}}, // before any picture is read
		{"slates", "m.eigen", pipelines.TrainOptions{Region: "0,0,64,48"}, []string{"fractions"}},
		{"slates", "m.eigen", pipelines.TrainOptions{Width: 8}, []string{"8x0"}},
	} {
		_, err := pipelines.Train(t.Context(), c.dir, c.out, c.options)
		for _, want := range c.want {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s to %s: got %v, want %q", c.dir, c.out, err, want)
			}
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := pipelines.Train(ctx, "slates", "m.eigen", pipelines.TrainOptions{Width: 8, Height: 8, Preview: "p.png", Progress: func(pipelines.Progress) { cancel() }})
	if !errors.Is(err, context.Canceled) || !slices.Equal(old, must(os.ReadFile("m.eigen"))) || len(names(".")) != 4 {
		t.Errorf("got %v, and the files %q", err, names("."))
	}
}

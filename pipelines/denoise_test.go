package pipelines_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/image/bmp"

	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/scene"
	"github.com/mgvision/mgvision/pipelines"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var truth = must(scene.New(322, 180))

func noisy(n int) *picture.Picture {
	p := truth.Frame(n)
	scene.AddNoise(p, 25, n)
	return p
}

func wantCleaner(t *testing.T, got *picture.Picture, n int) {
	t.Helper()
	if before, after := must(scene.PSNR(noisy(n), truth.Frame(n))), must(scene.PSNR(got, truth.Frame(n))); after < before+2 {
		t.Errorf("frame %d went from %.1f to %.1f dB", n, before, after)
	}
}

func save(t *testing.T, path string, pages ...*picture.Picture) {
	t.Helper()
	file := must(os.Create(path))
	defer file.Close()
	w := must(picture.NewWriter(file, path, len(pages)))
	defer w.Close()
	for _, p := range pages {
		check(t, w.Write(p))
	}
}

func saveVideo(t *testing.T, path string, frames int) {
	t.Helper()
	check(t, elements.Register())
	w := must(media.NewWriter(path, media.Ratio{}, media.Ratio{Num: 1, Den: 1}))
	defer w.Close()
	for n := range frames {
		check(t, w.Write(t.Context(), noisy(n)))
	}
	check(t, w.Commit(t.Context()))
}

func names(dir string) []string {
	var names []string
	for _, entry := range must(os.ReadDir(dir)) {
		names = append(names, entry.Name())
	}
	return names
}

// listener collects what Denoise reports.
type listener struct {
	last    pipelines.Progress
	notices []string
}

func (l *listener) options() pipelines.DenoiseOptions {
	return pipelines.DenoiseOptions{
		Progress: func(p pipelines.Progress) { l.last = p },
		Notice:   func(line string) { l.notices = append(l.notices, line) },
	}
}

func (l *listener) wantFinished(t *testing.T, done int) {
	t.Helper()
	if l.last.Done != done || l.last.Fraction != 1 {
		t.Errorf("the last progress is %+v; want all of %d", l.last, done)
	}
}

func TestStackIsDenoisedWhole(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "in.tif", noisy(0), noisy(1), noisy(2))
	var l listener
	check(t, pipelines.Denoise(t.Context(), "in.tif", "out.TIF", l.options()))
	l.wantFinished(t, 3)
	stack := must(picture.Open("out.TIF"))
	defer stack.Close()
	for n := range 3 {
		wantCleaner(t, must(stack.Page(n)), n)
	}
}

func TestVideoIsDenoised(t *testing.T) {
	dir := t.TempDir()
	in, out := filepath.Join(dir, "in.y4m"), filepath.Join(dir, "out.y4m")
	saveVideo(t, in, 4)
	var l listener
	check(t, pipelines.Denoise(t.Context(), "file://"+in, out, l.options()))
	l.wantFinished(t, 4)
	n := 0
	check(t, media.EachFrame(t.Context(), out, []media.Branch{{Format: picture.RGB}}, media.Observer{}, func(frames []media.Frame) error {
		wantCleaner(t, must(frames[0].Picture()), n)
		n++
		return nil
	}))
	if n != 4 {
		t.Errorf("%d frames, want 4", n)
	}
}

// speckled returns a picture whose bytes are noise around mid-gray.
func speckled(format picture.Format) *picture.Picture {
	p := must(picture.New(format, 33, 21))
	for y := range p.Height {
		copy(p.Row(y), bytes.Repeat([]byte{128}, p.Stride))
	}
	scene.AddNoise(p, 10, 1)
	return p
}

func TestDepthAndAlphaAreKept(t *testing.T) {
	t.Chdir(t.TempDir())
	for format, alpha := range map[picture.Format][]int{
		picture.Gray8: nil, picture.Gray16: nil, picture.RGB: nil, picture.RGBA: {3}, picture.ARGB64: {0, 1},
	} {
		in := speckled(format)
		save(t, "in.png", in)
		check(t, pipelines.Denoise(t.Context(), "in.png", "out.png", pipelines.DenoiseOptions{Properties: map[string]string{"strength": "0"}}))
		if !bytes.Equal(must(picture.Read(t.Context(), "out.png")).Pix, in.Pix) {
			t.Errorf("%s changed at strength 0", format)
		}
		check(t, pipelines.Denoise(t.Context(), "in.png", "out.png", pipelines.DenoiseOptions{}))
		out := must(picture.Read(t.Context(), "out.png"))
		if out.Format != format || bytes.Equal(out.Pix, in.Pix) {
			t.Fatalf("%s came out as %s, or unchanged", format, out.Format)
		}
		for i := range in.Pix {
			if slices.Contains(alpha, i%format.PixelBytes()) && out.Pix[i] != in.Pix[i] {
				t.Fatalf("%s: alpha changed at byte %d", format, i)
			}
		}
	}
}

func TestLostDepthIsSaid(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "in.pgm", speckled(picture.Gray16))
	var l listener
	check(t, pipelines.Denoise(t.Context(), "in.pgm", "out.jpg", l.options()))
	if len(l.notices) != 1 || !strings.HasPrefix(l.notices[0], "out.jpg: JPEG holds 8 of the picture's 16 bits") {
		t.Errorf("notices %q", l.notices)
	}
}

func TestFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.MkdirAll("in/sub", 0o700))
	var bitmap bytes.Buffer
	check(t, bmp.Encode(&bitmap, noisy(2).Image()))
	for name, content := range map[string]string{"in/a bad.png": "junk", "in/notes.txt": "words", "in/._b.png": "junk", "in/c.bmp": bitmap.String()} {
		check(t, os.WriteFile(name, []byte(content), 0o600))
	}
	save(t, "in/b.PNG", noisy(0))
	save(t, "in/c.bmp.png", noisy(1))

	var l listener
	err := pipelines.Denoise(t.Context(), "in", "new/out", l.options())
	if err == nil || !strings.HasPrefix(err.Error(), "in/a bad.png: not a PNG") || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v; want one line about the bad picture", err)
	}
	l.wantFinished(t, 4)
	if len(l.notices) != 3 {
		t.Errorf("notices %q; want one for each stray", l.notices)
	}
	want := []string{"b.PNG", "c.bmp.png", "c.bmp.png.png"}
	if got := names("new/out"); !slices.Equal(got, want) {
		t.Fatalf("wrote %q, want %q", got, want)
	}
	for n, name := range want {
		wantCleaner(t, must(picture.Read(t.Context(), "new/out/"+name)), n)
	}
	check(t, pipelines.Denoise(t.Context(), "in/c.bmp.png", "alone.png", pipelines.DenoiseOptions{}))
	if !bytes.Equal(must(os.ReadFile("alone.png")), must(os.ReadFile("new/out/c.bmp.png"))) {
		t.Error("a picture's result depends on its neighbors in the folder")
	}
}

func TestRefusalsGiveOneLineAndNoFile(t *testing.T) {
	t.Chdir(t.TempDir())
	small := speckled(picture.RGB)
	check(t, os.Mkdir("none", 0o700))
	check(t, os.WriteFile("empty.mp4", nil, 0o600))
	save(t, "in.png", small)
	save(t, "stack.tif", small, small)
	stack := must(os.ReadFile("stack.tif"))
	check(t, os.WriteFile("cut.tif", stack[:len(stack)-100], 0o600))
	saveVideo(t, "in.y4m", 1)
	before := names(".")

	for _, c := range [][3]string{
		{"absent.png", "out.png", "absent.png: no such file"},
		{"empty.mp4", "out.mp4", "empty.mp4: the file is empty"},
		{"in.png", "", "each need a name"},
		{"in.png", "out.xyz", "out.xyz: the extension names no picture format"},
		{"in.png", "out.mp4", picture.Extensions},
		{"in.png", "./in.png", "would replace the input"},
		{"in.png", "absent/out.png", "create its folder"},
		{"in.png", "out.pgm", "PGM holds no color"},
		{"stack.tif", "out.png", "the stack has 2"},
		{"cut.tif", "out.tif", "cut.tif: the file is cut short"},
		{"in.y4m", "out.png", media.Extensions},
		{"in.y4m", "in.y4m", "would replace the input"},
		{".", "none/..", "would replace the input"},
		{".", "in.png", "a file is in the way"},
		{".", "out.mp4", "one by one, into a folder"},
		{"none", "out", "no pictures"},
	} {
		err := pipelines.Denoise(t.Context(), c[0], c[1], pipelines.DenoiseOptions{})
		if err == nil || !strings.Contains(err.Error(), c[2]) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s to %s gave %v; want one line with %q", c[0], c[1], err, c[2])
		}
	}
	if after := names("."); !slices.Equal(after, before) {
		t.Errorf("the folder went from %q to %q", before, after)
	}
}

func TestCanceledStackLeavesNoFile(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "in.tif", speckled(picture.RGB), speckled(picture.RGB))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := pipelines.Denoise(ctx, "in.tif", "out.tif", pipelines.DenoiseOptions{Progress: func(pipelines.Progress) { cancel() }})
	if !errors.Is(err, context.Canceled) || len(names(".")) != 1 {
		t.Errorf("got %v, and the files %q", err, names("."))
	}
}

func TestConcurrentCallsAgree(t *testing.T) {
	t.Chdir(t.TempDir())
	saveVideo(t, "in.y4m", 2)
	outputs := []string{"a.y4m", "b.y4m", "c.y4m", "d.y4m"}
	failures := make([]error, len(outputs))
	var calls sync.WaitGroup
	for i, out := range outputs {
		calls.Go(func() { failures[i] = pipelines.Denoise(t.Context(), "in.y4m", out, pipelines.DenoiseOptions{}) })
	}
	calls.Wait()
	check(t, errors.Join(failures...))
	for _, out := range outputs[1:] {
		if !bytes.Equal(must(os.ReadFile(out)), must(os.ReadFile(outputs[0]))) {
			t.Errorf("%s differs from %s", out, outputs[0])
		}
	}
}

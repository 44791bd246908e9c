package pipelines_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/files/flowfile"
	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/pipelines"
)

const viewWidth, viewHeight = 161, 90

// panned returns a gray view of the town, whose content moves by (+3, -2) for each step.
func panned(step int) *picture.Picture {
	whole, p := truth.Frame(0), must(picture.New(picture.Gray8, viewWidth, viewHeight))
	for y := range p.Height {
		for x := range p.Width {
			p.Row(y)[x] = whole.Row(60 + y + 2*step)[3*(80+x-3*step)+1]
		}
	}
	return p
}

func uniform(width, height int, u, v float32) flowfile.Field {
	return flowfile.Field{Width: width, Height: height, Vectors: slices.Repeat([]float32{u, v}, width*height)}
}

func saveFlo(t *testing.T, path string, f flowfile.Field) {
	t.Helper()
	var file bytes.Buffer
	check(t, flowfile.WriteFlo(&file, f))
	check(t, os.WriteFile(path, file.Bytes(), 0o600))
}

func film(t *testing.T, path string, frames ...*picture.Picture) {
	t.Helper()
	check(t, elements.Register())
	w := must(media.NewWriter(path, media.Ratio{}, media.Ratio{Num: 1, Den: 1}))
	defer w.Close()
	for _, frame := range frames {
		check(t, w.Write(t.Context(), frame))
	}
	check(t, w.Commit(t.Context()))
}

// withPan moves to a new folder that holds a.png, b.png, their true.flo and pan.y4m, whose steps are 1 and 2.
func withPan(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	save(t, "a.png", panned(0))
	save(t, "b.png", panned(1))
	saveFlo(t, "true.flo", uniform(viewWidth, viewHeight, 3, -2))
	film(t, "pan.y4m", panned(0).Convert(picture.RGB), panned(1).Convert(picture.RGB), panned(3).Convert(picture.RGB))
}

func wantSteps(t *testing.T, path string, steps float32) {
	t.Helper()
	got := must(flowfile.ReadFlo(path, viewWidth, viewHeight))
	if miss := flowfile.Compare(got, 1, uniform(viewWidth, viewHeight, 3*steps, -2*steps)).Endpoint; !(miss < 0.3) {
		t.Errorf("%s is %.2f px from %g steps", path, miss, steps)
	}
}

// wantArray checks that a .npy file has that shape and the vectors of the .flo files.
func wantArray(t *testing.T, path, shape string, flos ...string) {
	t.Helper()
	var want []byte
	for _, flo := range flos {
		want = append(want, must(os.ReadFile(flo))[12:]...)
	}
	header, got, _ := bytes.Cut(must(os.ReadFile(path)), []byte("\n"))
	if !bytes.Contains(header, []byte(shape)) || !bytes.Equal(got, want) {
		t.Errorf("%s has the header %q; want %s and the vectors of %q", path, header, shape, flos)
	}
}

// wantMagenta checks for the wheel's color for up and to the right.
func wantMagenta(t *testing.T, p *picture.Picture) {
	t.Helper()
	if rgb := p.Row(p.Height / 2)[p.Width/2*3:][:3]; p.Format != picture.RGB || rgb[0] < 200 || rgb[1] > 90 || rgb[2] < 200 {
		t.Errorf("the middle of the %s picture is %v", p.Format, rgb)
	}
}

func (l *listener) flowOptions() pipelines.FlowOptions {
	return pipelines.FlowOptions{Progress: l.options().Progress, Notice: l.options().Notice}
}

func TestFlowOfTwoPictures(t *testing.T) {
	withPan(t)
	for _, out := range []string{"out.FLO", "out.npy", "out.png"} {
		var l listener
		result := must(pipelines.Flow(t.Context(), "a.png", "b.png", out, l.flowOptions()))
		if l.wantFinished(t, 2); !slices.Equal(result.Files, []string{out}) || result.KnownPixels != 0 || l.notices != nil {
			t.Errorf("got %+v and the notices %q", result, l.notices)
		}
	}
	wantSteps(t, "out.FLO", 1)
	wantArray(t, "out.npy", "(90, 161, 2)", "out.FLO")
	wantMagenta(t, must(picture.Read(t.Context(), "out.png")))
}

func TestArrowsAreYellowOverAGrayPicture(t *testing.T) {
	withPan(t)
	must(pipelines.Flow(t.Context(), "a.png", "b.png", "out.png", pipelines.FlowOptions{Properties: map[string]string{"output": "arrows"}}))
	got, under := must(picture.Read(t.Context(), "out.png")), panned(1)
	yellow, unchanged := 0, 0
	for y := range viewHeight {
		for x, gray := range under.Row(y) {
			if rgb := got.Row(y)[3*x:][:3]; rgb[0] > 200 && rgb[2] < 60 {
				yellow++
			} else if rgb[2] == gray {
				unchanged++
			}
		}
	}
	if yellow < 100 || unchanged < viewWidth*viewHeight/2 {
		t.Errorf("%d pixels are yellow and %d unchanged", yellow, unchanged)
	}
}

func TestFlowBetweenFormats(t *testing.T) {
	withPan(t)
	for _, format := range []picture.Format{picture.RGB, picture.RGBA, picture.ARGB64} {
		save(t, "b.tif", panned(1).Convert(format))
		must(pipelines.Flow(t.Context(), "a.png", "b.tif", "forth.flo", pipelines.FlowOptions{}))
		wantSteps(t, "forth.flo", 1)
		must(pipelines.Flow(t.Context(), "b.tif", "a.png", "back.flo", pipelines.FlowOptions{}))
		wantSteps(t, "back.flo", -1)
		must(pipelines.Flow(t.Context(), "a.png", "b.tif", "out.png", pipelines.FlowOptions{}))
		wantMagenta(t, must(picture.Read(t.Context(), "out.png")))
	}
}

func TestFlowAgainstATruth(t *testing.T) {
	withPan(t)
	off := uniform(viewWidth, viewHeight, 0, 2) // 5 px and 111 degrees from (3, -2)
	off.Vectors[0], off.Vectors[3] = 1e10, float32(math.NaN())
	saveFlo(t, "off.flo", off)
	before := names(".")
	for _, grid := range []string{"1", "4"} {
		got := must(pipelines.Flow(t.Context(), "a.png", "b.png", "", pipelines.FlowOptions{Truth: "off.flo", Properties: map[string]string{"grid-size": grid}}))
		if got.KnownPixels != viewWidth*viewHeight-2 || math.Abs(got.EndpointError-5) > 0.2 || math.Abs(got.AngularError-111) > 2 {
			t.Errorf("grid size %s: %+v", grid, got)
		}
	}
	if after := names("."); !slices.Equal(after, before) {
		t.Errorf("the folder went from %q to %q", before, after)
	}
}

func TestFlowOfAVideo(t *testing.T) {
	withPan(t)
	check(t, os.Mkdir("%d", 0o700))
	saveFlo(t, "%d/5%_002.flo", uniform(1, 1, 0, 0))
	for out, want := range map[string][]string{
		"out.flo": {"out-000000.flo", "out-000001.flo"}, "%d/5%_%03d.flo": {"%d/5%_000.flo", "%d/5%_001.flo"},
		"out.npy": {"out.npy"}, "out.y4m": {"out.y4m"},
	} {
		var l listener
		result := must(pipelines.Flow(t.Context(), "pan.y4m", "", out, l.flowOptions()))
		stale := slices.ContainsFunc(l.notices, func(line string) bool { return strings.Contains(line, "002.flo and any after it") })
		if l.wantFinished(t, 3); !slices.Equal(result.Files, want) || stale != strings.Contains(out, "%") {
			t.Errorf("%s gave %q and the notices %q", out, result.Files, l.notices)
		}
	}
	if got := names("%d"); len(got) != 3 {
		t.Errorf("the folder holds %q", got)
	}
	wantSteps(t, "out-000000.flo", 1)
	wantSteps(t, "out-000001.flo", 2)
	wantArray(t, "out.npy", "(2, 90, 161, 2)", "out-000000.flo", "out-000001.flo")
	wantMagenta(t, lastFrame(t, "out.y4m"))
}

func lastFrame(t *testing.T, path string) (last *picture.Picture) {
	t.Helper()
	check(t, media.EachFrame(t.Context(), path, []media.Branch{{Format: picture.RGB}}, media.Observer{}, func(frames []media.Frame) error {
		last = must(frames[0].Picture())
		return nil
	}))
	return last
}

func TestGrayVideoIsDrawnInColor(t *testing.T) {
	t.Chdir(t.TempDir())
	var deep []*picture.Picture // so that .mkv stores them as gray
	for step := range 2 {
		from, to := panned(step), must(picture.New(picture.Gray16, viewWidth, viewHeight))
		for i := range viewWidth * viewHeight {
			to.Row(i / viewWidth)[2*(i%viewWidth)] = from.Row(i / viewWidth)[i%viewWidth]
		}
		deep = append(deep, to)
	}
	film(t, "gray.mkv", deep...)
	must(pipelines.Flow(t.Context(), "gray.mkv", "", "out.mkv", pipelines.FlowOptions{}))
	wantMagenta(t, lastFrame(t, "out.mkv"))
}

func TestCutsAreSaid(t *testing.T) {
	withPan(t)
	other := must(picture.New(picture.RGB, viewWidth, viewHeight))
	for y := range viewHeight {
		copy(other.Row(viewHeight-1-y), truth.Frame(0).Row(90+y))
	}
	save(t, "other.png", other)
	film(t, "cut.y4m", panned(0).Convert(picture.RGB), panned(1).Convert(picture.RGB), other)
	var l listener
	must(pipelines.Flow(t.Context(), "b.png", "other.png", "out.flo", l.flowOptions()))
	must(pipelines.Flow(t.Context(), "cut.y4m", "", "out.npy", l.flowOptions()))
	if got := fmt.Sprint(l.notices); !strings.Contains(got, "different scenes") || !strings.Contains(got, "1 of the 2 fields zero; the first is number 1") {
		t.Errorf("notices %s", got)
	}
}

func TestFlowRefusalsGiveOneLineAndNoFile(t *testing.T) {
	withPan(t)
	save(t, "small.png", speckled(picture.RGB))
	saveVideo(t, "still.y4m", 1)
	saveFlo(t, "small.flo", uniform(3, 2, 0, 0))
	saveFlo(t, "unknown.flo", uniform(viewWidth, viewHeight, 1e10, 0))
	check(t, os.WriteFile("cut.flo", must(os.ReadFile("true.flo"))[:999], 0o600))
	check(t, os.Mkdir("taken1.flo", 0o700))
	before := names(".")

	for _, c := range [][5]string{ // a, b, out, truth
		{"a.png", "small.png", "out.flo", "", "a.png is 161x90 and small.png is 33x21"},
		{"a.png", "absent.png", "out.flo", "", "absent.png: no such file"},
		{"a.png", ".", "out.flo", "", "input 2 of 2 is a folder"},
		{"a.png", "pan.y4m", "out.flo", "", "give it on its own"},
		{"a.png", "b.png", "", "", "each need a name"},
		{"a.png", "b.png", "out.mp4", "", "no format for two pictures"},
		{"a.png", "b.png", "out.pgm", "", "PGM holds no color"},
		{"a.png", "b.png", "b.png", "", "would replace the input"},
		{"a.png", "b.png", "true.flo", "true.flo", "would replace the input"},
		{"a.png", "b.png", "out.flo", "small.flo", "small.flo: the field is 3x2 and the pictures are 161x90"},
		{"a.png", "b.png", "out.flo", "cut.flo", "cut.flo: cut short at byte 999"},
		{"a.png", "b.png", "out.flo", "unknown.flo", "nothing to compare with"},
		{"a.png", "b.png", "out.flo", ".", ".: is a directory"},
		{"a.png", "", "out.flo", "", "motion takes two"},
		{"still.y4m", "", "out.npy", "", "still.y4m: the video has one frame"},
		{"pan.y4m", "", "", "true.flo", "belongs to two pictures"},
		{"pan.y4m", "", "out.png", "", "no format for a video"},
		{"pan.y4m", "", "absent/%d.flo", "", "create its folder"},
		{"pan.y4m", "", "taken%d.flo", "", "taken1.flo: a folder or a device has that name"},
	} {
		_, err := pipelines.Flow(t.Context(), c[0], c[1], c[2], pipelines.FlowOptions{Truth: c[3]})
		if err == nil || !strings.Contains(err.Error(), c[4]) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q gave %v; want one line with the last", c, err)
		}
	}
	for _, out := range []string{"%d.flo", "out.npy"} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := pipelines.Flow(ctx, "pan.y4m", "", out, pipelines.FlowOptions{Progress: func(p pipelines.Progress) {
			if p.Done == 2 { // the first field has been written
				cancel()
			}
		}})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("%s, canceled, gave %v", out, err)
		}
	}
	if after := names("."); !slices.Equal(after, before) {
		t.Errorf("the folder went from %q to %q", before, after)
	}
}

package examples

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

const (
	picture = "video/x-raw,format=I420,width=320,height=240,framerate=25/1"
	// grainy is a flat gray with noise all over it.
	grainy = "videotestsrc pattern=snow foreground-color=0xff909090 background-color=0xff707070"
	toTest = " ! videoconvert ! video/x-raw,format=I420 ! appsink name=out sync=false"
)

func play(t *testing.T, format string, args ...any) {
	t.Helper()
	if _, err := gsttest.Play(fmt.Sprintf(format, args...)); err != nil {
		t.Fatal(err)
	}
}

func firstFrame(t *testing.T, video string) gsttest.Frame {
	t.Helper()
	return gsttest.Parse(t, fmt.Sprintf("filesrc location=%q ! decodebin", video)+toTest).Start().Pull()
}

// grain returns the standard deviation of brightness in a square at that distance from the left.
func grain(f gsttest.Frame, left int) float64 {
	const side, n = 100, 100 * 100
	g := f.Color(0)
	var sum, squares float64
	for i := range n {
		v := g.At(left+i%side, i/side)
		sum, squares = sum+v, squares+v*v
	}
	return math.Sqrt(max(0, squares/n-sum*sum/n/n))
}

// train returns a model with a label for each source, which is given in gst-launch syntax.
func train(t *testing.T, sources map[string]string, flags ...string) string {
	t.Helper()
	folder, model := t.TempDir(), filepath.Join(t.TempDir(), "my model.eigen")
	for label, source := range sources {
		if err := os.Mkdir(filepath.Join(folder, label), 0o700); err != nil {
			t.Fatal(err)
		}
		play(t, "%s ! videoconvert ! pngenc snapshot=true ! filesink location=%q", source, filepath.Join(folder, label, "1.png"))
	}
	run(t, "../../build/mgvision", append([]string{"train", "-o", model, folder}, flags...)...)
	return model
}

func TestFile(t *testing.T) {
	usePlugin(t)
	in, out := filepath.Join(t.TempDir(), "at night.mkv"), filepath.Join(t.TempDir(), "clean one.mp4")
	play(t, "%s num-buffers=3 ! %s ! matroskamux ! filesink location=%q", grainy, picture, in)
	run(t, "./file.sh", in, out)
	if output, err := command(t, "./file.sh", in, in).CombinedOutput(); err == nil || !strings.Contains(string(output), "is the input") {
		t.Errorf("writing over the input gave %v: %s", err, output)
	}
	if before, after := grain(firstFrame(t, in), 0), grain(firstFrame(t, out), 0); after >= before/2 {
		t.Errorf("noise of %.1f became %.1f", before, after)
	}
}

func TestCompare(t *testing.T) {
	usePlugin(t)
	out := filepath.Join(t.TempDir(), "view.mkv")
	t.Setenv("SOURCE", grainy+" is-live=true num-buffers=25")
	t.Setenv("SINK", "video/x-raw,format=I420 ! matroskamux ! filesink location="+out)
	t.Setenv("WIDTH", "320")
	t.Setenv("HEIGHT", "240")
	run(t, "./compare.sh")
	view := gsttest.Parse(t, fmt.Sprintf("filesrc location=%q ! decodebin", out)+toTest+" max-buffers=1").Start()
	if f := view.Pull(); f.Width != 320 || grain(f, 50) < 4 || grain(f, 170) > grain(f, 50)/2 {
		t.Errorf("a width of %d, with grain of %.1f on the left and %.1f on the right", f.Width, grain(f, 50), grain(f, 170))
	}
}

func TestSlates(t *testing.T) {
	usePlugin(t)
	const corner = "videobox left=-256 bottom=-192 fill=blue"
	var (
		bars  = "videotestsrc num-buffers=10 pattern=smpte75 ! " + picture
		black = "videotestsrc num-buffers=10 pattern=black ! " + picture
		logo  = "videotestsrc num-buffers=10 pattern=pinwheel ! video/x-raw,format=I420,width=64,height=48,framerate=25/1 ! " + corner
	)
	slates := train(t, map[string]string{"bars": bars, "black": black})
	logos := train(t, map[string]string{"wheel": logo}, "--region", "0.8,0,1,0.2")
	video := filepath.Join(t.TempDir(), "programme.mkv")
	play(t, "concat name=all ! identity single-segment=true ! matroskamux ! filesink location=%q  %s ! all.  %s ! all.  %s ! all.",
		video, bars, logo, black)

	output := run(t, "./slates.sh", slates, logos, "file://"+video)
	got := strings.Split(strings.TrimSpace(regexp.MustCompile(` \d+`).ReplaceAllString(output, "")), "\n")
	if want := []string{"slate bars", `logo ""`, `slate ""`, "logo wheel", "slate black", `logo ""`}; !slices.Equal(got, want) {
		t.Errorf("bars, a logo and black printed\n%s", output)
	}
}

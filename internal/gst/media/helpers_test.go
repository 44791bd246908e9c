package media

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/files/picture"
)

func TestMain(m *testing.M) {
	gst.Init(nil)
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got error %v; want one line with %q", err, want)
	}
}

func wantNoFiles(t *testing.T, dir string) {
	t.Helper()
	if entries, err := os.ReadDir(dir); err != nil || len(entries) > 0 {
		t.Errorf("left behind: %v, %v", entries, err)
	}
}

// film runs a launch line that has a filesink named file, and returns that
// file, whose name is awkward on purpose.
func film(t *testing.T, launch string) string {
	t.Helper()
	bin, err := gst.NewPipelineFromString(launch)
	if err != nil {
		t.Skipf("the test's input needs more plugins: %v", err)
	}
	path := filepath.Join(t.TempDir(), `é "a" ! 100%20 #1?.clip`)
	sink, err := bin.GetElementByName("file")
	must(t, err)
	must(t, sink.SetProperty("location", path))
	p := &pipeline{bin: bin, bus: bin.GetPipelineBus()}
	defer p.close()
	must(t, p.play(t.Context()))
	for !p.ended {
		must(t, p.poll(t.Context(), tick))
	}
	return path
}

// filmFrames returns a lossless video of ten frames with those caps fields.
func filmFrames(t *testing.T, fields string) string {
	t.Helper()
	return film(t, "videotestsrc num-buffers=10 ! video/x-raw,framerate=25/1,"+fields+" ! avenc_ffv1 ! matroskamux ! filesink name=file")
}

const small = "format=I420,width=64,height=48"

// convert transcodes input without a change, and returns the output and the notices.
func convert(t *testing.T, input, extension string) (output, notices string) {
	t.Helper()
	if c, _ := containerFor(extension); c.muxer != "" {
		if f := feature("", c.factories()...); len(f.Missing) > 0 {
			t.Skipf("%s needs %v", extension, f.Packages)
		}
	}
	output = filepath.Join(t.TempDir(), `ü 'b' ! %d`+extension)
	must(t, Transcode(t.Context(), input, output, through(element("identity")), Observer{Notice: func(line string) { notices += line + "\n" }}))
	return output, notices
}

// contents is what a video file holds.
type contents struct {
	info        VideoInfo
	orientation string
	sounds      []string // the media type of each track
	pictures    []*picture.Picture
}

func inspect(t *testing.T, path string) contents {
	t.Helper()
	d, err := openDecoder(t.Context(), path, []string{"audio/mpeg;audio/x-opus;audio/x-vorbis"}, false, nil)
	must(t, err)
	c := contents{info: d.info, orientation: d.orientation}
	for _, s := range d.streams {
		if s.kind() == "audio" {
			c.sounds = append(c.sounds, mediaType(s.caps()))
		}
	}
	d.close()
	must(t, EachFrame(t.Context(), path, []Branch{{Format: picture.Gray8}}, Observer{}, func(frames []Frame) error {
		p, err := frames[0].Picture()
		c.pictures = append(c.pictures, p)
		return err
	}))
	return c
}

func through(filter Element) Transcoding { return Transcoding{Filters: []Element{filter}} }

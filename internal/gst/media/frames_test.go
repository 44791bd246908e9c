package media

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/files/picture"
)

func ramp(t *testing.T, format picture.Format, width, height int) *picture.Picture {
	t.Helper()
	p, err := picture.New(format, width, height)
	must(t, err)
	for y := range height {
		for i := range p.Row(y) {
			p.Row(y)[i] = byte(i + 3*y)
		}
	}
	return p
}

func TestFilterReturnsEachFormatIntact(t *testing.T) {
	filter, err := NewFilter(t.Context(), "", element("identity"))
	must(t, err)
	defer filter.Close()
	for _, format := range []picture.Format{picture.Gray8, picture.Gray16, picture.RGB, picture.RGBA, picture.ARGB64} {
		in := ramp(t, format, 13, 5)
		out, err := filter.Apply(t.Context(), in)
		must(t, err)
		if out.Format != format || !bytes.Equal(out.Pix, in.Pix) {
			t.Errorf("%s changed", format)
		}
	}
}

func TestFilterReportsItsElementsError(t *testing.T) {
	filter, err := NewFilter(t.Context(), "in.png", element("identity", "error-after", "1"))
	must(t, err)
	defer filter.Close()
	_, err = filter.Apply(t.Context(), ramp(t, picture.RGB, 4, 4))
	wantError(t, err, "in.png: identity: Failed")
}

func residentBytes(t *testing.T) int {
	t.Helper()
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		t.Skip("this system has no /proc/self/statm")
	}
	pages, err := strconv.Atoi(strings.Fields(string(statm))[1])
	must(t, err)
	return pages * os.Getpagesize()
}

func TestFramesNeedNoCollectionToBeFreed(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	filter, err := NewFilter(t.Context(), "", element("identity"))
	must(t, err)
	defer filter.Close()
	in, before := ramp(t, picture.Gray8, 1024, 1024), residentBytes(t)
	for range 200 {
		must(t, filter.Visit(t.Context(), in, func(Frame) error { return nil }))
	}
	if grown := residentBytes(t) - before; grown > 50<<20 {
		t.Errorf("200 frames of 1 MiB left %d MiB behind", grown>>20)
	}
}

func TestBranchesStayInStep(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ramp.y4m")
	w, err := NewWriter(path, Ratio{10, 1}, Ratio{1, 1})
	must(t, err)
	defer w.Close()
	for range 20 {
		must(t, w.Write(t.Context(), ramp(t, picture.RGB, 30, 20)))
	}
	must(t, w.Commit(t.Context()))

	seen := 0
	branches := []Branch{{Format: picture.RGB}, {Elements: []Element{element("identity", "sleep-time", "1000")}}}
	must(t, EachFrame(t.Context(), path, branches, Observer{}, func(frames []Frame) error {
		for i, format := range []string{"RGB", "Y444"} {
			if got := frames[i].Buffer.PresentationTimestamp(); got != gst.ClockTime(seen)*1e8 || frames[i].Info.Format != format {
				t.Errorf("frame %d of branch %d is %s at %v", seen, i, frames[i].Info.Format, got)
			}
		}
		if seen++; seen == 12 {
			return ErrEnough
		}
		return nil
	}))
	if seen != 12 {
		t.Errorf("%d frames, want 12", seen)
	}
}

func TestHTTPInput(t *testing.T) {
	if gst.Find("souphttpsrc") == nil {
		t.Skip("needs " + packageGood)
	}
	for _, name := range []string{"http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"} {
		t.Setenv(name, "")
	}
	video := filmFrames(t, small)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/clip" {
			http.ServeFile(w, r, video)
		} else {
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	if output, _ := convert(t, server.URL+"/clip", ".y4m"); len(inspect(t, output).pictures) != 10 {
		t.Error("frames are missing")
	}
	absent := strings.Replace(server.URL, "://", "://name:secret@", 1) + "/absent"
	err := Transcode(t.Context(), absent, filepath.Join(t.TempDir(), "out.y4m"), through(element("identity")), Observer{})
	if err == nil || !strings.Contains(err.Error(), "404") || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v; want the status, and no password", err)
	}
}

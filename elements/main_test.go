package elements

import (
	"bytes"
	"fmt"
	"log"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

func TestMain(m *testing.M) {
	if err := setUp(); err != nil {
		log.Fatal(err)
	}
	gsttest.AbortOnCriticals()
	m.Run()
}

// subject is an element under the tests that all of them must pass.
type subject struct {
	factory, options string
	required         string // options that are left out of the test's name
	readsOnly        bool
	queues           bool // it holds frames, and may put out none or several for one
	// What a frame may cost on a GPU beyond the usual: bytes to it, bytes from it, and waits.
	up, down, waits int

	backend string
	launch  string // the element with its options and that backend
}

var subjects = []subject{
	{factory: "mgdenoise", up: 20 << 10, down: 84 << 10, waits: 1},
	{factory: "mgdenoise", options: "temporal=false", down: 98 << 10, waits: 1},
	{factory: "mgflow", readsOnly: true, up: 28 << 10, down: 4 << 10},
	{factory: "mgflow", options: "output=color", up: 28 << 10, down: 4 << 10, waits: 1},
	{factory: "mgstabilize", options: "lookahead=0", queues: true, up: 28 << 10, down: 72 << 10, waits: 1},
	{factory: "mgstabilize", options: "mode=fixed", queues: true, up: 52 << 10, down: 144 << 10, waits: 2},
	{factory: "mgframerate", queues: true, up: 4 << 10, waits: 1},
	{factory: "eigenmatch", required: "model=" + oldModel, readsOnly: true},
}

const oldModel, slatesModel = "../internal/vision/eigen/testdata/version1.eigen", "testdata/slates.eigen"

// factories returns each element once, in its first mode.
func factories() []subject {
	return slices.CompactFunc(slices.Clone(subjects), func(a, b subject) bool { return a.factory == b.factory })
}

// eachFactory tests each of those on a backend.
func eachFactory(t *testing.T, backend string, test func(*testing.T, subject)) {
	for _, s := range factories() {
		t.Run(s.factory+"/"+backend, func(t *testing.T) { test(t, s.on(backend)) })
	}
}

func (s subject) on(backend string) subject {
	s.backend, s.launch = backend, fmt.Sprintf("%s %s %s backend=%s", s.factory, s.required, s.options, backend)
	return s
}

// eachElement tests every element on every backend of this build.
func eachElement(t *testing.T, test func(*testing.T, subject)) {
	for _, backend := range backends {
		eachElementOn(t, backend, test)
	}
}

func eachElementOn(t *testing.T, backend string, test func(*testing.T, subject)) {
	for _, s := range subjects {
		t.Run(strings.TrimSpace(s.factory+" "+s.options)+"/"+backend, func(t *testing.T) { test(t, s.on(backend)) })
	}
}

// clip returns frames of a noisy picture that moves two pixels a frame.
func clip(format string, size compute.Size, count int) []gsttest.Frame {
	scene := ct.Shapes(ct.Size(size.Width+2*count, size.Height))
	frames := make([]gsttest.Frame, count)
	for n := range frames {
		view := grid.Tabulate(size, func(x, y int) float64 { return scene.At(x+2*n, y) })
		frames[n] = gsttest.Picture(format, ct.Noisy(view, 8, n))
	}
	return frames
}

func changed(frames []gsttest.Frame, change func(*gsttest.Frame)) []gsttest.Frame {
	out := append([]gsttest.Frame(nil), frames...)
	for i := range out {
		change(&out[i])
	}
	return out
}

// nameless returns a meta's fields without those that depend on the elements' names.
func nameless(fields gsttest.Fields) gsttest.Fields {
	fields = maps.Clone(fields)
	delete(fields, "by-element")
	delete(fields, "reference-timestamp") // as the frames' own times, which differ
	return fields
}

// sameResults compares our own metas, and the pixels if any are wanted.
func sameResults(t *testing.T, what string, got, want []gsttest.Frame) {
	t.Helper()
	for i := range want {
		if want[i].Data != nil && !bytes.Equal(got[i].Data, want[i].Data) {
			t.Errorf("%s: the pixels of frame %d differ", what, i)
			return
		}
		for name, fields := range want[i].Metas {
			if fields != nil && !reflect.DeepEqual(nameless(got[i].Metas[name]), nameless(fields)) {
				t.Errorf("%s: the %s of frame %d differs", what, name, i)
				return
			}
		}
	}
}

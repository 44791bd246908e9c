package elements

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

var effort = flag.Int("effort", 1, "multiplies the seeds of the random tests")

// dice draws settings and frames from a seed.
type dice struct{ *rand.Rand }

func newDice(seed int) dice { return dice{rand.New(rand.NewPCG(uint64(seed), 7))} }

func pick[T any](d dice, options ...T) T { return options[d.IntN(len(options))] }

// texts are usable values of the string properties.
var texts = map[string][]string{
	"zones":            {"", "all:0,0,1,1", "speck:0.5,0.5,0.5001,0.5001;corner:1,1 0.9,1 1,0", "a:0,0,0.5,1;b:0.5,0,1,1"},
	"ignore":           {"", "0,0,1,1", "0,0 1,0 0,1"},
	"zone-sensitivity": {"", "all:1", "a:0;b:1"},
	"lines":            {"", "across:0,0.5 1,0.5", "tiny:0,0 0.0001,0;bent:0,0 1,1 0,1"},
	"model":            {oldModel, slatesModel},
	"region":           {"", "0,0,1,1", "0.3,0.1,0.9,0.6", "0.999,0.999,1,1", "0,0.5,1,0.5000001"},
	"roi-type":         {"", "face"},
	"cuda-devices":     {"", "0", "1,0"},
}

// tunables returns an element's properties without those that choose the device.
func tunables(t *testing.T, factory string) []gstbridge.PropertyInfo {
	all, err := gstbridge.DescribeProperties(factory)
	if err != nil {
		t.Fatal(err)
	}
	return all[:slices.IndexFunc(all, func(p gstbridge.PropertyInfo) bool { return p.Name == "backend" })]
}

// value returns one that the property takes: an end of its range, a tiny one, or any of any magnitude.
func (d dice) value(p gstbridge.PropertyInfo) string {
	some := math.Pow(p.Max+1, d.Float64()*d.Float64()) - 1
	switch p.Kind {
	case gstbridge.ValueBool:
		return pick(d, "true", "false")
	case gstbridge.ValueSet:
		return pick(d, p.Choices...) + "+" + pick(d, p.Choices...)
	case gstbridge.ValueChoice:
		return pick(d, p.Choices...)
	case gstbridge.ValueNumber:
		switch p.Name { // which may not cross
		case "min-size":
			return pick(d, "-1", "0", "1e-300", "0.1")
		case "max-size":
			return pick(d, "-1", "0.1", "1")
		}
		return fmt.Sprint(max(pick(d, p.Min, p.Max, 0, 1e-300, 1e-30, 1e-6, some, some, some), p.Min))
	case gstbridge.ValueInteger:
		if p.Name == "cycles" { // a thousand take too long
			return pick(d, "-1", "1", "2", "5")
		}
		return strconv.Itoa(int(pick(d, p.Min, min(p.Max, 1<<62), max(some, p.Min))))
	}
	return pick(d, texts[p.Name]...)
}

// side returns a small length, one near a power of two, or any up to the most.
func (d dice) side(maximum int) int {
	return min(pick(d, 1+d.IntN(8), 8<<d.IntN(6)+d.IntN(3)-1, 1+d.IntN(maximum), 1+d.IntN(maximum)), maximum)
}

// shot returns a few frames of one format and size, each of which may show something else.
func (d dice) shot(maximum int) []gsttest.Frame {
	format, size := pick(d, compute.Formats...).Name, ct.Size(d.side(maximum), d.side(maximum))
	caps := pick(d, "", "", "interlace-mode=interleaved", "interlace-mode=mixed")
	seed, dx, dy, sigma := d.IntN(100), 8*d.NormFloat64(), 3*d.NormFloat64(), pick(d, 0, 2, 10, 80.0)
	pictures := []func(n int) grid.Grid{
		func(n int) grid.Grid {
			return ct.Noisy(ct.Panned(seed, size, dx*float64(n), dy*float64(n)), sigma, n)
		},
		func(n int) grid.Grid { return ct.Pasted(ct.Panned(seed, size, 0, 0), 2, 3*n, n, size.Height/3) },
		func(int) grid.Grid { return ct.Flat(size, pick(d, 0, 128, 255.0)) },
		func(n int) grid.Grid {
			return grid.Tabulate(size, func(x, y int) float64 { return float64((x + y + n) % 2 * 255) })
		},
	}
	frames, picture := make([]gsttest.Frame, 1+d.IntN(5)), pick(d, pictures...)
	for n := range frames {
		if d.IntN(6) == 0 {
			picture = pick(d, pictures...)
		}
		f := gsttest.Picture(format, picture(n))
		if d.IntN(10) == 0 { // also in alpha, and in the bits that the format leaves unused
			for i := range f.Data {
				f.Data[i] = byte(d.Uint32())
			}
		}
		f.Caps, f.Time = caps, pick(d, gsttest.Next, gsttest.Next, gsttest.Next, gsttest.Next, gsttest.NoTime, time.Duration(d.Int64N(1<<d.IntN(62))))
		if caps != "" {
			f.Flags = pick(d, 0, gsttest.Interlaced, gsttest.Interlaced|gsttest.TopFirst)
		}
		for range d.IntN(3) {
			f.Regions = append(f.Regions, gsttest.Region{Type: "face", X: d.side(maximum) - 1, Y: d.side(maximum) - 1, Width: d.side(maximum) - 1, Height: d.side(maximum)})
		}
		frames[n] = f
	}
	return frames
}

// wantFinite fails unless every number in the fields is.
func wantFinite(t *testing.T, fields gsttest.Fields) {
	t.Helper()
	for name, value := range fields {
		switch value := value.(type) {
		case gsttest.Fields:
			wantFinite(t, value)
		case float64:
			if !(math.Abs(value) < 1e30) {
				t.Errorf("%s is %v", name, value)
			}
		case []byte:
			floats := unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(value))), len(value)/4)
			if i := slices.IndexFunc(floats, func(v float32) bool { return !(v > -1e30 && v < 1e30) }); i >= 0 && name != "confidence" {
				t.Errorf("number %d of %s is %v", i, name, floats[i])
			}
		}
	}
}

// wantSound checks what holds of any frame with any settings.
func wantSound(t *testing.T, in, out gsttest.Frame) {
	t.Helper()
	if out.Shared && !bytes.Equal(out.Data, in.Data) {
		t.Error("the input was written to")
	}
	if !slices.EqualFunc(alpha(out), alpha(in), func(a, b *byte) bool { return *a == *b }) || out.Flags&^gsttest.Discont != in.Flags {
		t.Error("alpha or the flags changed")
	}
	if len(out.Regions) < len(in.Regions) || !slices.Equal(out.Regions[:len(in.Regions)], in.Regions) {
		t.Fatalf("the regions became %v", out.Regions)
	}
	for _, r := range out.Regions[len(in.Regions):] {
		if box := image.Rect(r.X, r.Y, r.X+r.Width, r.Y+r.Height); box.Empty() || !box.In(image.Rect(0, 0, in.Width, in.Height)) {
			t.Errorf("the region %v is no part of the frame", r)
		}
	}
	for _, fields := range out.Metas {
		wantFinite(t, fields)
	}
}

func TestEveryPropertyReadsBack(t *testing.T) {
	eachFactory(t, "cpu", func(t *testing.T, s subject) {
		d := newDice(0)
		element, err := gst.NewElement(s.factory)
		if err != nil {
			t.Fatal(err)
		}
		for _, p := range slices.Repeat(tunables(t, s.factory), 5) {
			value := d.value(p)
			if p.Name == "rate" { // a hundred frames for each take too long
				value = pick(d, "0.3", "1", "2.5", "100")
			}
			want := value
			if p.Kind == gstbridge.ValueChoice && p.Name != "grid-size" {
				want = strconv.Itoa(slices.Index(p.Choices, value))
			}
			if p.Kind == gstbridge.ValueSet { // the first choice is none
				first, second, _ := strings.Cut(value, "+")
				want = strconv.Itoa((1<<slices.Index(p.Choices, first) | 1<<slices.Index(p.Choices, second)) >> 1)
			}
			element.SetArg(p.Name, value)
			if got, err := element.GetProperty(p.Name); fmt.Sprint(got) != want {
				t.Errorf("%s=%s reads %v, %v", p.Name, value, got, err)
			}
		}
	})
}

// A solver that diverges leaves no trace in codes but a wrong picture.
func TestAnySettingsDenoiseTowardsTheMean(t *testing.T) {
	for _, backend := range backends {
		properties := tunables(t, "mgdenoise")
		for seed := range map[string]int{"cpu": 150, "cuda": 3}[backend] * *effort {
			d, launch := newDice(seed), "mgdenoise backend="+backend
			for _, p := range properties {
				launch += " " + p.Name + "=" + d.value(p)
			}
			h := gsttest.New(t, launch+" output="+pick(d, "video", "split"))
			for _, in := range clip(pick(d, compute.Formats...).Name, ct.Size(50, 38), 3) {
				before, after := in.Color(0), h.Push(in).Color(0)
				spread := ct.RMS(before, ct.Flat(in.Size, ct.Mean(before)))
				if moved, drift := ct.RMS(after, before)/spread, (ct.Mean(after)-ct.Mean(before))/spread; moved > 1.2 || math.Abs(drift) > 0.5 {
					t.Errorf("%s: %s moved by %.2f of its deviation, and its mean by %.2f", launch, in.Format.Name, moved, drift)
				}
			}
			h.Close()
		}
	}
}

// Two instances get the same random frames and settings, one of them in a random layout and on every core.
func TestRandomStreams(t *testing.T) {
	for _, backend := range backends {
		seeds, maximum := 25, 200
		if backend == "cuda" {
			seeds, maximum = 2, 40
		}
		eachFactory(t, backend, func(t *testing.T, s subject) {
			properties := tunables(t, s.factory)
			for seed := range seeds * *effort {
				t.Run(strconv.Itoa(seed), func(t *testing.T) { playRandomly(t, s, properties, newDice(seed), maximum) })
			}
		})
	}
}

func playRandomly(t *testing.T, s subject, properties []gstbridge.PropertyInfo, d dice, maximum int) {
	plain, odd := gsttest.New(t, s.launch+" n-threads=1"), gsttest.New(t, s.launch)
	var story []string
	defer func() {
		if t.Failed() {
			t.Logf("after %q", story)
		}
	}()
	change := func(count int) {
		for range count {
			p := pick(d, properties...)
			value := d.value(p)
			story = append(story, p.Name+"="+value)
			plain.Set(s.factory, p.Name, value)
			odd.Set(s.factory, p.Name, value)
		}
	}
	change(d.IntN(2 * len(properties)))
	plain.Restart()
	odd.Restart()
	for _, in := range slices.Concat(d.shot(maximum), d.shot(maximum)) {
		change(pick(d, 0, 0, 1, 3))
		story = append(story, fmt.Sprint(in.Format.Name, in.Size, in.Caps, in.Flags))
		if s.factory == "mgframerate" {
			in.Caps = ""
		}
		want := plain.Submit(in)
		if !s.queues {
			wantSound(t, in, want[0])
		}
		wantFinite(t, plain.Stats(s.factory))
		in.Layout, in.Padding = pick(d, gsttest.Padded, gsttest.Separate), 1+d.IntN(70)
		if sameResults(t, fmt.Sprint("padded by ", in.Padding), odd.Submit(in), want); t.Failed() {
			return
		}
	}
	for _, message := range slices.Concat(plain.Messages("mgflow-motion"), plain.Messages("eigenmatch")) {
		wantFinite(t, message)
	}
	if slices.ContainsFunc(plain.Warnings, func(w string) bool {
		return !strings.Contains(w, "wholly under ignore") && !strings.Contains(w, "no such zone")
	}) {
		t.Errorf("warned: %q", plain.Warnings)
	}
}

package eigen

import (
	"fmt"
	"math"
	"runtime"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
	"github.com/mgvision/mgvision/internal/vision/area"
)

type lesson struct {
	name     string
	pictures []grid.Grid
}

func train(r *ct.Rig, o Options, labels ...lesson) (*Model, Report) {
	trainer, err := NewTrainer(r.Device, o)
	r.Must(err)
	defer trainer.Close()
	for _, l := range labels {
		for i, picture := range l.pictures {
			r.Must(trainer.Add(l.name, fmt.Sprint("view ", i), r.Gray("GRAY8", picture), compute.Colorimetry{}))
		}
	}
	model, report, err := trainer.Finish()
	r.Must(err)
	r.Cleanup(model.Release)
	return model, report
}

func matcher(r *ct.Rig, model *Model) *Matcher {
	m, err := NewMatcher(model, r.Device)
	r.Must(err)
	r.Cleanup(m.Close)
	return m
}

func match(r *ct.Rig, m *Matcher, frame *compute.Frame, colors compute.Colorimetry) (out Result) {
	r.Must(m.Process(frame, colors, []area.Rect{m.Model().Region}))
	r.Must(r.Device.Wait())
	m.Result(0, -1, &out)
	return out
}

var frameSize = ct.Size(160, 120)

func scene(seed int, dx float64) grid.Grid { return ct.Panned(seed, frameSize, dx, 0) }

// studio has a label of each awkward kind.
func studio() []lesson {
	return []lesson{
		{"pan", []grid.Grid{scene(1, 0), scene(1, 2), scene(1, 4), scene(1, 6), scene(1, 8)}},
		{"één", []grid.Grid{scene(2, 0)}},
		{"twins", []grid.Grid{scene(3, 0), scene(3, 0), scene(3, 0)}},
		{"black", []grid.Grid{ct.Flat(frameSize, 0)}},
		{"gray", []grid.Grid{ct.Flat(frameSize, 128), ct.Flat(frameSize, 128)}},
	}
}

func TestKnownAndUnknownPictures(t *testing.T) {
	r := ct.New(t)
	model, report := train(r, DefaultOptions(), studio()...)
	if report.Pictures != 10 || report.Accepted != 10 {
		t.Errorf("the report is %+v", report)
	}
	m := matcher(r, model)
	for name, c := range map[string]struct {
		picture     grid.Grid
		label, view string
	}{
		"between two views": {scene(1, 5.7), "pan", "view 3"},
		"dimmed and noisy":  {ct.Noisy(ct.Scaled(scene(2, 0), 0.5), 6, 1), "één", "view 0"},
		"a duplicate":       {scene(3, 0.3), "twins", "view 0"},
		"noisy black":       {ct.Noisy(ct.Flat(frameSize, 2), 3, 1), "black", "view 0"},
		"gray":              {ct.Flat(frameSize, 125), "gray", "view 0"},
		"dark gray":         {ct.Flat(frameSize, 50), "", ""},
		"white":             {ct.Flat(frameSize, 255), "", ""},
		"a stranger":        {scene(4, 0), "", ""},
		"noise":             {ct.Noisy(ct.Flat(frameSize, 128), 70, 1), "", ""},
	} {
		got := match(r, m, r.Gray("GRAY8", c.picture), compute.Colorimetry{})
		if got.Label != c.label || c.label != "" && got.View != c.view || !(got.Error > 0 && got.Margin > 0) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestTwelveBitsInSixteenAreNotFlat(t *testing.T) {
	r := ct.New(t)
	model, _ := train(r, DefaultOptions(), studio()...)
	m := matcher(r, model)
	for _, c := range []struct {
		picture grid.Grid
		label   string
	}{
		{ct.Scaled(scene(2, 0), 257), "één"}, {ct.Scaled(scene(2, 0), 16), "één"}, {ct.Scaled(scene(2, 0), 4), "één"},
		{ct.Scaled(scene(4, 0), 16), ""}, {ct.Noisy(ct.Flat(frameSize, 600), 200, 1), "black"},
	} {
		if got := match(r, m, r.Gray("GRAY16_LE", c.picture), compute.Colorimetry{}); got.Label != c.label {
			t.Errorf("with a mean of %.0f, got %+v; want %q", ct.Mean(c.picture), got, c.label)
		}
	}
}

func TestOneLabel(t *testing.T) {
	for _, l := range studio() {
		r := ct.New(t)
		model, _ := train(r, DefaultOptions(), l)
		m := matcher(r, model)
		own, other := match(r, m, r.Gray("GRAY8", l.pictures[0]), compute.Colorimetry{}), match(r, m, r.Gray("GRAY8", scene(9, 0)), compute.Colorimetry{})
		if own.Label != l.name || own.Error > 1e-3 || own.Margin <= 0 || other.Label != "" || other.Nearest != l.name || other.Error < 0.5 {
			t.Errorf("%s: its own picture gives %+v, and another %+v", l.name, own, other)
		}
	}
}

// The error comes from products with the raw picture. Here it is taken the long way.
func TestErrorIsThatOfTheReconstruction(t *testing.T) {
	r, size := ct.New(t), ct.Size(20, 15)
	small := func(dx float64) grid.Grid {
		return ct.Panned(1, size, dx, 0).Map(func(_, _ int, value float64) float64 { return math.Round(value) })
	}
	model, _ := train(r, Options{size, 2, area.Whole}, lesson{"pan", []grid.Grid{small(0), small(1), small(2), small(3)}})
	got, l := match(r, matcher(r, model), r.Gray("GRAY8", small(7)), compute.Colorimetry{}), &model.Labels[0]
	probe := make([]int16, size.Area())
	for i, value := range small(7).Values {
		probe[i] = int16(value * codesPerStep)
	}
	x, want := newSample("", probe), 0.0
	for i := range probe {
		rebuilt := l.head[0] * float64(model.Picture(0, 0)[i])
		for k, c := range got.Coefficients {
			for j := range 2 {
				rebuilt += float64(c) * l.whiten[2*k+j] * float64(model.Picture(0, 1+j)[i])
			}
		}
		want += math.Pow(x.at(i)-rebuilt, 2) / float64(len(probe))
	}
	if len(got.Coefficients) != 2 || math.Abs(got.Error-want) > 1e-6 {
		t.Errorf("got %+v, want an error of %g", got, want)
	}
}

func TestOnePictureInEveryFormatRangeAndMatrix(t *testing.T) {
	r := ct.New(t)
	paint := func(format *compute.Format, size compute.Size, colors compute.Colorimetry) *compute.Frame {
		return r.Frame(format.Name, size, func(i int, size compute.Size) grid.Grid {
			m := colors.FromRGB(format)[i]
			return grid.Tabulate(size, func(x, _ int) float64 { // color bars
				bar := 8 * x / size.Width
				return 0.75*float64(m[0]*float32(bar>>1&1)+m[1]*float32(bar>>2)+m[2]*float32(bar&1)) + float64(m[3])
			})
		})
	}
	trainer, err := NewTrainer(r.Device, DefaultOptions())
	r.Must(err)
	defer trainer.Close()
	r.Must(trainer.Add("bars", "", paint(compute.FormatNamed("RGB"), frameSize, compute.Colorimetry{}), compute.Colorimetry{}))
	model, _, err := trainer.Finish()
	r.Must(err)
	defer model.Release()
	m := matcher(r, model)
	for _, format := range compute.Formats {
		for _, colors := range []compute.Colorimetry{{}, {Kr: 0.2126, Kb: 0.0722}, {Kr: 0.2627, Kb: 0.0593, FullRange: true}} {
			if format.Model == compute.Gray {
				colors = compute.Colorimetry{}
			}
			if got := match(r, m, paint(format, ct.Size(384, 90), colors), colors); got.Error > 1e-3 {
				t.Errorf("%s with %+v has an error of %.4f", format.Name, colors, got.Error)
			}
		}
	}
}

func TestRegionsAndFields(t *testing.T) {
	r, o := ct.New(t), DefaultOptions()
	o.Region = area.Rect{Left: 0.75, Right: 1, Bottom: 1.0 / 3}
	model, _ := train(r, o, lesson{"logo", []grid.Grid{ct.Pasted(scene(1, 0), 7, 120, 0, 40)}})
	m := matcher(r, model)
	frame := r.Gray("GRAY8", ct.Pasted(ct.Pasted(scene(2, 0), 7, 120, 0, 40), 7, 0, 80, 40).Map(func(_, y int, value float64) float64 {
		return value * float64(1-y%2) // the bottom field is black
	}))
	frame.Interlaced = true
	parts := []area.Rect{model.Region, area.Whole, {Top: 2.0 / 3, Right: 0.25, Bottom: 1}, {Left: 0.99999, Right: 1, Bottom: 1e-9}}
	r.Must(m.Process(frame, compute.Colorimetry{}, parts))
	r.Must(r.Device.Wait())
	for i, want := range []string{"logo", "", "logo", ""} {
		var got Result
		if m.Result(i, 0.15, &got); got.Label != want || math.IsNaN(got.Error) {
			t.Errorf("part %d gives %+v", i, got)
		}
	}
}

func TestALongVideoKeepsItsVarietyInBoundedMemory(t *testing.T) {
	r := ct.New(t)
	trainer, err := NewTrainer(r.Device, DefaultOptions())
	r.Must(err)
	defer trainer.Close()
	var frames []*compute.Frame
	for seed := range 7 {
		frames = append(frames, r.Gray("GRAY8", ct.Noisy(ct.Panned(1, ct.Size(40, 40), 0, 0), 2, seed)))
	}
	glimpse := r.Gray("GRAY8", scene(2, 0))
	var heap [2]runtime.MemStats
	for n := range 20000 {
		frame := frames[n%len(frames)]
		if n == 5001 {
			frame = glimpse
		}
		r.Must(trainer.Add("video", fmt.Sprint(n), frame, compute.Colorimetry{}))
		if n%10000 == 9999 {
			runtime.GC()
			runtime.ReadMemStats(&heap[n/10000])
		}
	}
	model, _, err := trainer.Finish()
	r.Must(err)
	defer model.Release()
	if got := match(r, matcher(r, model), glimpse, compute.Colorimetry{}); got.View != "5001" || heap[1].HeapAlloc > heap[0].HeapAlloc+1<<20 {
		t.Errorf("got %+v, with a heap that went from %d to %d", got, heap[0].HeapAlloc, heap[1].HeapAlloc)
	}
}

func TestLookAlikesAreReportedFirst(t *testing.T) {
	labels := append(studio(), lesson{"copy", []grid.Grid{scene(1, 0.2), scene(1, 8.2)}})
	_, report := train(ct.New(t), DefaultOptions(), labels...)
	if c := report.Confusions[0]; c.Mistakes == 0 || c.Label+c.With != "copypan" && c.Label+c.With != "pancopy" || report.Nearest == report.Pictures {
		t.Errorf("got %+v", report)
	}
}

func TestAFrameAllocatesNothing(t *testing.T) {
	r := ct.New(t)
	model, _ := train(r, DefaultOptions(), studio()...)
	m, frame, parts := matcher(r, model), r.Gray("GRAY8", scene(1, 0)), []area.Rect{area.Whole}
	var got Result
	if allocations := testing.AllocsPerRun(5, func() {
		r.Must(m.Process(frame, compute.Colorimetry{}, parts))
		m.Result(0, -1, &got)
	}); allocations != 0 {
		t.Errorf("%g allocations a frame", allocations)
	}
}

// BenchmarkLabels shows that training and matching take time in proportion to the labels.
func BenchmarkLabels(b *testing.B) {
	for _, count := range []int{100, 1000} {
		labels := make([]lesson, count)
		for i := range labels {
			labels[i].name = fmt.Sprint(i)
			for dx := range 5 {
				labels[i].pictures = append(labels[i].pictures, ct.Panned(i, ct.Size(32, 32), float64(dx), 0))
			}
		}
		b.Run(fmt.Sprint("train/", count), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				train(ct.New(b), DefaultOptions(), labels...)
			}
		})
		b.Run(fmt.Sprint("match/", count), func(b *testing.B) {
			r := ct.New(b)
			model, _ := train(r, DefaultOptions(), labels...)
			m, frame := matcher(r, model), r.Gray("GRAY8", labels[0].pictures[0])
			for b.Loop() {
				match(r, m, frame, compute.Colorimetry{})
			}
			b.ReportMetric(float64(len(model.image)), "model-bytes")
		})
	}
}

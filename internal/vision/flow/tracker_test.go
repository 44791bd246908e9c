package flow

import (
	"fmt"
	"image"
	"math"
	"slices"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

var presets = map[string]Preset{"fast": Fast, "balanced": Balanced, "best": Best, "reference-rt": ReferenceRT, "reference": Reference}

type result struct {
	u, v, confidence grid.Grid
	Summary
}

func with(preset Preset) Settings {
	s := Defaults()
	s.Preset = preset
	return s
}

// follow returns the flow into the last of the pictures.
func follow(t *testing.T, format string, s Settings, pictures ...grid.Grid) (out result) {
	r, size := ct.New(t), pictures[0].Size
	tracker, err := NewTracker(r.Device, compute.FormatNamed(format), size)
	r.Must(err)
	defer tracker.Close()
	vectors, confidence := r.Arena.Vectors(size), r.Arena.Plane(size)
	for _, picture := range pictures {
		r.Must(tracker.Process(r.Gray(format, picture), s))
		tracker.Export(vectors, confidence, 1)
		r.Must(r.Device.Wait())
		out.Summary = tracker.Summarize()
	}
	out.u, out.v, out.confidence = r.Read(vectors.U), r.Read(vectors.V), r.Read(confidence)
	return out
}

// miss returns the mean endpoint error in an area that moves as one.
func (r result) miss(area image.Rectangle, u, v float64) float64 {
	return ct.Mean(grid.Tabulate(ct.Size(area.Dx(), area.Dy()), func(x, y int) float64 {
		return math.Hypot(r.u.At(area.Min.X+x, area.Min.Y+y)-u, r.v.At(area.Min.X+x, area.Min.Y+y)-v)
	}))
}

func whole(size compute.Size) image.Rectangle { return image.Rect(0, 0, size.Width, size.Height) }

func TestPansInChangingLight(t *testing.T) {
	size := ct.Size(320, 200)
	for name, preset := range presets {
		for _, c := range []struct{ u, v, gain float64 }{{3, -2, 1}, {0.3, 0.6, 0.6}, {-31.5, 12, 1.1}} {
			got := follow(t, "GRAY8", with(preset), ct.Panned(1, size, 0, 0), ct.Scaled(ct.Panned(1, size, c.u, c.v), c.gain))
			if miss := got.miss(whole(size), c.u, c.v); miss > 0.25 || got.Cut || math.Hypot(got.Camera[0][0]-c.u, got.Camera[1][0]-c.v) > 0.2 {
				t.Errorf("%s, %+v: off by %.2f, with %+v", name, c, miss, got.Summary)
			}
		}
	}
}

func TestLongPanAt1080pThatTurnsAround(t *testing.T) {
	size := ct.Size(1920, 1080)
	here, there := ct.Panned(1, size, 0, 0), ct.Panned(1, size, 90, -30)
	for _, preset := range []Preset{Fast, Balanced} {
		if miss := follow(t, "GRAY8", with(preset), here, there, here).miss(whole(size), -90, 30); miss > 0.3 {
			t.Errorf("preset %d is off by %.2f", preset, miss)
		}
	}
}

func TestSmallObjectsThatMoveFurtherThanTheirSize(t *testing.T) {
	size := ct.Size(640, 360)
	ground := ct.Panned(1, size, 0, 0)
	for _, preset := range []Preset{Balanced, Best} {
		got := follow(t, "GRAY8", with(preset), ct.Pasted(ground, 2, 200, 150, 56), ct.Pasted(ground, 2, 258, 130, 56))
		object, rest := got.miss(image.Rect(212, 162, 244, 194), 58, -20), got.miss(image.Rect(350, 0, 640, 360), 0, 0)
		if object > 8 || rest > 0.05 || math.Hypot(got.Camera[0][0], got.Camera[1][0]) > 0.05 {
			t.Errorf("preset %d: the object is off by %.1f and the rest by %.2f, with %+v", preset, object, rest, got.Summary)
		}
	}
}

func TestNoiseIsNotFollowed(t *testing.T) {
	size := ct.Size(320, 200)
	got := follow(t, "GRAY8", Defaults(), ct.Noisy(ct.Panned(1, size, 0, 0), 20, 1), ct.Noisy(ct.Panned(1, size, 4, 1), 20, 2))
	if miss := got.miss(whole(size), 4, 1); miss > 0.4 || got.Cut {
		t.Errorf("off by %.2f, with %+v", miss, got.Summary)
	}
	if got := follow(t, "GRAY8", Defaults(), ct.Noisy(ct.Flat(size, 20), 6, 1), ct.Noisy(ct.Flat(size, 20), 6, 2)); got.Cut || ct.Mean(got.confidence) > 50 || got.miss(whole(size), 0, 0) > 1.5 {
		t.Errorf("noise alone has a confidence of %.0f and a flow of %.2f, with %+v", ct.Mean(got.confidence), got.miss(whole(size), 0, 0), got.Summary)
	}
}

func TestTwelveBitsInSixteen(t *testing.T) {
	size := ct.Size(320, 200)
	ground := ct.Panned(1, size, 0, 0)
	miss := func(gain float64) float64 {
		from, to := ct.Pasted(ground, 2, 100, 60, 80), ct.Pasted(ground, 2, 105, 62, 80)
		return follow(t, "GRAY16_LE", Defaults(), ct.Scaled(from, gain), ct.Scaled(to, gain)).miss(image.Rect(104, 64, 176, 136), 5, 2)
	}
	if full, part := miss(257), miss(16); full > 0.3 || part > full+0.1 {
		t.Errorf("off by %.2f at full range, and by %.2f with 12 bits", full, part)
	}
}

func TestConfidenceIsLowWhereContentIsCoveredOrLeaves(t *testing.T) {
	size := ct.Size(320, 200)
	got := follow(t, "GRAY8", Defaults(), ct.Pasted(ct.Panned(1, size, 0, 0), 2, 100, 60, 80), ct.Pasted(ct.Panned(1, size, -12, 0), 2, 104, 60, 80))
	column := func(x int) float64 {
		return ct.Mean(grid.Tabulate(ct.Size(4, 60), func(i, j int) float64 { return got.confidence.At(x+i, 70+j) }))
	}
	if leaving, covered, seen := column(0), column(186), column(260); leaving > 10 || covered > seen/2 || seen < 180 {
		t.Errorf("%.0f where it leaves, %.0f where it is covered, %.0f elsewhere", leaving, covered, seen)
	}
}

func TestACutIsAFreshStart(t *testing.T) {
	size := ct.Size(320, 200)
	letterboxed := func(seed int, dx float64) grid.Grid {
		return ct.Panned(seed, size, dx, 0).Map(func(_, y int, value float64) float64 {
			if y < 28 || y >= 172 {
				return 0
			}
			return value
		})
	}
	pictures := []grid.Grid{letterboxed(1, 0), letterboxed(1, 9), letterboxed(2, 0), letterboxed(2, -3)}
	for name, preset := range presets {
		if got := follow(t, "GRAY8", with(preset), pictures[:3]...); !got.Cut || got.miss(whole(size), 0, 0) != 0 || ct.Mean(got.confidence) != 0 {
			t.Errorf("%s: the cut has %+v", name, got.Summary)
		}
	}
	got, fresh := follow(t, "GRAY8", Defaults(), pictures...), follow(t, "GRAY8", Defaults(), pictures[2:]...)
	if got.Cut || !slices.Equal(got.u.Values, fresh.u.Values) {
		t.Error("the frame after the cut differs from a fresh tracker's")
	}
}

func TestAnySizeAndWeightsGiveFiniteVectors(t *testing.T) {
	for name, preset := range presets {
		for _, size := range []compute.Size{ct.Size(1, 1), ct.Size(2, 3), ct.Size(65, 63), ct.Size(700, 8)} {
			for _, weights := range [][2]float64{{-1, -1}, {0, 0}, {1e4, 0}, {0, 1e4}} {
				s := Settings{preset, weights[0], weights[1]}
				got := follow(t, "GRAY8", s, ct.Noisy(ct.Panned(1, size, 0, 0), 3, 1), ct.Panned(1, size, 1, 0))
				if miss := got.miss(whole(size), 0, 0); !(miss < 1e5) || math.IsNaN(got.Mismatch+ct.Mean(got.confidence)) {
					t.Errorf("%s, %v, weights %v: a mean length of %g, with %+v", name, size, weights, miss, got.Summary)
				}
			}
		}
	}
}

// Without its coarse grids, damped Jacobi cannot carry the flow across a blank area in so few sweeps.
func TestVCyclesFillABlankArea(t *testing.T) {
	r, size := ct.New(t), ct.Size(128, 128)
	framed := func(dx float64) compute.Plane {
		return r.Plane(ct.Panned(1, size, dx, 0).Map(func(x, y int, value float64) float64 {
			return 128 + (value-128)*min(max(math.Hypot(float64(x)-dx-64, float64(y-64))/8-5, 0), 1)
		}))
	}
	light := r.Arena.Bytes(32)
	r.Device.Upload(light, compute.AsBytes([]compute.Light{{Gain: 1, Unit: 1}}))
	pair := compute.Pair{From: framed(0), To: framed(0.5), Flow: r.Arena.Vectors(size), Light: light, Slope: r.Arena.Bytes(16)}
	f := fas{device: r.Device, arena: r.Arena}
	f.reserve(size)
	f.solve(pair, r.Arena.Vectors(size), plans[Reference], 10)
	if u := r.Read(pair.Flow.U).At(64, 64); math.Abs(u-0.5) > 0.05 {
		t.Errorf("the middle has %.2f for 0.5", u)
	}
}

func TestAFrameAllocatesNothing(t *testing.T) {
	for name, preset := range presets {
		r, size := ct.New(t), ct.Size(160, 120)
		in := r.Frame("RGBA", size, func(int, compute.Size) grid.Grid { return ct.Shapes(size) })
		out, vectors := r.Frame("RGBA", size, nil), r.Arena.Vectors(size)
		tracker, err := NewTracker(r.Device, in.Format, size)
		r.Must(err)
		frame := func() {
			r.Must(tracker.Process(in, with(preset)))
			tracker.Export(vectors, compute.Plane{}, 1)
			r.Must(tracker.DrawColors(out, in, compute.Colorimetry{}, 1))
			r.Must(r.Device.Wait())
			tracker.Summarize()
		}
		frame()
		if allocations := testing.AllocsPerRun(3, frame); allocations != 0 {
			t.Errorf("%s: %g allocations a frame", name, allocations)
		}
		tracker.Close()
	}
}

func TestPresetsChangeBetweenFrames(t *testing.T) {
	r, size := ct.New(t), ct.Size(320, 200)
	tracker, err := NewTracker(r.Device, compute.FormatNamed("GRAY8"), size)
	r.Must(err)
	defer tracker.Close()
	for n, preset := range []Preset{Fast, Fast, Best, Best, Fast, Reference, Balanced} {
		r.Must(tracker.Process(r.Gray("GRAY8", ct.Panned(1, size, float64(2*n), 0)), with(preset)))
		r.Must(r.Device.Wait())
		if got := fmt.Sprintf("%.1f", tracker.Summarize().Camera[0][0]); n > 0 && got != "2.0" {
			t.Errorf("frame %d moved by %s", n, got)
		}
	}
}

func TestEachFieldIsFollowed(t *testing.T) {
	r, size := ct.New(t), ct.Size(320, 201)
	tracker, err := NewTracker(r.Device, compute.FormatNamed("GRAY8"), size)
	r.Must(err)
	defer tracker.Close()
	for n := range 2 {
		fields := [2]grid.Grid{ct.Panned(1, size, float64(2*n), 0), ct.Panned(1, size, float64(6*n+1), float64(3*n))}
		frame := r.Gray("GRAY8", grid.Tabulate(size, func(x, y int) float64 { return fields[y%2].At(x, y) }))
		frame.Interlaced = true
		r.Must(tracker.Process(frame, Defaults()))
	}
	fine, coarse := r.Arena.Vectors(size), r.Arena.Vectors(size.Half())
	tracker.Export(fine, compute.Plane{}, 1)
	tracker.Export(coarse, compute.Plane{}, 2)
	for name, c := range map[string]struct {
		u, v compute.Plane
		want [2]float64
	}{
		"top":    {fine.U.Field(0, 2), fine.V.Field(0, 2), [2]float64{2, 0}},
		"bottom": {fine.U.Field(1, 2), fine.V.Field(1, 2), [2]float64{6, 3}},
		"both":   {coarse.U, coarse.V, [2]float64{4, 1.5}},
	} {
		if miss := (result{u: r.Read(c.u), v: r.Read(c.v)}).miss(whole(c.u.Size()), c.want[0], c.want[1]); miss > 0.3 {
			t.Errorf("%s: off by %.2f", name, miss)
		}
	}
}

// In a drive ahead the edges of the picture leave the frame, and a plain road has little to follow.
func TestAZoomReachesPlainAndLeavingParts(t *testing.T) {
	const zoom = 0.1
	size := ct.Size(480, 240)
	scene := ct.Panned(1, size, 0, 0).Map(func(_, y int, value float64) float64 {
		return 100 + (value-100)*min(max(float64(170-y)/20, 0.02), 1)
	})
	nearer := scene.Map(func(x, y int, _ float64) float64 {
		return scene.Bilinear(240+float64(x-240)/(1+zoom), 120+float64(y-120)/(1+zoom))
	})
	for _, preset := range []Preset{Fast, Balanced, Best} {
		got := follow(t, "GRAY8", with(preset), ct.Noisy(scene, 1.5, 1), ct.Noisy(nearer, 1.5, 2))
		if miss := ct.Mean(got.u.Map(func(x, y int, u float64) float64 {
			return math.Hypot(u-zoom*float64(x-240), got.v.At(x, y)-zoom*float64(y-120))
		})); miss > 0.5 {
			t.Errorf("preset %d is off by %.2f", preset, miss)
		}
	}
}

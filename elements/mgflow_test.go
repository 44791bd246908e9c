package elements

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/mgvision/mgvision/elements/internal/flowresult"
	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

// terrain returns a view of an endless seeded texture with detail at every scale, moved by (dx, dy).
func terrain(size compute.Size, seed, dx, dy int) grid.Grid {
	const side = 128
	noise := ct.Noisy(ct.Flat(ct.Size(side+1, side+1), 0), 20, seed)
	return grid.Tabulate(size, func(x, y int) float64 {
		value := 128.0
		for _, scale := range []float64{3, 7, 17, 41} {
			value += noise.Bilinear(math.Mod(float64(x-dx+1000)/scale, side), math.Mod(float64(y-dy+1000)/scale, side))
		}
		return min(max(value, 16), 235)
	})
}

// pan returns frames of a terrain that moves by (dx, dy) from each to the next.
func pan(format string, size compute.Size, seed, dx, dy, count int) []gsttest.Frame {
	frames := make([]gsttest.Frame, count)
	for n := range frames {
		frames[n] = gsttest.Picture(format, terrain(size, seed, n*dx, n*dy))
	}
	return frames
}

func mustReadFlow(t *testing.T, held gsttest.Held) *Flow {
	t.Helper()
	f, err := ReadFlow(held.Buffer())
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// flows returns the meta of each frame.
func flows(t *testing.T, h *gsttest.Harness, frames []gsttest.Frame) (all []*Flow) {
	t.Helper()
	for _, frame := range frames {
		held := h.Hold(frame)
		all = append(all, mustReadFlow(t, held))
		held.Release()
	}
	return all
}

// wantShift fails unless all vectors are finite, and those whose content stays in view are (dx, dy).
func wantShift(t *testing.T, what string, f *Flow, dx, dy float64) {
	t.Helper()
	var miss, confidence, count float64
	for i := range f.Width * f.Height {
		u, v := f.At(i%f.Width, i/f.Width)
		distance := math.Hypot(float64(u)-dx, float64(v)-dy)
		if math.IsNaN(distance) || math.IsInf(distance, 0) {
			t.Fatalf("%s: vector %d is (%v, %v)", what, i, u, v)
		}
		x, y := float64(i%f.Width)+dx/float64(f.GridSize), float64(i/f.Width)+dy/float64(f.GridSize)
		if x >= 0 && y >= 0 && x < float64(f.Width) && y < float64(f.Height) {
			miss, confidence, count = miss+distance, confidence+float64(f.Confidence[i]), count+1
		}
	}
	if miss/count > 0.25 || confidence/count < 64 || math.Hypot(f.GlobalX-dx, f.GlobalY-dy) > 0.25 || f.SceneCut {
		t.Errorf("%s: (%v, %v) is missed by %.2f with a confidence of %.0f; global (%.2f, %.2f), cut %v",
			what, dx, dy, miss/count, confidence/count, f.GlobalX, f.GlobalY, f.SceneCut)
	}
}

// isBlank reports whether a meta is that of a frame with no predecessor.
func isBlank(f *Flow) bool {
	return !slices.ContainsFunc(f.Vectors, func(v float32) bool { return v != 0 }) &&
		slices.Max(f.Confidence) == 0 && f.GlobalX == 0 && f.GlobalY == 0
}

func eachBackend(t *testing.T, test func(t *testing.T, mgflow string)) {
	for _, backend := range backends {
		t.Run(backend, func(t *testing.T) { test(t, "mgflow backend="+backend) })
	}
}

var medium = ct.Size(203, 141)

func TestFlowOfAShiftAtEveryGridSize(t *testing.T) {
	eachBackend(t, func(t *testing.T, mgflow string) {
		h, frames := gsttest.New(t, mgflow), pan("NV12", medium, 1, 3, -2, 6)
		if first := flows(t, h, frames[:1])[0]; !isBlank(first) || first.SceneCut {
			t.Error("the first frame has motion, or is a cut")
		}
		for i, side := range []int{1, 2, 4, 8, 1} { // a change while playing keeps the history
			h.Set("mgflow", "grid-size", fmt.Sprint(side))
			f := flows(t, h, frames[1+i:][:1])[0]
			if f.GridSize != side || f.Width != (medium.Width+side-1)/side || f.Height != (medium.Height+side-1)/side {
				t.Errorf("grid-size=%d gave %dx%d vectors %d apart", side, f.Width, f.Height, f.GridSize)
			}
			wantShift(t, fmt.Sprint("grid-size=", side), f, 3, -2)
			if stats := h.Stats("mgflow"); stats["global-x"] != f.GlobalX || stats["global-y"] != f.GlobalY {
				t.Errorf("the stats are %v", stats)
			}
		}
	})
}

func TestFlowSettingsReachTheSolver(t *testing.T) {
	frames, seen := pan("GRAY8", medium, 1, 3, -2, 2), map[string]string{}
	for _, options := range []string{"", "preset=fast", "preset=best", "preset=reference-rt", "preset=reference", "gradient-weight=0", "smoothness=20"} {
		f := flows(t, gsttest.New(t, "mgflow backend=cpu "+options), frames)[1]
		wantShift(t, options, f, 3, -2)
		vectors := string(compute.AsBytes(f.Vectors))
		if other, same := seen[vectors]; same {
			t.Errorf("%q gives the vectors of %q", options, other)
		}
		seen[vectors] = options
	}
}

func TestFlowStaysFiniteAtTheEndsOfItsRanges(t *testing.T) {
	frames := append(pan("GRAY8", small, 1, 3, -2, 2), slices.Repeat([]gsttest.Frame{gsttest.Picture("GRAY8", ct.Flat(small, 0))}, 3)...)
	for _, preset := range []string{"balanced", "reference-rt"} {
		for _, weights := range [][2]int{{0, 0}, {1000, 0}, {0, 10000}, {1000, 10000}} {
			launch := fmt.Sprintf("mgflow backend=cpu output=arrows max-motion=0 preset=%s gradient-weight=%d smoothness=%d", preset, weights[0], weights[1])
			for i, f := range flows(t, gsttest.New(t, launch), frames) {
				if slices.ContainsFunc(f.Vectors, func(v float32) bool { return !(math.Abs(float64(v)) < math.MaxFloat32) }) {
					t.Errorf("%s: frame %d has vectors that are not finite", launch, i)
				}
			}
		}
	}
}

func TestFlowOfAPanWhoseWarmStartPointsOffTheFrame(t *testing.T) {
	size := ct.Size(640, 360)
	frames := pan("GRAY8", size, 1, 60, 0, 4)
	got := flows(t, gsttest.New(t, "mgflow backend=cpu grid-size=2"), append(frames, frames[2]))
	for _, f := range got[1:4] {
		wantShift(t, "the pan", f, 60, 0)
	}
	wantShift(t, "its reversal", got[4], -60, 0)
}

func TestFlowAfterACutEqualsAFreshInstances(t *testing.T) {
	eachBackend(t, func(t *testing.T, mgflow string) {
		mgflow += " output=color" // whose scale is history too
		h, after := gsttest.New(t, mgflow), pan("I420", medium, 2, -1, 2, 3)
		h.PushAll(pan("I420", medium, 1, 9, 0, 3))
		cut := h.Hold(after[0])
		if f := mustReadFlow(t, cut); !f.SceneCut || !isBlank(f) {
			t.Errorf("scene-cut is %v, and blank %v", f.SceneCut, isBlank(f))
		}
		got, want := append([]gsttest.Frame{cut.Frame()}, h.PushAll(after[1:])...), gsttest.New(t, mgflow).PushAll(after)
		want[0].Metas = nil
		sameResults(t, "after a cut", got, want)

		at, cuts := uint64(3*gsttest.FrameTime), h.Messages("mgflow-cut")
		if len(cuts) != 1 || cuts[0]["timestamp"] != at || cuts[0]["stream-time"] != at || cuts[0]["running-time"] != at ||
			cuts[0]["duration"] != uint64(40*time.Millisecond) {
			t.Errorf("the messages are %v", cuts)
		}
	})
}

func TestFlowOfARepeatedFrame(t *testing.T) {
	frames := pan("I420", medium, 1, 5, 3, 3)
	got := flows(t, gsttest.New(t, "mgflow backend=cpu"), []gsttest.Frame{frames[0], frames[1], frames[1], frames[1], frames[2]})
	wantShift(t, "the first repeat", got[2], 0, 0)
	wantShift(t, "the second repeat", got[3], 0, 0)
	wantShift(t, "the next frame", got[4], 5, 3)
}

func TestFlowComparesLikeFields(t *testing.T) {
	// The fields show different things, which move differently.
	woven := make([]gsttest.Frame, 3)
	for n := range woven {
		fields := [2]grid.Grid{terrain(medium, 1, 3*n, -2*n), terrain(medium, 2, -5*n, 0)}
		woven[n] = gsttest.Picture("I422_10LE", grid.Tabulate(medium, func(x, y int) float64 { return fields[y%2].At(x, y) }))
	}
	wantFields := func(t *testing.T, what string, f *Flow) {
		for i, want := range [2][2]float64{{3, -2}, {-5, 0}} {
			field := *f // whose camera has the mean of both
			field.Height, field.Vectors, field.Confidence = f.Height/2, nil, nil
			field.GlobalX, field.GlobalY = f.GlobalX+1+want[0], f.GlobalY+1+want[1]
			for y := i; y < f.Height; y += 2 {
				field.Vectors = append(field.Vectors, f.Vectors[2*y*f.Width:][:2*f.Width]...)
				field.Confidence = append(field.Confidence, f.Confidence[y*f.Width:][:f.Width]...)
			}
			wantShift(t, what, &field, want[0], want[1])
		}
	}
	as := func(frames []gsttest.Frame, mode string, flags gsttest.Flags) []gsttest.Frame {
		return changed(frames, func(f *gsttest.Frame) { f.Caps, f.Flags = "interlace-mode="+mode, flags })
	}
	eachBackend(t, func(t *testing.T, mgflow string) {
		for _, flags := range []gsttest.Flags{0, gsttest.TopFirst} {
			f := flows(t, gsttest.New(t, mgflow), as(woven[:2], "interleaved", flags))[1]
			if wantFields(t, "interleaved", f); f.Width != medium.Width || f.Height != medium.Height {
				t.Errorf("%dx%d vectors", f.Width, f.Height)
			}
		}
		// An odd step down can be found only in whole frames.
		whole := as(pan("I422_10LE", medium, 1, 0, 1, 2), "mixed", 0)
		got := flows(t, gsttest.New(t, mgflow), slices.Concat(whole, as(woven, "mixed", gsttest.Interlaced), whole))
		wantShift(t, "progressive in a mixed stream", got[1], 0, 1)
		wantFields(t, "interlaced in a mixed stream", got[4])
		wantShift(t, "progressive again", got[6], 0, 1)
	})
}

// meanCodes returns the mean of each color component, from 0 to 255.
func meanCodes(f gsttest.Frame) (means []float64) {
	for i := range f.Format.Colors {
		scale := 255 / float64(f.Format.Max())
		if f.Format.Model == compute.YUV {
			scale = 256 / float64(f.Format.Max()+1)
		}
		means = append(means, scale*ct.Mean(f.Color(i)))
	}
	return means
}

func near(got, want []float64, within float64) bool {
	return slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= within })
}

// alpha returns the bytes of a frame's alpha or padding, in place.
func alpha(f gsttest.Frame) (bytes []*byte) {
	view, _ := compute.LayOut(f.Format, f.Size, 0, 1)
	for _, c := range f.Format.Alpha {
		for i := range f.Area() {
			for b := range (f.Format.Bits + 7) / 8 {
				bytes = append(bytes, &f.Data[int(view.Addrs[c.Plane])+c.Offset+i*c.Step+b])
			}
		}
	}
	return bytes
}

func TestFlowDrawsInEveryFormat(t *testing.T) {
	// Down is (255, 229, 0) on the wheel, and half of max-motion is half way to it from white.
	white := map[compute.Model][]float64{compute.Gray: {255}, compute.RGB: {255, 255, 255}, compute.YUV: {235, 128, 128}}
	pale := map[compute.Model][]float64{compute.Gray: {233}, compute.RGB: {255, 242, 128}, compute.YUV: {216, 76, 142}}
	for _, format := range compute.Formats {
		frames := pan(format.Name, small, 1, 0, 3, 2)
		for i, b := range alpha(frames[1]) {
			*b = byte(i % 3)
		}
		colors := gsttest.New(t, "mgflow backend=cpu output=color max-motion=6").PushAll(frames)
		if still, moving := meanCodes(colors[0]), meanCodes(colors[1]); !near(still, white[format.Model], 0.5) || !near(moving, pale[format.Model], 6) {
			t.Errorf("%s: still is %.0f, and moving %.0f", format.Name, still, moving)
		}

		arrows := gsttest.New(t, "mgflow backend=cpu output=arrows").PushAll(frames)
		before := frames[1].Color(0)
		inked := ct.Mean(arrows[1].Color(0).Map(func(x, y int, code float64) float64 { return min(math.Abs(code-before.At(x, y)), 1) }))
		if inked < 0.05 || inked > 0.5 {
			t.Errorf("%s: arrows cover %.2f of the picture", format.Name, inked)
		}

		for _, out := range []gsttest.Frame{colors[1], arrows[1]} {
			if !slices.EqualFunc(alpha(out), alpha(frames[1]), func(a, b *byte) bool { return *a == *b }) {
				t.Errorf("%s: alpha changed", format.Name)
			}
			if out.Metas[flowresult.Meta.Name] == nil {
				t.Errorf("%s: a drawing has no meta", format.Name)
			}
		}
	}
}

func TestFlowColorsFollowTheColorimetry(t *testing.T) {
	for colorimetry, yellow := range map[string][]float64{"bt601": {197, 23, 156}, "bt709": {203, 25, 148}, "1:4:0:0": {211, 9, 159}} {
		// Two pictures suffice: the scale adapts to the very frame that is drawn.
		frames := changed(pan("Y444", medium, 1, 0, 12, 2), func(f *gsttest.Frame) { f.Caps = "colorimetry=" + colorimetry })
		if got := meanCodes(gsttest.New(t, "mgflow backend=cpu output=color").PushAll(frames)[1]); !near(got, yellow, 3) {
			t.Errorf("down in %s is %.0f, not %v", colorimetry, got, yellow)
		}
	}
}

func TestFlowOutputChangesWhilePlaying(t *testing.T) {
	h, frames := gsttest.New(t, "mgflow backend=cpu"), pan("I420", medium, 1, 3, -2, 5)
	h.Push(frames[0])
	for i, output := range []string{"color", "video", "arrows", "video"} {
		h.Set("mgflow", "output", output)
		held := h.Hold(frames[1+i])
		wantShift(t, output, mustReadFlow(t, held), 3, -2)
		if out := held.Frame(); bytes.Equal(out.Data, frames[1+i].Data) != (output == "video") || out.Shared != (output == "video") {
			t.Errorf("output=%s: the picture is shared: %v", output, out.Shared)
		}
	}
}

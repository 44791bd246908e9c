package denoise

import (
	"math"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
)

func TestSplitAndRemovedShowWhatIsDone(t *testing.T) {
	for _, format := range compute.Formats {
		r := ct.New(t)
		in := noisyFrame(r, format, ct.Size(70, 40), 6)
		view := func(output Output) *compute.Frame {
			s := withSigma(6)
			s.Output = output
			return newStream(r, in).push(in, s)
		}
		video, split, removed := view(Video), view(Split), view(Removed)
		full := float64(format.Max())
		for i, component := range format.Colors {
			rough, clean, halves, gray := r.Read(in.Color(i)), r.Read(video.Color(i)), r.Read(split.Color(i)), r.Read(removed.Color(i))
			rough.Each(func(x, y int, value float64) {
				want := clean.At(x, y)
				if x<<component.SubX < 35 {
					want = value
				}
				if halves.At(x, y) != want {
					t.Fatalf("%s: split has %g at (%d, %d) of component %d, want %g", format.Name, halves.At(x, y), x, y, i, want)
				}
				want = min(max((full+1)/2+removedGain*(value-clean.At(x, y)), 0), full)
				if math.Abs(gray.At(x, y)-want) > full/250 || value == clean.At(x, y) && gray.At(x, y) != want {
					t.Fatalf("%s: removed has %g at (%d, %d) of component %d, want %g", format.Name, gray.At(x, y), x, y, i, want)
				}
			})
		}
	}
}

package pipelines_test

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mgvision/mgvision/elements"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/pipelines"
)

func cropped(p *picture.Picture, box image.Rectangle) *picture.Picture {
	box = box.Intersect(image.Rect(0, 0, p.Width, p.Height))
	crop := must(picture.New(p.Format, box.Dx(), box.Dy()))
	for y := range box.Dy() {
		copy(crop.Row(y), p.Row(box.Min.Y + y)[box.Min.X*p.Format.PixelBytes():])
	}
	return crop
}

func withCup(box image.Rectangle) *picture.Picture {
	g := ct.WithThing(ct.Panned(1, ct.Size(192, 128), 0, 0), 11, box, 0)
	return drawn(192, 128, func(x, y float64) [3]byte {
		level := byte(g.At(int(192*x+0.5), int(128*y+0.5)))
		return [3]byte{level, level, level}
	})
}

func TestACropOfAScreenshotIsFoundInAVideoAndDrawn(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, in(t, "d/cup/shot.png"), withCup(image.Rect(48, 32, 96, 64)))
	must(pipelines.Train(t.Context(), "d", "m.eigen", pipelines.TrainOptions{Search: true, Region: "0.25,0.25,0.5,0.5"}))
	box := image.Rect(120, 70, 174, 106)
	film(t, "in.y4m", slices.Concat(slices.Repeat([]*picture.Picture{withCup(image.Rectangle{})}, 8), slices.Repeat([]*picture.Picture{withCup(box)}, 8))...)
	results, err := tryMatches(t, pipelines.MatchOptions{Out: "out.y4m"}, "in.y4m")
	if check(t, err); len(results) != 2 || results[0].Label != "" || results[1].Label != "cup" || results[1].ID != 1 || ct.Overlap(results[1].Box, box) < 0.8 {
		t.Errorf("got %+v", results)
	}
	if slices.Equal(lastFrame(t, "out.y4m").Row(box.Min.Y+9), lastFrame(t, "in.y4m").Row(box.Min.Y+9)) {
		t.Error("no box was drawn")
	}
}

func TestUnfitCropsAreNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, in(t, "d/cup/tiny.png"), drawn(8, 8, bars))
	save(t, "d/cup/flat.png", drawn(50, 50, gray))
	_, err := pipelines.Train(t.Context(), "d", "m.eigen", pipelines.TrainOptions{Search: true})
	if text := fmt.Sprint(err); !strings.Contains(text, "tiny.png: 8x8 pixels are too few") || !strings.Contains(text, "flat.png: it is too flat") {
		t.Errorf("got %v", err)
	}
}

func TestPublicSequencesAreFoundFromTwelveCrops(t *testing.T) {
	check(t, elements.Register())
	for _, video := range ct.Data(t, "tracking/*.mp4") {
		t.Chdir(t.TempDir())
		var boxes []image.Rectangle
		for line := range strings.Lines(string(must(os.ReadFile(strings.TrimSuffix(video, "mp4") + "csv")))) {
			var x, y, width, height int
			must(fmt.Sscanf(line, "%d,%d,%d,%d", &x, &y, &width, &height))
			boxes = append(boxes, image.Rect(x, y, x+width, y+height))
		}
		var files []string
		var truths []image.Rectangle
		n, spacing := 0, (len(boxes)-1)/11
		check(t, media.EachFrame(t.Context(), video, []media.Branch{{Format: picture.RGB}}, media.Observer{}, func(frames []media.Frame) error {
			switch p := must(frames[0].Picture()); {
			case n%spacing == 0:
				save(t, in(t, fmt.Sprintf("d/thing/%03d.ppm", n)), cropped(p, boxes[n]))
			case n%5 == 0:
				files, truths = append(files, fmt.Sprint(n, ".ppm")), append(truths, boxes[n])
				save(t, files[len(files)-1], p)
			}
			n++
			return nil
		}))
		must(pipelines.Train(t.Context(), "d", "m.eigen", pipelines.TrainOptions{Search: true}))
		found := 0
		for i, r := range matches(t, nil, files...) {
			if ct.Overlap(r.Box, truths[i]) > 0.5 {
				found++
			}
		}
		if found < len(files)/2 {
			t.Errorf("%s: found in %d of %d single pictures", filepath.Base(video), found, len(files))
		}
	}
}

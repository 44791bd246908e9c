package eigen

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

// face returns a photograph of the ORL set, whose files end in their pixels.
func face(t *testing.T, person, shot int) grid.Grid {
	content, err := os.ReadFile(filepath.Join(ct.Data(t, "faces")[0], fmt.Sprintf("s%d/%d.pgm", person+1, shot+1)))
	if err != nil {
		t.Fatal(err)
	}
	size := ct.Size(92, 112)
	pixels := content[len(content)-size.Area():]
	return grid.Tabulate(size, func(x, y int) float64 { return float64(pixels[y*size.Width+x]) })
}

func faceTrial(t *testing.T, o Options, first, people, firstShot int) (nearest, accepted, refused int) {
	r := ct.New(t)
	var labels []lesson
	for p := first; p < first+people; p++ {
		labels = append(labels, lesson{name: fmt.Sprint(p % 40)})
		for shot := firstShot; shot < firstShot+5; shot++ {
			labels[p-first].pictures = append(labels[p-first].pictures, face(t, p%40, shot%10))
		}
	}
	model, _ := train(r, o, labels...)
	m := matcher(r, model)
	for p := first; p < first+40; p++ {
		for shot := firstShot; shot < firstShot+10; shot++ {
			got, known := match(r, m, r.Gray("GRAY8", face(t, p%40, shot%10)), compute.Colorimetry{}), p < first+people
			if !known && got.Label == "" {
				refused++
			}
			if known && shot >= firstShot+5 && got.Nearest == fmt.Sprint(p%40) {
				if nearest++; got.Label != "" {
					accepted++
				}
			}
		}
	}
	return nearest, accepted, refused
}

func TestFaces(t *testing.T) {
	if nearest, _, _ := faceTrial(t, DefaultOptions(), 0, 40, 0); nearest < 177 {
		t.Errorf("%d of 200 were recognized; OpenCV's eigenfaces get 177", nearest)
	}
	if _, accepted, refused := faceTrial(t, DefaultOptions(), 0, 30, 0); accepted < 98 || refused < 85 {
		t.Errorf("%d of 150 known faces were accepted, and %d of 100 strangers refused", accepted, refused)
	}
}

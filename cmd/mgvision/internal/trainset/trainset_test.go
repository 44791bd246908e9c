package trainset

import (
	"errors"
	"io/fs"
	"os"
	"testing"

	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/vision/eigen"
	"github.com/mgvision/mgvision/pipelines"
)

func TestASetBecomesAModelAndLeavesNothing(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	set, err := New()
	must(err)
	defer set.Close()
	for n, label := range []string{"bars", "ramp", "bars"} {
		p, err := picture.New(picture.RGB, 40, 30)
		must(err)
		for y := range 30 {
			for x := range p.Row(y) {
				p.Row(y)[x] = byte(x * (3 + 4*n))
			}
		}
		must(set.Add(label, p))
	}
	element, err := set.Train(t.Context(), pipelines.TrainOptions{})
	must(err)
	model, err := eigen.Load(element.Properties["model"])
	must(err)
	defer model.Release()
	if l := model.Labels; len(l) != 2 || l[0].Name != "bars" || len(l[0].Views) != 2 || l[1].Name != "ramp" {
		t.Errorf("got %+v", l)
	}
	set.Close()
	if _, err := os.Stat(set.folder); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder is left: %v", err)
	}
}

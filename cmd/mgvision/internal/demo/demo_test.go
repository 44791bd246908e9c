package demo

import (
	"image"
	"testing"

	"github.com/mgvision/mgvision/internal/files/picture"
)

func scores(t *testing.T, frames int) (Result, map[string]float64) {
	t.Helper()
	result, err := Run(t.Context(), Options{Folder: t.TempDir(), Frames: frames})
	if err != nil {
		t.Fatal(err)
	}
	byPanel := map[string]float64{}
	for _, score := range result.Scores {
		byPanel[score.Panel] = score.Value
	}
	return result, byPanel
}

func TestSceneIsScoredAndDrawn(t *testing.T) {
	result, got := scores(t, 3)
	if len(got) != 4 || got["mgdenoise ! eigenmatch ! mgflow"] != 100 || got["mgdenoise"] < got["input"]+3 || !(got["mgflow"] > 0 && got["mgflow"] < 0.5) {
		t.Errorf("scores %+v", result.Scores)
	}
	still, err := picture.Read(t.Context(), result.Picture)
	if err != nil {
		t.Fatal(err)
	}
	l, err := newLayout(image.Pt(sceneWidth, sceneHeight))
	if err != nil {
		t.Fatal(err)
	}
	// The third panel is the wheel, on which the town's jolt up and to the left is blue.
	row := still.Row(2*l.bar + sceneHeight + sceneHeight*2/3)
	var rgb [3]int
	for i, level := range row[3*l.gap:][:3*sceneWidth] {
		rgb[i%3] += int(level)
	}
	if rgb[2] < 230*sceneWidth || rgb[0] > rgb[1]-15*sceneWidth {
		t.Errorf("the flow panel has a row that sums to %v", rgb)
	}
}

func TestOneFrameHasNoFlowScore(t *testing.T) {
	result, got := scores(t, 1)
	if _, scored := got["mgflow"]; scored || len(got) != 3 {
		t.Errorf("scores %+v", result.Scores)
	}
}

package elements

import (
	"errors"
	"fmt"
	"image"
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/mgvision/mgvision/internal/gst/gsttest"
)

func TestTheFieldsOfEigenMatchMeta(t *testing.T) {
	type fields = gsttest.Fields
	types := func(f fields) (all []string) {
		for _, name := range slices.Sorted(maps.Keys(f)) {
			all = append(all, fmt.Sprintf("%s %T", name, f[name]))
		}
		return all
	}
	launch := onCPU(knowing(t, "ab")) + "name=e "
	meta := gsttest.New(t, launch).Push(scenes("a")[0]).Metas["EigenMatchMeta"]
	result := nameless(meta)
	if want := []string{
		"coefficients []uint8", "error float64", "fresh bool", "label string", "margin float64", "nearest string", "view string",
	}; !slices.Equal(types(result), want) || !reflect.DeepEqual(meta["by-element"], fields{"e": result}) {
		t.Errorf("got %v", meta)
	}

	meta = gsttest.New(t, launch+"roi-type=face").Push(sideBySide("a")).Metas["EigenMatchMeta"]
	region := maps.Clone(result)
	region["box"] = fields{"x": 0, "y": 0, "width": small.Width, "height": small.Height}
	result["regions"] = fields{"region-0": region}
	if !reflect.DeepEqual(nameless(meta), result) || !reflect.DeepEqual(meta["by-element"], fields{"e": result}) {
		t.Errorf("with a region, got %v", meta)
	}
}

func TestEachOfSeveralElementsCanBeRead(t *testing.T) {
	h := gsttest.New(t, onCPU(knowing(t, "a"))+`name="1st, é" region=0,0,0.5,1 ! `+
		onCPU(knowing(t, "ab"))+"name=box roi-type=face ! videoflip video-direction=180 ! videoflip video-direction=180 ! "+
		onCPU(knowing(t, "b"))+"name=last region=0.5,0,1,1")
	m := matchOf(t, h, sideBySide("ab"))
	by := m.ByElement
	if m.ByElement = nil; len(by) != 3 || m.Label != "b" || !reflect.DeepEqual(m, by["last"]) ||
		by["1st, é"].Label != "a" || len(by["box"].Regions) != 2 {
		t.Errorf("got %+v, and by element %v", m, by)
	}
}

func TestResultsOutlastAChangeOfGeometryAndBoxesDoNot(t *testing.T) {
	const scale = "videoscale ! capsfilter caps=video/x-raw,width=50,height=40"
	launch := onCPU(knowing(t, "ab"))
	for chain, keeps := range map[string]bool{
		"identity": true,
		"tee name=t ! fakesink async=false t. ! mgdenoise backend=cpu": true,
		"videoconvert ! capsfilter caps=video/x-raw,format=RGB":        true,
		launch + "! mgdenoise backend=cpu":                             true,
		scale:                                                          false,
		"videocrop left=10":                                            false,
		"videoflip video-direction=horiz":                              false,
		scale + " ! " + launch + "roi-type=face":                       false,
	} {
		m := matchOf(t, gsttest.New(t, launch+"name=e roi-type=face ! "+chain), sideBySide("ab"))
		results, want := []*Match{m.ByElement["e"]}, image.Rectangle{}
		if len(m.ByElement) == 1 {
			results = append(results, m)
		}
		if keeps {
			want = image.Rect(small.Width, 0, 2*small.Width, small.Height)
		}
		for _, r := range results {
			if len(r.Regions) != 2 || r.Regions[1].Label != "b" || len(r.Regions[1].Coefficients) != 2 || r.Regions[1].Box != want {
				t.Errorf("after %s: got %+v", chain, r)
			}
		}
	}
}

func TestReadMatchWithoutTheMeta(t *testing.T) {
	_, absent := ReadMatch(gsttest.New(t, "identity").Hold(scenes("a")[0]).Buffer())
	if _, none := ReadMatch(nil); !errors.Is(absent, ErrNoMeta) || !errors.Is(none, ErrNoMeta) {
		t.Errorf("got %v and %v", absent, none)
	}
}

package tiff

import "testing"

func TestOrderOf(t *testing.T) {
	ome := func(attributes string) string { return "<OME><Image><Pixels " + attributes + "/></Image></OME>" }
	for description, want := range map[string]Order{
		"":                      {1, 24},
		"ImageJ=1\nimages=24\n": {1, 24},
		"ImageJ=1\nchannels=2\nslices=3\nframes=4\n":                {2, 3},
		"ImageJ=1\nchannels=24\n":                                   {1, 1},
		"ImageJ=1\nchannels=5\nframes=5\n":                          {1, 1},
		"ImageJ=1\nslices=99999999999999999999\n":                   {1, 1},
		`{"shape": [2, 12, 8, 8], "axes": "CTYX"}`:                  {1, 12},
		ome(`DimensionOrder="XYCTZ" SizeC="3" SizeZ="1" SizeT="8"`): {3, 8},
		"<OME><Ima": {1, 1},
	} {
		if got := OrderOf(description, 24); got != want {
			t.Errorf("%q: got %v; want %v", description, got, want)
		}
	}
}

func TestRenamedLeavesOtherFiles(t *testing.T) {
	if got := Renamed(`FileName="a&amp;.tif" FileName="b.tif"`, "a&.tif", `"c".tif`); got != `FileName="&#34;c&#34;.tif" FileName="b.tif"` {
		t.Errorf("got %s", got)
	}
}

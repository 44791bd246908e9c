package area

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestZonesAsPeopleWriteThem(t *testing.T) {
	zones, err := ParseZones("\uFEFF front door : 0.5,1, 0,0 ;\r\nEinfahrt Süd:0.5,0 1,0 .8,1;", false)
	if err != nil || len(zones) != 2 || zones[0].Name != "front door" || zones[1].Name != "Einfahrt Süd" {
		t.Fatalf("got %v, %v", zones, err)
	}
	for at, want := range map[Point][2]bool{{0.2, 0.9}: {true, false}, {0.8, 0.5}: {false, true}, {0.55, 0.9}: {false, false}} {
		if got := [2]bool{zones[0].Contains(at), zones[1].Contains(at)}; got != want {
			t.Errorf("%v is in %v", at, got)
		}
	}
	if zones, err := ParseZones("0,0,1,0.1;0,0.9,1,1", true); err != nil || len(zones) != 2 {
		t.Errorf("without names: %v, %v", zones, err)
	}
}

func TestFaultsArePointedAt(t *testing.T) {
	var many strings.Builder
	for i := range MaxZones + 1 {
		fmt.Fprintf(&many, "z%d:0,0,1,1;", i)
	}
	for text, want := range map[string]string{
		"0,0,1,1":               "no name",
		"a:0,0,1,1;b:0,0,x,1":   `zone 2, "b:0,0,x,1": "x" is not a number`,
		"a:0,0,320,240":         "320 is outside 0 to 1",
		"a:0,0,NaN,1":           "NaN is outside",
		"a:0,0,1":               "lacks its y",
		"a:":                    "needs two points",
		"a:0.2,0,0.2,1":         "no area",
		"a:0,0 0.5,0.5 1,1":     "one line",
		"a:0,0,1,1 b:0,0,1,1":   "semicolon",
		"a:0,0,1,1;a:0,0,0.5,1": "has that name",
		many.String():           "limit of 256",
	} {
		if _, err := ParseZones(text, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30s: got %v, want %q", text, err, want)
		}
	}
	if _, err := ParseRect("0,0 1,0 1,1"); err == nil || !strings.Contains(err.Error(), "two corners") {
		t.Errorf("got %v", err)
	}
}

func FuzzZones(f *testing.F) {
	for _, seed := range []string{"door:0,0,0.5,1;yard:0.5,0 1,0 0.8,1", "\uFEFFa:0,0 1,1\r\n", "a:NaN,0,1,1", ":;:"} {
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, text string, namesOptional bool) {
		zones, _ := ParseZones(text, namesOptional) // a fault leaves none
		for _, zone := range zones {
			outside := func(p Point) bool { return !(p.X >= 0 && p.X <= 1 && p.Y >= 0 && p.Y <= 1) }
			if len(zone.Polygon) < 3 || zone.Name == "" && !namesOptional || slices.ContainsFunc(zone.Polygon, outside) {
				t.Errorf("took %v", zone)
			}
		}
	})
}

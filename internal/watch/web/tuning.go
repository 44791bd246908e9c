package web

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/motion"
	"github.com/mgvision/mgvision/internal/watch/config"
)

// tuning is the properties of mgflow that the page changes.
type tuning struct {
	Zones       []shape `json:"zones"`
	Lines       []shape `json:"lines"`
	Ignore      []shape `json:"ignore"`
	Sensitivity float64 `json:"sensitivity"`
}

type shape struct {
	Name        string      `json:"name"`
	Points      [][]float64 `json:"points"`
	Sensitivity *float64    `json:"sensitivity,omitempty"` // of a zone that has its own
}

// readTuning takes properties that mgflow has taken, so none fails to parse.
func readTuning(flow config.Properties) tuning {
	shapes := func(zones []area.Zone, _ error) []shape {
		all := []shape{}
		for _, z := range zones {
			s := shape{Name: z.Name}
			for _, p := range z.Polygon {
				s.Points = append(s.Points, []float64{p.X, p.Y})
			}
			all = append(all, s)
		}
		return all
	}
	t := tuning{shapes(area.ParseZones(flow["zones"], false)), shapes(area.ParseLines(flow["lines"])), shapes(area.ParseZones(flow["ignore"], true)), motion.Defaults().Sensitivity}
	if sensitivity, err := strconv.ParseFloat(flow["sensitivity"], 64); err == nil {
		t.Sensitivity = sensitivity
	}
	own, _ := area.ParseValues(flow["zone-sensitivity"])
	for _, v := range own {
		if i := slices.IndexFunc(t.Zones, func(s shape) bool { return s.Name == v.Name }); i >= 0 {
			t.Zones[i].Sensitivity = &v.Number
		}
	}
	return t
}

func (t tuning) properties() config.Properties {
	spell := func(shapes []shape, closed bool) string {
		var all []string
		for _, s := range shapes {
			var words []string
			if p := s.Points; closed && len(p) == 4 && p[0][1] == p[1][1] && p[1][0] == p[2][0] && p[2][1] == p[3][1] && p[3][0] == p[0][0] {
				s.Points = [][]float64{p[0], p[2]}
			}
			for _, p := range s.Points {
				words = append(words, fmt.Sprintf("%g,%g", p[0], p[1]))
			}
			all = append(all, strings.TrimPrefix(strings.TrimSpace(s.Name)+":"+strings.Join(words, " "), ":"))
		}
		return strings.Join(all, ";")
	}
	var own []string
	for _, z := range t.Zones {
		if z.Sensitivity != nil {
			own = append(own, fmt.Sprintf("%s:%g", strings.TrimSpace(z.Name), *z.Sensitivity))
		}
	}
	return config.Properties{
		"zones": spell(t.Zones, true), "lines": spell(t.Lines, false), "ignore": spell(t.Ignore, true),
		"sensitivity": fmt.Sprint(t.Sensitivity), "zone-sensitivity": strings.Join(own, ";"),
	}
}

func (t tuning) check() error {
	for _, s := range slices.Concat(t.Zones, t.Lines, t.Ignore) {
		if strings.ContainsAny(s.Name, ":;") || strings.ContainsFunc(s.Name, unicode.IsControl) {
			return fmt.Errorf("the name %.60q has a colon, a semicolon or a line break; leave those out", s.Name)
		}
		if slices.ContainsFunc(s.Points, func(p []float64) bool { return len(p) != 2 }) {
			return fmt.Errorf("a point of %.60q is not a pair [x, y]", s.Name)
		}
	}
	if t.Sensitivity < 0 || t.Sensitivity > 1 {
		return errors.New("sensitivity is from 0 to 1")
	}
	p := t.properties()
	_, zones := area.ParseZones(p["zones"], false)
	_, lines := area.ParseLines(p["lines"])
	_, ignore := area.ParseZones(p["ignore"], true)
	_, own := area.ParseValues(p["zone-sensitivity"])
	return cmp.Or(zones, lines, ignore, own)
}

func (a api) tuning(w http.ResponseWriter, r *http.Request) error {
	for _, c := range a.Cameras() {
		if c.Settings.Name == r.PathValue("name") {
			return reply(w, readTuning(c.Settings.Flow))
		}
	}
	return ErrNoCamera
}

// tune changes the keys that the body has. One that comes to what is saved keeps its spelling.
func (a api) tune(w http.ResponseWriter, r *http.Request) error {
	var given struct {
		Zones, Lines, Ignore *[]shape
		Sensitivity          *float64
	}
	if err := readJSON(w, r, &given); err != nil {
		return err
	}
	err := a.Tune(r.PathValue("name"), func(running, saved config.Properties) (config.Properties, error) {
		t := readTuning(running)
		t = tuning{*cmp.Or(given.Zones, &t.Zones), *cmp.Or(given.Lines, &t.Lines), *cmp.Or(given.Ignore, &t.Ignore), *cmp.Or(given.Sensitivity, &t.Sensitivity)}
		if err := t.check(); err != nil {
			return nil, badRequest{err}
		}
		changes, same := t.properties(), readTuning(saved).properties()
		maps.DeleteFunc(changes, func(name, value string) bool { return same[name] == value })
		return changes, nil
	})
	if err != nil {
		return err
	}
	return a.tuning(w, r)
}

// command answers with the tuning that a call leaves.
func (a api) command(call func(camera string) error) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		if err := call(r.PathValue("name")); err != nil {
			return err
		}
		return a.tuning(w, r)
	}
}

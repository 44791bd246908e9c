package area

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// MaxZones is the most zones in one list.
const MaxZones = 256

// Polygon is a closed outline.
type Polygon []Point

// Contains reports whether a point is inside, by the even-odd rule.
func (p Polygon) Contains(at Point) bool {
	inside := false
	for i, a := range p {
		b := p[(i+1)%len(p)]
		if (a.Y > at.Y) != (b.Y > at.Y) && at.X < a.X+(at.Y-a.Y)/(b.Y-a.Y)*(b.X-a.X) {
			inside = !inside
		}
	}
	return inside
}

// Zone is a named part of a frame.
type Zone struct {
	Name string
	Polygon
}

// ParseZones reads "door:0,0,0.5,1;yard:0.5,0 1,0 0.8,1". Line breaks also part the zones. If names are
// optional, they may also repeat.
func ParseZones(text string, namesOptional bool) ([]Zone, error) {
	return parseList(text, "zone", namesOptional, outline)
}

// ParseLines reads "road:0,0.6 1,0.6", as ParseZones does. Each has its points as they were given, and is not closed.
func ParseLines(text string) ([]Zone, error) {
	return parseList(text, "line", false, func(points []Point) (Polygon, error) {
		if points = slices.Compact(points); len(points) < 2 {
			return nil, errors.New("it needs two different points or more")
		}
		return points, nil
	})
}

func parseList(text, kind string, namesOptional bool, shape func([]Point) (Polygon, error)) ([]Zone, error) {
	text, err := unicode.UTF8BOM.NewDecoder().String(text) // as from $(cat zones.txt)
	if err != nil {
		return nil, err
	}
	var zones []Zone
	for part := range strings.FieldsFuncSeq(text, isSeparator) {
		if part = strings.TrimSpace(part); part == "" {
			continue
		}
		if len(zones) == MaxZones {
			return nil, fmt.Errorf("more than the limit of %d %ss", MaxZones, kind)
		}
		zone, err := parseEntry(part, kind, namesOptional, shape)
		if err == nil && !namesOptional && slices.ContainsFunc(zones, func(z Zone) bool { return z.Name == zone.Name }) {
			err = fmt.Errorf("an earlier %s has that name", kind)
		}
		if err != nil {
			return nil, fmt.Errorf("%s %d, %.60q: %w", kind, len(zones)+1, part, err)
		}
		zones = append(zones, zone)
	}
	return zones, nil
}

func isSeparator(r rune) bool { return r == ';' || r == '\n' }

func parseEntry(text, kind string, nameOptional bool, shape func([]Point) (Polygon, error)) (Zone, error) {
	name, numbers, named := strings.Cut(text, ":")
	if !named {
		name, numbers = "", text
	}
	if name = strings.TrimSpace(name); name == "" && !nameOptional {
		return Zone{}, errors.New("it has no name; write it as door:0,0,0.5,1")
	}
	if strings.Contains(numbers, ":") {
		return Zone{}, fmt.Errorf("it has a second colon; put a semicolon between %ss", kind)
	}
	points, err := parsePoints(numbers)
	if err != nil {
		return Zone{}, err
	}
	polygon, err := shape(points)
	return Zone{name, polygon}, err
}

func outline(points []Point) (Polygon, error) {
	switch {
	case len(points) < 2:
		return nil, errors.New("it needs two points for a rectangle, or more for a polygon")
	case len(points) == 2:
		r, err := between(points[0], points[1])
		return Polygon{{r.Left, r.Top}, {r.Right, r.Top}, {r.Right, r.Bottom}, {r.Left, r.Bottom}}, err
	case inLine(points):
		return nil, errors.New("its points lie on one line")
	}
	return points, nil
}

func inLine(points []Point) bool {
	first := points[0]
	for i, a := range points[:len(points)-1] {
		b := points[i+1]
		if turn := (a.X-first.X)*(b.Y-first.Y) - (a.Y-first.Y)*(b.X-first.X); turn*turn > 1e-20 {
			return false
		}
	}
	return true
}

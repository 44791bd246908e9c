package motion

import (
	"image"
	"slices"

	"github.com/mgvision/mgvision/internal/vision/area"
)

// Count is how many objects have crossed a line. Forward is from the left to the right of someone who walks along it.
type Count struct{ Forward, Backward int }

// Crossing says that an object has crossed a line.
type Crossing struct {
	Line    string
	Object  int
	Box     image.Rectangle
	Forward bool
	Count   // with this one
}

type line struct {
	name   string
	points []vec
	Count
}

// side is where an object last was that was clear of a line.
type side struct {
	at      vec
	counted [2]bool // backward and forward
}

// configureLines lays the lines over the cells. One that keeps its name keeps its count.
func (d *Detector) configureLines(lines []area.Zone) {
	old, far := d.lines, whole(d.salience.Size).max
	d.lines = nil
	for _, wanted := range lines {
		l := line{name: wanted.Name}
		for _, p := range wanted.Polygon {
			l.points = append(l.points, vec{float32(p.X) * far.x, float32(p.Y) * far.y})
		}
		if i := slices.IndexFunc(old, func(o line) bool { return o.name == l.name }); i >= 0 {
			l.Count = old[i].Count
		}
		d.lines = append(d.lines, l)
	}
	for _, o := range d.tracker.objects {
		o.sides = slices.Repeat([]side{{at: o.box.center()}}, len(lines))
	}
}

// watchLines counts an object once its center is clear of a line on the other side, and once in each direction.
func (d *Detector) watchLines(o *object) {
	if o.sides == nil {
		o.sides = slices.Repeat([]side{{at: o.trail[0]}}, len(d.lines))
	}
	at, size := o.box.center(), o.box.size()
	for i := range d.lines {
		l, s := &d.lines[i], &o.sides[i]
		margin := float32(0.1)
		if s.counted != [2]bool{} { // coming back takes more
			margin = 0.5
		}
		if !o.proven || o.hiddenFor > 0 || l.distance(at) < max(0.5, margin*min(size.x, size.y)) {
			continue
		}
		turns := l.crossings(s.at, at)
		if s.at = at; turns == 0 {
			continue
		}
		count, counted := &l.Backward, &s.counted[0]
		if turns > 0 {
			count, counted = &l.Forward, &s.counted[1]
		}
		if !*counted {
			*count, *counted = *count+1, true
			d.result.Crossings = append(d.result.Crossings, Crossing{l.name, o.id, d.export(o).Box, turns > 0, l.Count})
		}
	}
}

func (l *line) distance(p vec) float32 {
	nearest := float32(1e9)
	for i, a := range l.points[:len(l.points)-1] {
		along := l.points[i+1].minus(a)
		share := min(max(p.minus(a).dot(along)/(along.dot(along)+1e-9), 0), 1)
		nearest = min(nearest, a.plus(along.times(share)).minus(p).length())
	}
	return nearest
}

// crossings returns how often the straight way between two places crosses forward, less how often backward.
func (l *line) crossings(from, to vec) (turns int) {
	isRight := func(a, b, p vec) bool { return b.minus(a).cross(p.minus(a)) > 0 }
	for i, a := range l.points[:len(l.points)-1] {
		b := l.points[i+1]
		if isRight(from, to, a) == isRight(from, to, b) || isRight(a, b, from) == isRight(a, b, to) {
			continue
		}
		if turns--; isRight(a, b, to) {
			turns += 2
		}
	}
	return turns
}

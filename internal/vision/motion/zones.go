package motion

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/area"
)

// Event says that a zone has started or stopped moving. The figures of a stop are zero.
type Event struct {
	Zone      string
	Active    bool
	Area      float64 // the fraction of the zone that moves
	Direction float64 // degrees clockwise from up
	Speed     float64 // frame widths a second
	Object    int     // the one that has the most of that area
	Box       image.Rectangle
}

type zone struct {
	name   string
	covers []bool // by cell
	cells  int
	active bool
	idle   float32 // seconds since it moved
}

// configureZones lays the zones over the cells. One that keeps its name keeps its event.
func (d *Detector) configureZones(s Settings) {
	cells := d.salience.cells
	for i := range cells {
		cells[i].ignored = false
	}
	for _, ignored := range s.Ignore {
		for i, covered := range cover(d.salience.Size, ignored.Polygon) {
			cells[i].ignored = cells[i].ignored || covered
		}
	}
	old := d.zones
	d.zones = nil
	for _, wanted := range s.Zones {
		z := zone{name: wanted.Name, covers: cover(d.salience.Size, wanted.Polygon)}
		for i, covered := range z.covers {
			if covered && !cells[i].ignored {
				z.cells++
			}
		}
		if z.cells == 0 {
			d.result.Blind = append(d.result.Blind, z.name)
		}
		if i := slices.IndexFunc(old, func(o zone) bool { return o.name == z.name }); i >= 0 {
			z.idle, z.active, old[i].active = old[i].idle, old[i].active, false
		}
		d.zones = append(d.zones, z)
	}
	for i := range old {
		d.end(&old[i])
	}
}

// configureSensitivity gives each cell its distance. Where zones with their own overlap, the more sensitive one counts.
func (d *Detector) configureSensitivity(s Settings) {
	cells := d.salience.cells
	fill := func(sensitivity float64, covers []bool) {
		distance := minDistance * d.salience.side() * float32(math.Pow(3, 1-2*sensitivity))
		for i := range cells {
			if covers == nil || covers[i] {
				cells[i].distance = distance
			}
		}
	}
	fill(s.Sensitivity, nil)
	for _, own := range slices.SortedFunc(slices.Values(s.ZoneSensitivity), func(a, b area.Value) int { return cmp.Compare(a.Number, b.Number) }) {
		if i := slices.IndexFunc(d.zones, func(z zone) bool { return z.name == own.Name }); i >= 0 {
			fill(own.Number, d.zones[i].covers)
		} else {
			d.result.Unknown = append(d.result.Unknown, own.Name)
		}
	}
}

func (d *Detector) end(z *zone) {
	if z.active {
		d.result.Events = append(d.result.Events, Event{Zone: z.name})
	}
	z.active = false
}

// watchZone starts a zone's event when an object gets somewhere in it. Any motion of an object there keeps it open.
func (d *Detector) watchZone(z *zone, elapsed float32, minCells int) {
	moving, stirring := 0, 0
	for _, i := range d.owned {
		if o := d.salience.cells[i].owner; z.covers[i] && o.stillFor == 0 {
			moving++
		} else if z.covers[i] && o.calmFor == 0 {
			stirring++
		}
	}
	// An object that only grazes a zone is not yet in it.
	enough := max(min(minCells, z.cells/2), 1)
	switch z.idle += elapsed; {
	case z.active && moving+stirring >= enough:
		z.idle = 0
	case moving >= enough:
		z.active, z.idle = true, 0
		d.result.Events = append(d.result.Events, d.describe(z, moving))
	case z.active && float64(z.idle)+1e-4 >= d.settings.Hold.Seconds():
		d.end(z)
	}
}

func (d *Detector) describe(z *zone, moving int) Event {
	counts := map[*object]int{}
	var chief *object
	for _, i := range d.owned {
		if o := d.salience.cells[i].owner; z.covers[i] && o.stillFor == 0 {
			if counts[o]++; counts[o] > counts[chief] {
				chief = o
			}
		}
	}
	o := d.export(chief)
	return Event{z.name, true, min(float64(moving)/float64(z.cells), 1), o.Direction, o.Speed, o.ID, o.Box}
}

// cover returns the cells whose centers lie in a polygon, or if there are none, those that its outline crosses.
func cover(t compute.Size, p area.Polygon) []bool {
	covers := make([]bool, t.Area())
	for i := range covers {
		covers[i] = p.Contains(area.Point{X: (float64(i%t.Width) + 0.5) / float64(t.Width), Y: (float64(i/t.Width) + 0.5) / float64(t.Height)})
	}
	if slices.Contains(covers, true) {
		return covers
	}
	for i, a := range p {
		for step, b := 0.0, p[(i+1)%len(p)]; step < 1; step += 0.5 / Cells {
			x, y := int((a.X+step*(b.X-a.X))*float64(t.Width)), int((a.Y+step*(b.Y-a.Y))*float64(t.Height))
			covers[min(y, t.Height-1)*t.Width+min(x, t.Width-1)] = true
		}
	}
	return covers
}

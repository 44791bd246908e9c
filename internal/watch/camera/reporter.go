package camera

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
)

var eventTypes = map[string]string{
	"mgflow-motion": event.Motion, "mgflow-cut": event.Cut, "mgflow-crossing": event.Crossing, "mgflow-alarm": event.Alarm, "eigenmatch": event.Match,
}

// reporter makes events of the messages of one stream.
type reporter struct {
	settings *config.Camera
	emit     func(event.Event)
	latest   func() *media.Still // nil if visits get no pictures

	armed  bool
	moving map[string]map[string]any // the zones that do, with the fields of their start
	visits map[string]*visit         // by zone; none while disarmed
	alarms map[string]bool           // that are active
}

type visit struct {
	id    string
	zone  area.Polygon
	best  *media.Still // nil while the first picture is
	score float64
}

func newReporter(settings *config.Camera, emit func(event.Event)) *reporter {
	return &reporter{settings: settings, emit: emit, moving: map[string]map[string]any{}, visits: map[string]*visit{}, alarms: map[string]bool{}}
}

func (r *reporter) message(source, name string, fields map[string]any) {
	e := event.Event{Type: eventTypes[name], Fields: fields}
	switch zone := e.Text("zone"); e.Type {
	case "":
		return
	case event.Motion:
		if delete(r.moving, zone); !e.Is("active") {
			r.stop(zone, fields)
		} else if r.moving[zone] = fields; r.armed {
			r.start(zone)
		}
		return
	case event.Crossing:
		if !r.armed {
			return
		}
	case event.Alarm:
		if delete(r.alarms, e.Text("alarm")); e.Is("active") {
			r.alarms[e.Text("alarm")] = true
		}
	case event.Match:
		for i, model := range r.settings.Models {
			if source == matcherName(i) {
				fields["model"] = model.Name
			}
		}
	}
	r.emit(e)
}

// untimed returns the fields of an event that no frame has brought.
func untimed(fields map[string]any) map[string]any {
	maps.Copy(fields, map[string]any{"active": false, "timestamp": nil, "stream-time": nil, "running-time": nil, "duration": nil})
	return fields
}

// arm starts or stops a visit in each zone that moves, if that is a change.
func (r *reporter) arm(armed bool) {
	if armed == r.armed {
		return
	}
	r.armed = armed
	for _, zone := range slices.Sorted(maps.Keys(r.moving)) {
		if armed {
			r.start(zone)
		} else {
			r.stop(zone, untimed(map[string]any{"zone": zone, "area": 0.0, "direction": 0.0, "speed": 0.0}))
		}
	}
}

// finish ends the open events.
func (r *reporter) finish() {
	r.arm(false)
	for _, alarm := range slices.Sorted(maps.Keys(r.alarms)) {
		r.emit(event.Event{Type: event.Alarm, Fields: untimed(map[string]any{"alarm": alarm})})
	}
}

func (r *reporter) start(zone string) {
	v, e := &visit{id: event.NewID(time.Now())}, event.Event{Type: event.Motion, Fields: maps.Clone(r.moving[zone])}
	r.visits[zone], e.Fields["id"] = v, v.id
	if r.latest != nil {
		zones, _ := area.ParseZones(r.settings.Flow["zones"], false) // mgflow has taken them
		if i := slices.IndexFunc(zones, func(z area.Zone) bool { return z.Name == zone }); i >= 0 {
			v.zone = zones[i].Polygon
		}
		e.Picture = encodeAndClose(r.latest())
	}
	r.emit(e)
}

func (r *reporter) stop(zone string, fields map[string]any) {
	if v := r.visits[zone]; v != nil {
		delete(r.visits, zone)
		fields["id"] = v.id
		r.emit(event.Event{Type: event.Motion, Fields: fields, Picture: encodeAndClose(v.best)})
	}
}

// encodeAndClose returns nil if there is no frame, or if it cannot be encoded; a request for a snapshot then says why.
func encodeAndClose(still *media.Still) []byte {
	if still == nil {
		return nil
	}
	defer still.Close()
	picture, _ := still.JPEG(math.MaxInt32)
	return picture
}

// keepBestFrames keeps the latest frame for each visit whose mover it shows clearly better.
func (r *reporter) keepBestFrames() {
	const better = 1.1
	if len(r.visits) == 0 || r.latest == nil {
		return
	}
	still := r.latest()
	if still == nil {
		return
	}
	defer still.Close()
	objects := still.Objects()
	for _, v := range r.visits {
		if score := visibility(objects, v.zone); score > better*v.score {
			v.best.Close()
			v.best, v.score = still.Copy(), score
		}
	}
}

// visibility is the area of the largest mover. One that the frame's edge cuts counts for less, and so does one outside the zone.
func visibility(objects []media.Object, zone area.Polygon) (score float64) {
	const edge, cutShare, outsideShare = 0.01, 0.3, 0.1
	for _, o := range objects {
		size, middle := (o.Right-o.Left)*(o.Bottom-o.Top), (o.Left+o.Right)/2
		if min(o.Left, o.Top, 1-o.Right, 1-o.Bottom) < edge {
			size *= cutShare
		}
		if !zone.Contains(area.Point{X: middle, Y: (o.Top + o.Bottom) / 2}) && !zone.Contains(area.Point{X: middle, Y: o.Bottom - edge}) {
			size *= outsideShare
		}
		if o.Type == "motion" {
			score = max(score, size)
		}
	}
	return score
}

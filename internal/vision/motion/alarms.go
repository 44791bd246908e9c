package motion

import (
	"slices"
	"time"

	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/flow"
)

// Faults is a set of things that can be wrong with a picture.
type Faults uint

// The faults.
const (
	Freeze Faults = 1 << iota
	Black
	Tamper // the camera is covered, blurred or turned away
)

var faultNames = [...]string{"freeze", "black", "tamper"}

// Alarm says that a fault has lasted, or has ended.
type Alarm struct {
	Name   string
	Active bool
}

// AlarmSettings say which faults raise an alarm, and after how long.
type AlarmSettings struct {
	Faults Faults
	After  time.Duration
}

// Monitor raises the alarms of one stream. Its zero value is ready for use.
type Monitor struct {
	states [len(faultNames)]struct {
		active  bool
		lasting time.Duration
	}
	alarms []Alarm

	ignore  []area.Zone
	watched []int32 // the samples that are not ignored
	sorted  []float32

	frozen   []float32 // the picture that a freeze would have begun with
	size     int       // of the pictures; 0 before the first
	activity float32   // the least that frames have lately differed by
	view     view
}

// Brightness is from 0 to 255.
const (
	maxBlack         = 32 // which allows for video's black of 16, and for a level that is set a little high
	maxBlackContrast = 4  // between the darkest and the brightest, but for a fiftieth; dusk has more
	// A frozen picture that is coded again may flicker by this share of what the frames differed by before it.
	freezeFlicker = 0.1
)

// Step takes a frame that came that long after the last. The alarms are valid until the next call.
func (m *Monitor) Step(p *flow.Picture, elapsed time.Duration, s AlarmSettings, ignore []area.Zone) []Alarm {
	if m.size != p.Area() || !same(ignore, m.ignore) {
		m.configure(p, ignore)
	}
	var found Faults
	if m.isBlack(p) {
		found = Black
	}
	if s.Faults&Freeze != 0 && m.isFrozen(p) && found&s.Faults == 0 {
		found |= Freeze
	}
	if s.Faults&Tamper != 0 && m.view.isSpoiled(p, m.watched, float32(elapsed.Seconds())) && found&s.Faults&Black == 0 {
		found |= Tamper
	}
	return m.settle(found&s.Faults, elapsed, s.After)
}

// Active returns the names of the alarms that are.
func (m *Monitor) Active() (names []string) {
	for i, state := range m.states {
		if state.active {
			names = append(names, faultNames[i])
		}
	}
	return names
}

// Finish ends the alarms that are active.
func (m *Monitor) Finish() []Alarm {
	m.size = 0
	return m.settle(0, 0, 0)
}

func (m *Monitor) settle(found Faults, elapsed, after time.Duration) []Alarm {
	m.alarms = m.alarms[:0]
	for i := range m.states {
		state, faulty := &m.states[i], found&(1<<i) != 0
		if state.lasting += elapsed; !faulty {
			state.lasting = 0
		}
		if active := faulty && (state.active || state.lasting >= after); active != state.active {
			state.active, m.alarms = active, append(m.alarms, Alarm{faultNames[i], active})
		}
	}
	return m.alarms
}

func (m *Monitor) configure(p *flow.Picture, ignore []area.Zone) {
	m.ignore, m.watched, m.frozen, m.activity, m.view = ignore, m.watched[:0], m.frozen[:0], 0, view{}
	m.size = p.Area()
	ignored := make([]bool, p.Area())
	for _, zone := range ignore {
		for i, covered := range cover(p.Size, zone.Polygon) {
			ignored[i] = ignored[i] || covered
		}
	}
	for i := range ignored {
		if !ignored[i] {
			m.watched = append(m.watched, int32(i))
		}
	}
}

func (m *Monitor) isBlack(p *flow.Picture) bool {
	m.sorted = m.sorted[:0]
	bright := 0
	for n := 0; n < len(m.watched); n += 1 + len(m.watched)/500 {
		value := p.Values[m.watched[n]]
		if m.sorted = append(m.sorted, value); value > maxBlack {
			bright++
		}
	}
	if 50*bright >= len(m.sorted) {
		return false
	}
	slices.Sort(m.sorted)
	few := len(m.sorted) / 50
	return m.sorted[len(m.sorted)-1-few]-m.sorted[few] <= maxBlackContrast
}

// isFrozen reports whether the picture is still the one that it was. That of a live camera always changes somewhere.
func (m *Monitor) isFrozen(p *flow.Picture) bool {
	if len(m.frozen) > 0 {
		mean, largest := m.difference(p.Values, m.frozen)
		if flicker := min(freezeFlicker*m.activity, 0.5); mean <= flicker && largest <= 12*flicker {
			return len(m.watched) > 0
		}
		m.activity = min(mean, m.activity+0.2*(mean-m.activity))
	}
	m.frozen = append(m.frozen[:0], p.Values...)
	return false
}

func (m *Monitor) difference(a, b []float32) (mean, largest float32) {
	for _, i := range m.watched {
		d := abs(a[i] - b[i])
		if mean += d; d > largest {
			largest = d
		}
	}
	return mean / float32(max(len(m.watched), 1)), largest
}

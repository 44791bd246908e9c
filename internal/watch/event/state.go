package event

import "maps"

// State is what a camera's events have come to.
type State struct {
	Online bool              `json:"online"`
	Reason string            `json:"reason"` // for being offline; empty before the first try has ended
	Armed  bool              `json:"armed"`
	Moving map[string]bool   `json:"moving"` // by zone
	Alarms map[string]bool   `json:"alarms"`
	Counts map[string]Count  `json:"counts"` // by line, since the process started
	Labels map[string]string `json:"labels"` // by model
}

// Count is the crossings of a line.
type Count struct {
	Forward  int `json:"forward"`
	Backward int `json:"backward"`
}

// NewState returns that of a camera with no event yet.
func NewState(armed bool) *State {
	return &State{Armed: armed, Moving: map[string]bool{}, Alarms: map[string]bool{}, Counts: map[string]Count{}, Labels: map[string]string{}}
}

// Apply takes in an event.
func (s *State) Apply(e Event) {
	set := func(in map[string]bool, name string) {
		if delete(in, name); e.Is("active") {
			in[name] = true
		}
	}
	switch e.Type {
	case Online, Offline:
		s.Online, s.Reason = e.Type == Online, e.Text("reason")
	case Armed:
		s.Armed = e.Is("armed")
	case Motion:
		set(s.Moving, e.Text("zone"))
	case Alarm:
		set(s.Alarms, e.Text("alarm"))
	case Match:
		s.Labels[e.Text("model")] = e.Text("label")
	case Crossing:
		count := s.Counts[e.Text("line")]
		if e.Is("forward") {
			count.Forward++
		} else {
			count.Backward++
		}
		s.Counts[e.Text("line")] = count
	}
}

// Clone returns a copy that later events do not change.
func (s State) Clone() State {
	s.Moving, s.Alarms, s.Counts, s.Labels = maps.Clone(s.Moving), maps.Clone(s.Alarms), maps.Clone(s.Counts), maps.Clone(s.Labels)
	return s
}

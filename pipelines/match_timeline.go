package pipelines

import (
	"slices"
	"time"

	"github.com/mgvision/mgvision/elements"
)

// timeline divides a video into stretches by the rule of eigenmatch's messages:
// the first result counts, and then each change of label that lasts. A message
// comes once the label has lasted, whereas a stretch starts where it appeared.
type timeline struct {
	hold    time.Duration
	begun   bool
	current MatchResult // the stretch that is open
	latest  MatchResult // the frames since the label last changed
}

// add takes the next frame, and returns a stretch if that frame ends one.
func (t *timeline) add(m *elements.Match, start, end time.Duration) (stretch MatchResult, ended bool) {
	if start < t.latest.Start || end <= t.latest.End { // time stands still or goes back, so frames count by their lengths
		start, end = t.latest.End, t.latest.End+end-start
	}
	if !t.begun || !sameLabels(m, &t.latest.Match) {
		t.latest = MatchResult{Start: start, Match: *m}
	} else if m.Error < t.latest.Error {
		t.latest.Match = *m
	}
	t.latest.End = end

	switch {
	case !t.begun:
		t.begun, t.current = true, t.latest
	case sameLabels(m, &t.current.Match):
		if m.Error < t.current.Error {
			t.current.Match = *m
		}
	case m.Fresh && end-t.latest.Start >= t.hold:
		stretch, t.current = t.current, t.latest
		stretch.End = t.latest.Start
		return stretch, true
	}
	return MatchResult{}, false
}

// sameLabels reports whether two frames have the same label, or as many finds of each label.
func sameLabels(a, b *elements.Match) bool {
	labels := func(m *elements.Match) []string {
		if m.ID == 0 {
			return []string{m.Label}
		}
		var all []string
		for _, find := range m.Regions {
			all = append(all, find.Label)
		}
		slices.Sort(all)
		return all
	}
	return slices.Equal(labels(a), labels(b))
}

// last returns the stretch that is open, if there has been a frame.
func (t *timeline) last() (MatchResult, bool) {
	t.current.End = t.latest.End
	return t.current, t.begun
}

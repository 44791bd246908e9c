package search

import (
	"math"
	"slices"
	"time"

	"github.com/mgvision/mgvision/internal/vision/edges"
)

const (
	// reach is the samples around its expected place within which a thing is followed, a third of its size.
	reach = 9
	// A frame within the threshold lets a thing be followed for that many more that are not, up to maxCredit. So a false
	// find soon ends, and a thing that was seen well outlasts a turn.
	creditGain = 10
	maxCredit  = 10 * time.Second
	// maxLost is how long a thing that is lost can get its id back.
	maxLost = 2 * time.Second
	// maxAngle is the furthest that a thing turns in the picture's plane, in radians.
	maxAngle = 1.0
	// minLikeness is the least cosine with how a thing looked lately, for a frame that is not within the threshold.
	minLikeness = 0.3
	// ownShare is the weight of the last picture in a template, beside 1 for its reconstruction.
	ownShare = 0.5
)

// track is a thing that is followed.
type track struct {
	fit
	id, label    int
	vx, vy       float64 // a second
	age, credit  time.Duration
	unseen       int           // frames
	lost         time.Duration // since it was seen
	template     edges.Picture // how it looked lately
	coefficients []float32
}

func (t *track) visible() bool  { return t.unseen == 0 }
func (t *track) justLost() bool { return t.unseen == 1 }

func (s *Searcher) boxOf(t *track) box { return t.box(s.labels[t.label].Target.Fine.Size()) }

// expected returns where a thing should be by now.
func (t *track) expected() pose {
	p, seconds := t.pose, min(t.lost.Seconds(), 0.5)
	p.x, p.y = p.x+t.vx*seconds, p.y+t.vy*seconds
	return p
}

// follow aligns each thing near its expected place.
func (s *Searcher) follow() error {
	for _, t := range s.tracks {
		t.age, t.lost, t.unseen = t.age+s.settings.Elapsed, t.lost+s.settings.Elapsed, t.unseen+1
	}
	s.tracks = slices.DeleteFunc(s.tracks, func(t *track) bool { return t.lost > maxLost && t.unseen > 1 })
	if len(s.tracks) == 0 {
		return nil
	}
	s.patches.begin()
	for _, t := range s.tracks {
		s.patches.cut(t.expected(), t.template.Size, reach)
	}
	pictures, err := s.patches.fetch()
	if err != nil {
		return err
	}
	for i, t := range s.tracks {
		f, likeness := s.refit(t.label, pictures[i], t.template)
		f.pose = t.expected().then(f.pose)
		target, threshold := s.labels[t.label].Target, s.threshold(t.label)
		loose := target.Follow + threshold - s.labels[t.label].Threshold
		if s.allows(t.label, f.pose) && (f.error <= threshold || f.robust <= loose && likeness >= minLikeness && t.credit >= s.settings.Elapsed) {
			s.update(t, f)
		}
	}
	for _, t := range s.tracks {
		for _, other := range s.tracks {
			if other != t && t.visible() && other.visible() && s.conflict(t.label, s.boxOf(t), other) && other.robust <= t.robust {
				t.unseen = 2 // hidden behind the other, which is no cause for a full search
			}
		}
	}
	return nil
}

// refit finds a template in a patch, and aligns the window from there. The likeness is their cosine.
func (s *Searcher) refit(label int, patch, template edges.Picture) (f fit, likeness float64) {
	_, corner := s.correlator.Best(patch, template)
	start := pose{x: float64(corner.X - reach), y: float64(corner.Y - reach), step: 1}
	f = s.fitter.align(s.labels[label].Target, patch, start, true, 2)
	a, b := s.fitter.window.Values, template.Values
	return f, float64(edges.Dot(a, b)) / math.Sqrt(float64(edges.Dot(a, a)*edges.Dot(b, b))+1e-6)
}

// allows reports whether a thing may be followed to a pose.
func (s *Searcher) allows(label int, p pose) bool {
	target := s.labels[label].Target
	b := p.box(target.Fine.Size())
	low, high := s.extent.heights(target)
	slack := 2.0 // the default heights say where to begin, and those that were set where to stop
	if s.settings.MinSize >= 0 || s.settings.MaxSize >= 0 {
		slack = sizeStep
	}
	height := b.bottom - b.top
	return b.intersect(s.pyramid.bounds).area() > 0.4*b.area() && math.Abs(p.angle) < maxAngle && height > low/slack && height < high*slack
}

// update moves a track to the fit that the fitter holds.
func (s *Searcher) update(t *track, f fit) {
	if seconds := t.lost.Seconds(); seconds > 0 {
		t.vx, t.vy = (t.vx+(f.x-t.x)/seconds)/2, (t.vy+(f.y-t.y)/seconds)/2
	}
	if f.error <= s.threshold(t.label) {
		t.credit = min(t.credit+creditGain*s.settings.Elapsed, maxCredit)
	} else {
		t.credit -= s.settings.Elapsed
	}
	t.fit, t.unseen, t.lost = f, 0, 0
	t.coefficients = append(t.coefficients[:0], s.fitter.coefficients...)
	// The picture itself follows a turn that the eigenspace has not seen, and the reconstruction does not follow a cover.
	t.template.Resize(s.fitter.window.Size)
	copy(t.template.Values, s.fitter.rebuilt.Values)
	edges.AddScaled(t.template.Values, ownShare, s.fitter.window.Values)
}

// conflict reports whether a box and a track cannot both be things.
func (s *Searcher) conflict(label int, b box, t *track) bool {
	if label == t.label {
		return b.nesting(s.boxOf(t)) > 0.6
	}
	return b.overlap(s.boxOf(t)) > 0.5
}

// explained reports whether a candidate is a thing that is already within its threshold, or a part of it.
func (s *Searcher) explained(label int, b box) bool {
	return slices.ContainsFunc(s.tracks, func(t *track) bool {
		return t.visible() && t.label == label && t.error <= s.threshold(label) && b.overlap(s.boxOf(t)) > 0.5
	})
}

// admit takes the fit that the fitter holds, which is within its threshold. It reports whether that is one more thing.
func (s *Searcher) admit(label int, f fit) (added bool) {
	const better = 0.02 // what it takes to displace a thing, so that two labels do not take turns
	b := f.box(s.labels[label].Target.Fine.Size())
	rival := func(t *track) bool { return t.visible() && s.conflict(label, b, t) }
	if !s.allows(label, f.pose) || slices.ContainsFunc(s.tracks, func(t *track) bool {
		return rival(t) && (t.error < f.error || t.age > 0 && t.error < f.error+better)
	}) {
		return false
	}
	match := s.matchingTrack(label, b)
	added = !slices.ContainsFunc(s.tracks, rival)
	s.tracks = slices.DeleteFunc(s.tracks, func(t *track) bool { return t != match && rival(t) })
	if match == nil {
		if len(s.tracks) >= MaxFinds {
			s.tracks = slices.DeleteFunc(s.tracks, func(t *track) bool { return !t.visible() })
		}
		if len(s.tracks) >= MaxFinds {
			return false
		}
		s.lastID++
		match = &track{id: s.lastID, label: label}
		s.tracks = append(s.tracks, match)
	}
	s.update(match, f)
	return added
}

// matchingTrack returns the track that a new find goes on with: one in its place, or else the nearest that was lost close by.
func (s *Searcher) matchingTrack(label int, b box) (match *track) {
	nearest := math.Inf(1)
	for _, t := range s.tracks {
		if t.label != label || t.visible() && !s.conflict(label, b, t) {
			continue
		}
		// In sizes of the thing, which may have gone two of them each second.
		p := t.expected()
		distance := math.Hypot(p.x-(b.left+b.right)/2, p.y-(b.top+b.bottom)/2) / math.Sqrt(max(b.area(), s.boxOf(t).area()))
		if distance < min(nearest, 1.5+2*t.lost.Seconds()) {
			match, nearest = t, distance
		}
	}
	return match
}

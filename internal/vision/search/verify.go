package search

import (
	"cmp"
	"slices"
)

const (
	// batchSize is the candidates of a label that get the fine window before it gives up on the rest.
	batchSize = 8
	// coarseSlack is how far a coarse error may pass the threshold, since the coarse window is not aligned.
	coarseSlack = 0.15
	// verifyMargin is the samples around a candidate's window: room to align it, and for the filter of its edges.
	verifyMargin = 7
	// maxCandidates bounds those of a label, where a threshold lets every place through.
	maxCandidates = 32 * MaxFinds
)

// search scans some levels, and tries the best places in batches. A label goes on for as long as each batch finds more.
func (s *Searcher) search(levels []*level, batch int) error {
	touching := s.pyramid.bounds
	if s.settings.OnlyNear {
		if len(s.near) == 0 {
			return nil
		}
		touching = s.near[0]
		for _, b := range s.near {
			touching = box{min(touching.left, b.left), min(touching.top, b.top), max(touching.right, b.right), max(touching.bottom, b.bottom)}
		}
	}
	if err := s.scanner.run(s.pyramid, levels, touching); err != nil {
		return err
	}
	s.collect()
	for {
		tried := s.cutBatch(batch)
		if len(tried) == 0 {
			return nil
		}
		pictures, err := s.patches.fetch()
		if err != nil {
			return err
		}
		for label, places := range tried {
			more := false
			for _, c := range places {
				f := s.fitter.align(s.labels[label].Target, pictures[0], pose{step: 1}, false, max(s.threshold(label), s.nearestError()))
				if f.pose = c.then(f.pose); f.error <= s.threshold(label) {
					more = s.admit(label, f) || more
				} else if f.error < s.nearestError() {
					s.nearest = s.describe(label, f, slices.Clone(s.fitter.coefficients))
				}
				pictures = pictures[1:]
			}
			if !more {
				s.candidates[label] = s.candidates[label][:0]
			}
		}
		batch = batchSize
	}
}

func (s *Searcher) nearestError() float64 {
	if s.nearest.Nearest == "" {
		return 2
	}
	return s.nearest.Error
}

// collect lists each label's candidates: those that could pass its threshold, and else the best one.
func (s *Searcher) collect() {
	byError := func(a, b candidate) int { return cmp.Compare(a.error, b.error) }
	for label := range s.labels {
		s.candidates[label], s.limits[label] = s.candidates[label][:0], 1
	}
	s.scanner.each(s.limits, func(label int, c candidate) {
		b := c.box(s.labels[label].Target.Fine.Size())
		if s.settings.OnlyNear && !slices.ContainsFunc(s.near, func(near box) bool { return near.nesting(b) > 0.1 }) {
			return
		}
		list, limit := s.candidates[label], float32(s.threshold(label)+coarseSlack)
		if len(list) == 1 && list[0].error >= limit {
			list = list[:0]
		}
		list, s.limits[label] = append(list, c), min(s.limits[label], max(limit, c.error))
		if len(list) == 2*maxCandidates {
			slices.SortFunc(list, byError)
			list, s.limits[label] = list[:maxCandidates], list[maxCandidates].error
		}
		s.candidates[label] = list
	})
	for _, list := range s.candidates {
		slices.SortFunc(list, byError)
	}
}

// cutBatch takes each label's next candidates that are neither each other nor a thing already found, and asks for their
// patches. It returns them by label, or nothing if none is left.
func (s *Searcher) cutBatch(batch int) (tried [][]candidate) {
	const samePlace = 0.65 // an overlap from which alignment leads to the same pose
	s.patches.begin()
	for label, list := range s.candidates {
		window, taken := s.labels[label].Target.Fine.Size(), []candidate(nil)
		for len(taken) < batch && len(list) > 0 {
			c, b := list[0], list[0].box(window)
			list = list[1:]
			if !slices.ContainsFunc(taken, func(o candidate) bool { return o.box(window).overlap(b) > samePlace }) && !s.explained(label, b) {
				taken = append(taken, c)
				s.patches.cut(c.pose, window, verifyMargin)
			}
		}
		s.candidates[label], tried = append(s.candidates[label][:0], list...), append(tried, taken)
	}
	if s.patches.count == 0 {
		return nil
	}
	return tried
}

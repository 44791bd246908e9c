package motion

import "slices"

// claimBlobs gives each object the blobs in its box. It lets go of one that turns out to be another object.
func (t *tracker) claimBlobs(elapsed float32, minCells int) {
	for _, o := range t.objects {
		if o.main = t.mainBlob(o, minCells); o.main != nil {
			o.main.owners = append(o.main.owners, o)
		}
	}
	for _, o := range t.objects {
		if o.main != nil {
			t.claimParts(o, elapsed, minCells)
		}
	}
}

// mainBlob returns the one that an object's box holds most of.
func (t *tracker) mainBlob(o *object, minCells int) (main *blob) {
	best := float32(0)
	for i := range t.blobs.all {
		if overlap := t.overlap(o, &t.blobs.all[i]); overlap > best {
			main, best = &t.blobs.all[i], overlap
		}
	}
	if main == nil || o.hiddenFor > 0 && 2*main.salient < minCells && best < 0.25*o.box.area() {
		return nil
	}
	return main
}

// overlap returns how many of a blob's cells lie in an object's box.
func (t *tracker) overlap(o *object, b *blob) (count float32) {
	near := o.box.grown(0.6 + o.hiddenFor*0.3*o.velocity.length())
	if near.intersection(b.box).area() == 0 {
		return 0
	}
	for _, i := range b.cells {
		if p := t.center(int(i)); near.gap(box{p, p}) == 0 {
			count++
		}
	}
	return count
}

// claimParts takes the free blobs in an object's box: the small ones near its main blob, and the large ones
// unless they have parted from that.
func (t *tracker) claimParts(o *object, elapsed float32, minCells int) {
	var second *blob
	for i := range t.blobs.all {
		part := &t.blobs.all[i]
		switch {
		case len(part.owners) > 0 || 2*t.overlap(o, part) < float32(len(part.cells)):
		case len(part.cells) >= max(2*minCells, len(o.main.cells)/6):
			if part.owners = append(part.owners, o); second == nil || len(part.cells) > len(second.cells) {
				second = part
			}
		case len(part.cells) > 2 && o.main.box.gap(part.box) <= min(max(maxPartGap*sqrt(o.main.box.area()), 1), 3):
			part.owners = append(part.owners, o)
		}
	}
	if second == nil {
		o.gap = gap{}
		return
	}
	if !o.gap.travels(o.main.box, second.box, o.velocity, t.cameraAt(o.box.center()), elapsed) || len(o.main.owners) > 1 {
		return
	}
	// The part in front keeps the id, so that the object never jumps back over a line.
	if second.box.center().minus(o.main.box.center()).dot(o.velocity) > 0 {
		o.main = second
	}
	for i := range t.blobs.all {
		if part := &t.blobs.all[i]; part != o.main {
			part.owners = slices.DeleteFunc(part.owners, func(owner *object) bool { return owner == o })
		}
	}
	o.box, o.gap = o.main.box, gap{}
}

// gap is the space between two large parts of an object. That of a post stays where it is, and that of two objects goes with them.
type gap struct {
	open         bool
	time         float32 // that it has been
	first, moved vec     // where it opened, and how far the object has gone since
}

func (g *gap) travels(a, b box, velocity, camera vec, elapsed float32) bool {
	at := box{vec{max(a.min.x, b.min.x), max(a.min.y, b.min.y)}, vec{min(a.max.x, b.max.x), min(a.max.y, b.max.y)}}.center()
	if !g.open {
		*g = gap{open: true, first: at}
	} else {
		g.first, g.moved = g.first.plus(camera), g.moved.plus(velocity.times(elapsed))
	}
	size := sqrt(max(a.area(), b.area()))
	g.time += elapsed
	return a.gap(b) > max(0.7*size, 3) || g.time > 0.8 && a.gap(b) > max(0.2*size, 1) || g.moved.length() > 2 && at.minus(g.first).dot(g.moved) > 0.5*g.moved.dot(g.moved)
}

// wholeOf returns the object that a new mover is part of, if any: one beside it that has only just appeared, or one
// behind it that is going out of sight.
func (t *tracker) wholeOf(b *blob, elapsed float32) *object {
	step, _ := t.motionOf(b)
	for _, o := range t.objects {
		size, gap := sqrt(max(o.box.area(), b.box.area())), o.box.gap(b.box)
		ahead := o.box.moved(o.velocity.times((gap+1)/(o.velocity.length()+1e-6))).intersection(b.box).area() > 0
		sameWay := step.dot(o.velocity) > 0.7*step.length()*o.velocity.length()
		if o.age < 0.3 && gap <= max(0.3*size, 2) && alike(o.velocity, step.times(1/elapsed)) || (o.isCovered() || o.covered > 0.5) && sameWay && ahead && gap < size {
			return o
		}
	}
	return nil
}

// isCovered reports whether the front of an object has lately been out of sight.
func (o *object) isCovered() bool { return o.hiddenFor > 0 || o.covered > 1.5 }

// alike compares two velocities.
func alike(a, b vec) bool { return a.minus(b).length() <= 0.4*max(a.length(), b.length())+0.5 }

// findNewcomer starts an object from the cells of a blob that lie outside its owners' boxes and go another way.
func (t *tracker) findNewcomer(b *blob, elapsed float32, minCells int) {
	t.newcomer = blob{cells: t.newcomer.cells[:0], box: noBox}
	for _, i := range b.cells {
		c, p := &t.cells[i], t.center(int(i))
		if c.salient && !slices.ContainsFunc(b.owners, func(o *object) bool { return o.misfit(p, c.step, elapsed) < 2.4 || c.step.dot(o.velocity) > 0 }) {
			t.newcomer.cells, t.newcomer.box = append(t.newcomer.cells, i), t.newcomer.box.union(box{p, p}.grown(0.5))
		}
	}
	if t.newcomer.salient = len(t.newcomer.cells); t.newcomer.salient >= max(2*minCells, len(b.cells)/8) && len(t.objects) < maxObjects {
		b.owners = append(b.owners, t.spawn(&t.newcomer, elapsed))
	}
}

// mergeTwins joins objects that share a blob, move alike, and are not known to be two.
func (t *tracker) mergeTwins() {
	for i := range t.blobs.all {
		for blob := &t.blobs.all[i]; len(blob.owners) > 1; {
			kept, twin := findTwins(blob.owners)
			if kept == nil {
				break
			}
			kept.box, kept.proven = kept.box.union(twin.box.intersection(blob.box)), kept.proven || twin.proven
			isTwin := func(o *object) bool { return o == twin }
			t.objects = slices.DeleteFunc(t.objects, isTwin)
			for j := range t.blobs.all {
				other := &t.blobs.all[j]
				if at := slices.Index(other.owners, twin); at >= 0 && !slices.Contains(other.owners, kept) {
					other.owners[at] = kept
				}
				other.owners = slices.DeleteFunc(other.owners, isTwin)
			}
		}
	}
}

func findTwins(objects []*object) (older, younger *object) {
	for i, a := range objects {
		for _, b := range objects[i+1:] {
			if b.id < a.id {
				a, b = b, a
			}
			nested := a.box.intersection(b.box).area() > 0.6*min(a.box.area(), b.box.area())
			if alike(a.velocity, b.velocity) && (nested || min(a.alone, b.alone) < 0.6) || !a.proven && a.stillFor > 0.5 || !b.proven && (b.stillFor > 0.5 || nested) {
				return a, b
			}
			a = objects[i]
		}
	}
	return nil, nil
}

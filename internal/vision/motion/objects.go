package motion

import (
	"math"
	"slices"
)

// object is one mover, from when it has first got somewhere until it leaves.
type object struct {
	id       int
	box      box
	velocity vec // a second, less the camera's
	cruise   vec // its slower mean, which it keeps to while out of sight
	age      float32
	origin   box     // where it was found, as the camera has moved that since
	proven   bool    // its outline has moved as well as its texture, unlike that of running water
	alone    float32 // seconds in which it has touched no other

	hiddenFor, stillFor, calmFor float32 // seconds since it was seen, got somewhere, and moved at all
	trail                        []vec
	trailFor                     float32 // seconds since its last point
	sides                        []side  // by line

	gap     gap
	front   float32 // where that of its outline last moved to, along its way
	covered float32 // by how much the front of its box lies past that of its outline

	// Of this frame:
	main                     *blob
	cells, salient, stirring int
	outline                  box  // of its cells
	step                     vec  // their sum, and then their mean
	shares                   bool // a blob with another object
}

// Times are in seconds, and lengths in cells. They were set on the cameras of docs/performance.md and on synthetic crossings.
const (
	maxObjects  = 256
	maxHidden   = 1.5
	maxCalm     = 30  // then it joins the background
	maxStill    = 300 // even if it keeps stirring
	maxPartGap  = 0.2 // of its size, between two parts of one object
	provingMove = 2
	minFill     = 0.3 // of its box, to prove itself
	trailEvery  = 0.2
	trailPoints = 25
)

// tracker follows the objects.
type tracker struct {
	*salience
	objects  []*object
	lastID   int
	blobs    blobs
	newcomer blob
}

// advance moves the objects on to this frame, and finds the new ones.
func (t *tracker) advance(b *background, elapsed float32, minCells int) {
	t.predict(elapsed)
	t.findBlobs()
	t.claimBlobs(elapsed, minCells)
	t.mergeTwins()
	for i := range t.blobs.all {
		if blob := &t.blobs.all[i]; len(blob.owners) == 0 && t.isMover(blob, b, minCells) {
			owner := t.wholeOf(blob, elapsed)
			if owner == nil {
				owner = t.spawn(blob, elapsed)
			}
			blob.owners = append(blob.owners, owner)
		} else if len(blob.owners) > 0 {
			t.findNewcomer(blob, elapsed, minCells)
		}
	}
	t.assignCells(b, elapsed)
	for _, o := range t.objects {
		o.update(whole(t.Size), elapsed, minCells)
		if o.stillFor > 0.4 && o.main != nil && t.isGhost(o.main, b) {
			o.proven = false
		}
	}
	t.objects = slices.DeleteFunc(t.objects, t.isGone)
}

// predict moves each box along the flow of its cells, or on at its speed if that covers more of what differs.
func (t *tracker) predict(elapsed float32) {
	for _, o := range t.objects {
		o.step, o.cells = vec{}, 0
	}
	for i := range t.cells {
		if o := t.cells[i].owner; o != nil {
			o.step, o.cells, t.cells[i].owner = o.step.plus(t.flow[i]), o.cells+1, nil
		}
	}
	for _, o := range t.objects {
		camera := t.cameraAt(o.box.center())
		next := o.box.moved(camera.plus(o.velocity.times(elapsed)))
		o.step = o.step.times(1 / float32(max(o.cells, 1))).minus(camera)
		if o.cells > 0 && !o.shares && !o.isCovered() {
			if along := o.box.moved(camera.plus(o.step)); 1.2*t.differing(along) >= t.differing(next) {
				next = along
			}
		}
		o.box, o.origin = next, o.origin.moved(camera)
		for i := range o.trail {
			o.trail[i] = o.trail[i].plus(camera)
		}
	}
}

func (t *tracker) differing(b box) (count float32) {
	t.each(b, func(i int) {
		if t.cells[i].differs {
			count++
		}
	})
	return count
}

// findBlobs takes the cells that differ and either have moved or lie where an object is expected. That leaves out
// most leaves, and the ghost that an object leaves where the background had it.
func (t *tracker) findBlobs() {
	t.blobs.wanted = t.blobs.wanted[:0]
	for i := range t.cells {
		c := &t.cells[i]
		net := c.net.dot(c.net)
		t.blobs.wanted = append(t.blobs.wanted,
			c.salient || c.differs && 4*net > c.length*c.length && net > (0.5+c.restless)*(0.5+c.restless) && c.step.dot(c.net) > 0.02*net)
	}
	for _, o := range t.objects {
		step := o.step
		t.each(o.box.grown(0.6), func(i int) {
			c := &t.cells[i]
			leftBehind := o.stillFor == 0 && step.dot(step) > 0.04 && c.step.dot(c.step) < 0.02*step.dot(step)
			t.blobs.wanted[i] = t.blobs.wanted[i] || c.differs && (!leftBehind || o.shares)
		})
	}
	t.blobs.find(t.salience)
}

// motionOf returns the mean step and the mean net displacement of a blob's salient cells.
func (t *tracker) motionOf(b *blob) (step, net vec) {
	for _, i := range b.cells {
		if c := &t.cells[i]; c.salient {
			step, net = step.plus(c.step), net.plus(c.net)
		}
	}
	return step.times(1 / float32(b.salient)), net.times(1 / float32(b.salient))
}

func (t *tracker) spawn(b *blob, elapsed float32) *object {
	t.lastID++
	step, net := t.motionOf(b)
	o := &object{id: t.lastID, box: b.box, origin: b.box, velocity: step.times(1 / elapsed), cruise: step.times(1 / elapsed), trail: []vec{b.box.center().minus(net)}}
	t.objects = append(t.objects, o)
	return o
}

// assignCells gives each cell of a blob to the owner whose box and speed suit it best.
func (t *tracker) assignCells(scene *background, elapsed float32) {
	for _, o := range t.objects {
		o.cells, o.salient, o.stirring, o.outline, o.step, o.shares = 0, 0, 0, noBox, vec{}, false
	}
	for _, blob := range t.blobs.all {
		if len(blob.owners) == 0 {
			continue
		}
		for _, o := range blob.owners {
			o.shares = o.shares || len(blob.owners) > 1
		}
		for _, i := range blob.cells {
			c, p := &t.cells[i], t.center(int(i))
			c.owner = blob.owners[0]
			for _, o := range blob.owners[1:] {
				if o.misfit(p, c.step, elapsed) < c.owner.misfit(p, c.step, elapsed) {
					c.owner = o
				}
			}
			c.owner.take(c, p, t.stirs(c, elapsed) && scene.hasChanged(c.sample))
		}
	}
}

// stirs reports whether a cell moves by more than is usual there, to wherever.
func (t *tracker) stirs(c *cell, elapsed float32) bool {
	least := minStep * t.side() * min(max(25*elapsed, 1), 2)
	return c.step.length() > least && c.length > 3*c.restless
}

func (o *object) misfit(p, step vec, elapsed float32) float32 {
	own := o.velocity.times(elapsed)
	return o.box.gap(box{p, p}) + 2*step.minus(own).length()/(step.length()+own.length()+0.1) +
		p.minus(o.box.center()).length()/(o.box.size().length()+1)
}

func (o *object) take(c *cell, p vec, stirs bool) {
	o.cells, o.outline, o.step = o.cells+1, o.outline.union(box{p, p}.grown(0.5)), o.step.plus(c.step)
	if c.salient {
		o.salient++
	}
	if stirs {
		o.stirring++
	}
}

// update takes in the object's cells.
func (o *object) update(frame box, elapsed float32, minCells int) {
	o.age, o.hiddenFor, o.stillFor, o.calmFor = o.age+elapsed, o.hiddenFor+elapsed, o.stillFor+elapsed, o.calmFor+elapsed
	if 3*o.cells < minCells || o.cells == 0 {
		o.velocity = o.cruise
		return
	}
	o.hiddenFor, o.step = 0, o.step.times(1/float32(o.cells))
	if 3*o.salient >= minCells && (6*o.salient >= o.cells || o.salient >= 3*minCells) {
		o.stillFor, o.calmFor = 0, 0
	} else if o.proven && 3*o.stirring >= minCells && 20*o.stirring >= o.cells {
		o.calmFor = 0
	}
	velocity := o.step.times(1 / elapsed)
	if o.shares {
		// Part of it may be behind the other, so it keeps its size and its speed, unless it is mostly seen.
		if float32(o.cells) > 0.5*o.box.area() {
			o.box, o.velocity = o.box.toward(o.outline, rate(elapsed, 0.3)), o.velocity.toward(velocity, rate(elapsed, 0.5))
		}
	} else {
		o.alone += elapsed
		o.fit(o.box.intersection(frame), elapsed)
		if o.isCovered() {
			o.velocity = o.cruise
		} else {
			o.velocity, o.cruise = o.velocity.toward(velocity, rate(elapsed, 0.15)), o.cruise.toward(velocity, rate(elapsed, 0.5))
		}
	}
	if speed := o.velocity.length(); speed > 0 && 2*o.salient > o.cells && float32(o.cells) > minFill*o.outline.area() {
		along := o.velocity.times(1 / speed)
		o.proven = o.proven || max(o.box.min.minus(o.origin.min).dot(along), o.box.max.minus(o.origin.max).dot(along)) >= provingMove
	}
	if o.trailFor += elapsed; o.trailFor >= trailEvery && o.stillFor == 0 {
		o.trailFor, o.trail = 0, append(slices.Delete(o.trail, 0, len(o.trail)/trailPoints), o.box.center())
	}
}

// fit moves the box from where it was expected to the outline. A front that stands while the rest moves on has gone
// behind something, so that of the box goes on.
func (o *object) fit(expected box, elapsed float32) {
	o.box = expected.toward(o.outline, rate(elapsed, 0.04))
	along, front := vec{float32(math.Copysign(1, float64(o.velocity.x))), 0}, &o.box.max
	if abs(o.velocity.y) > abs(o.velocity.x) {
		along = vec{0, float32(math.Copysign(1, float64(o.velocity.y)))}
	}
	if along.x+along.y < 0 {
		front = &o.box.min
	}
	reach := func(b box) float32 { return max(b.min.dot(along), b.max.dot(along)) }
	stands := abs(reach(o.outline)-o.front) < 1.5
	if !stands {
		o.front = reach(o.outline)
	}
	if o.covered = 0; stands && o.proven && o.stillFor < 0.3 && reach(expected) > reach(o.outline) {
		o.covered = (reach(expected) - reach(o.outline)) * (1 - rate(elapsed, 1))
		*front = front.plus(along.times(reach(o.outline) + o.covered - reach(o.box)))
	}
}

func (t *tracker) isGone(o *object) bool {
	inside := o.box.intersection(whole(t.Size)).area()
	leaving := o.box.grown(1).moved(o.velocity.times(0.2)).intersection(whole(t.Size)).area() < 0.8*o.box.grown(1).area()
	maxUnproven := float32(1)
	if 6*o.stirring >= o.cells { // as someone does who walks toward the camera
		maxUnproven = 3
	}
	gone := o.hiddenFor > maxHidden || o.hiddenFor > 0 && (!o.proven || leaving) || inside == 0 ||
		o.calmFor > maxCalm || o.stillFor > maxStill || !o.proven && o.stillFor > maxUnproven
	if gone && o.cells > 0 {
		for i := range t.cells {
			if t.cells[i].owner == o {
				t.cells[i].owner = nil
			}
		}
	}
	return gone
}

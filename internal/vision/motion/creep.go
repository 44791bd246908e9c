package motion

// creep finds what moves too slowly for the flow between two frames, such as someone far off or walking toward
// the camera. It follows the centers of the blobs that differ from the background.
type creep struct {
	since       float32 // seconds from the last look
	blobs       blobs
	known, next []creeper
}

type creeper struct {
	box      box
	center   vec
	cells    float32
	net      vec     // the way of its center, where older steps weigh less
	length   float32 // of that way
	time     float32 // that it took
	velocity vec
	growth   float32 // in cells, over that time
	// It goes on in one direction, which keeps the background from learning it; and it has got somewhere.
	advancing, arriving bool
}

// Set on the corridor of docs/performance.md and on synthetic creepers. Times are in seconds.
const (
	creepEvery        = 0.25
	creepMemory       = 4
	minCreepTime      = 0.9
	creepDistance     = 0.7 // of what the flow must show
	creepStraightness = 0.6 // the center of a blob jitters more than the flow does
)

func (c *creep) reset() { c.since, c.known = 0, c.known[:0] }

// advance marks the cells of creepers as salient.
func (c *creep) advance(s *salience, elapsed float32, minCells int) {
	for i := range c.known {
		k := &c.known[i]
		camera := s.cameraAt(k.center)
		k.box, k.center = k.box.moved(camera), k.center.plus(camera)
	}
	if c.since += elapsed; c.since >= creepEvery {
		c.look(s, minCells)
		c.since = 0
	}
	for _, k := range c.known {
		if !k.advancing {
			continue
		}
		s.each(k.box, func(i int) {
			at := &s.cells[i]
			if at.creeping = at.differs; k.arriving && at.differs && !at.salient {
				at.salient, at.step = true, k.net.times(elapsed/k.time)
			}
		})
	}
}

func (c *creep) look(s *salience, minCells int) {
	c.blobs.wanted, c.next = c.blobs.wanted[:0], c.next[:0]
	for i := range s.cells {
		c.blobs.wanted = append(c.blobs.wanted, s.cells[i].differs)
	}
	c.blobs.find(s)
	for _, b := range c.blobs.all {
		if 3*len(b.cells) < minCells || 4*b.salient >= len(b.cells) || len(c.next) == maxObjects {
			continue
		}
		now, restless, distance := creeper{box: b.box, cells: float32(len(b.cells))}, float32(0), float32(0)
		for _, i := range b.cells {
			now.center, restless = now.center.plus(s.center(int(i)).times(1/now.cells)), restless+s.cells[i].restless/now.cells
			distance += s.cells[i].distance / now.cells
		}
		if before := c.match(&now); before != nil {
			now.follow(before, c.since, restless, creepDistance*distance)
		}
		c.next = append(c.next, now)
	}
	c.known, c.next = c.next, c.known
}

// follow continues the way of the blob that this one was.
func (c *creeper) follow(before *creeper, elapsed, restless, distance float32) {
	kept, step := 1-rate(elapsed, creepMemory), c.center.minus(before.center)
	c.net, c.length, c.time = before.net.times(kept).plus(step), before.length*kept+step.length(), before.time*kept+elapsed
	c.velocity, c.growth = before.velocity.toward(step.times(1/elapsed), rate(elapsed, 0.5)), before.growth*kept+c.cells-before.cells
	if before.arriving {
		distance /= 2
	}
	net := c.net.length()
	// The center of a blob that only melts into the background moves too.
	c.advancing = net > 0.2*distance+restless && net > creepStraightness*c.length && c.growth > -0.1*c.cells-1
	c.arriving = c.advancing && c.time > minCreepTime && net > distance+2*restless && c.velocity.dot(c.net) > 0.2*net*net/c.time
}

// match returns the blob of the last look that had nearly the same box and size, if any.
func (c *creep) match(now *creeper) *creeper {
	for i := range c.known {
		k := &c.known[i]
		if k.box.intersection(now.box).area() > 0.45*k.box.union(now.box).area() && max(k.cells, now.cells) < 1.5*min(k.cells, now.cells)+3 {
			return k
		}
	}
	return nil
}

package motion

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/flow"
)

// cell is what is known of one cell of the frame.
type cell struct {
	path
	step     vec     // its motion since the last frame, less the camera's
	restless float32 // how far things there usually go to and fro
	distance float32 // how far its path must lead, by the sensitivity there
	sample   int32   // the first of its four in the background, or -1
	owner    *object
	ignored  bool
	differs  bool // from the background
	creeping bool
	salient  bool // it differs, and has got somewhere
}

// path sums the steps that brought something to a cell, each weighing less with time.
type path struct {
	net    vec
	length float32
	steps  float32 // in which it moved
}

// After Wixson, "Detecting Salient Motion by Accumulating Directionally-Consistent Flow". The values were set on
// the cameras of docs/performance.md. Lengths are shares of the frame's longer side, and a tick is 1/25 s.
const (
	minDistance  = 0.015
	straightness = 0.8    // the least ratio of the net displacement to the path's length
	minStep      = 0.0005 // a tick; less is the flow's noise
	movingDecay  = 0.95   // a tick
	restingDecay = 0.7
	restlessTime = 6 // seconds
)

// salience follows paths along the flow.
type salience struct {
	compute.Size
	cells  []cell
	before []path
	flow   []vec // from each cell of the last frame, with the camera's motion
	camera transform
	back   []vec // to each cell of this frame
	fast   []int // the movers' cells that left their place
}

func (s *salience) reset(size compute.Size) {
	if s.Size != size {
		*s = salience{
			Size: size, cells: make([]cell, size.Area()), before: make([]path, size.Area()),
			flow: make([]vec, size.Area()), back: make([]vec, size.Area()),
		}
	}
	for i := range s.cells {
		s.cells[i] = cell{ignored: s.cells[i].ignored, distance: s.cells[i].distance, sample: -1}
	}
}

// side returns the cells along the frame's longer side.
func (s *salience) side() float32 { return float32(max(s.Width, s.Height)) }

func (s *salience) center(i int) vec { return vec{float32(i%s.Width) + 0.5, float32(i/s.Width) + 0.5} }

func (s *salience) each(b box, visit func(i int)) {
	r := b.cells(s.Size)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for i := y*s.Width + r.Min.X; i < y*s.Width+r.Max.X; i++ {
			visit(i)
		}
	}
}

// cameraAt returns the camera's motion of a place.
func (s *salience) cameraAt(p vec) vec { return s.camera.apply(p).minus(p) }

// takeFlow gives each cell the step that ends in it. Where several do, that of a mover wins.
func (s *salience) takeFlow(t *flow.Thumbnail, camera transform) {
	s.camera, s.fast = camera, s.fast[:0]
	across, down := float32(s.Width)/float32(t.Frame.Width), float32(s.Height)/float32(t.Frame.Height)
	for y := range s.Height {
		own, change := s.cameraAt(vec{0.5, float32(y) + 0.5}), camera.x.minus(identity.x)
		for i := y * s.Width; i < (y+1)*s.Width; i++ {
			c, w := &s.cells[i], vec{across * t.Vectors[i][0], down * t.Vectors[i][1]}
			s.flow[i], s.before[i], c.step, own = w, c.path, w.minus(own), own.plus(change)
			if c.differs && w.dot(w) > 0.25 {
				s.fast = append(s.fast, i)
			}
		}
	}
	copy(s.back, s.flow)
	for _, i := range s.fast {
		from, w := s.center(i), s.flow[i]
		step, to := w.minus(s.cameraAt(from)), from.plus(w)
		if x, y := floor(to.x), floor(to.y); x >= 0 && y >= 0 && x < s.Width && y < s.Height {
			if c := &s.cells[y*s.Width+x]; step.dot(step) > c.step.dot(c.step) || !c.differs {
				c.step, s.back[y*s.Width+x] = step, w
			}
		}
	}
}

// advance extends the paths by a frame, once the cells know whether they differ.
func (s *salience) advance(elapsed float32) {
	ticks := float64(25 * elapsed)
	// Two steps at least must count, however far apart they are.
	moving, resting := max(float32(math.Pow(movingDecay, ticks)), 0.6), float32(math.Pow(restingDecay, ticks))
	noiseShare := minStep / minDistance * min(max(float32(ticks), 0.5), 2)
	minSteps, learning := float32(1.5), rate(elapsed, restlessTime)
	if elapsed < 0.15 {
		minSteps = 2.5 // a broken frame disturbs two
	}
	for i := range s.cells {
		c := &s.cells[i]
		distance, noise := c.distance, noiseShare*c.distance
		if !c.differs && c.step.dot(c.step) <= noise*noise && c.length < 4*noise { // as most are
			c.path, c.salient, c.restless = path{}, false, c.restless-learning*c.restless
			continue
		}
		p, length := s.before[i], c.step.length()
		if w := s.back[i]; w.dot(w) > 0.0025 {
			p = s.pathAt(s.center(i).minus(w))
		}
		if length > noise {
			c.path = path{p.net.times(moving).plus(c.step), p.length*moving + length, p.steps + 1}
		} else {
			c.path = path{p.net.times(resting).plus(c.step), p.length*resting + length, p.steps * resting}
		}
		net := c.net.length()
		c.salient = c.differs && net > straightness*c.length && net > distance+2*c.restless && c.steps >= minSteps &&
			c.step.dot(c.net) > max(noise, 0.15*net*(1-moving))*net
		wander, share := c.length-net+net/2, learning
		if net > distance {
			wander = c.length - net + distance/2
		}
		if c.owner != nil && c.owner.proven {
			share /= 10
		}
		c.restless += share * (wander - c.restless)
	}
}

// pathAt interpolates the last frame's paths. Nothing has come from outside the frame.
func (s *salience) pathAt(p vec) path {
	x, y := p.x-0.5, p.y-0.5
	if x < -1 || y < -1 || x > float32(s.Width) || y > float32(s.Height) {
		return path{}
	}
	x, y = min(max(x, 0), float32(s.Width-1)), min(max(y, 0), float32(s.Height-1))
	left, top := int(x), int(y)
	right, below := min(left+1, s.Width-1), min(top+1, s.Height-1)*s.Width
	mix := func(a, b path, share float32) path {
		return path{a.net.toward(b.net, share), a.length + share*(b.length-a.length), a.steps + share*(b.steps-a.steps)}
	}
	fx := x - float32(left)
	return mix(mix(s.before[top*s.Width+left], s.before[top*s.Width+right], fx), mix(s.before[below+left], s.before[below+right], fx), y-float32(top))
}

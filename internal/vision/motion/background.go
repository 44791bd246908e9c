package motion

import (
	"slices"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/flow"
)

// background is the scene without its movers: a mean and a variance for each sample of the picture. It stays
// where it is while the camera shakes, and each frame is laid over it.
type background struct {
	compute.Size
	mean, variance []float32
	weight         []float32 // the updates that a sample has had; 0 if it is unknown
	held, heldFor  []float32 // the value that it last changed to, and the seconds since
	seen           []float32 // the frame, in the background's place and light; negative outside it
	differs        []uint8   // 1 where that is not the background

	toFrame      transform
	gain         float32 // gives the frame the background's brightness
	noise        float32 // the least variance
	shake        float32 // samples a frame that the camera has lately moved
	aligned      bool    // the last frame
	age, lostFor float32 // seconds since the start, and since a frame was aligned
	unlearnt     float32 // seconds since the last update
	found        []int   // the samples that differ
	probes       []int
	pairs        [][2]float32
	sorted       []float32
}

// Set on the cameras of docs/performance.md. Times are in seconds.
const (
	deviations    = 3.0  // from the mean, to differ
	minContrast   = 0.07 // and at least this share of the mean brightness
	learningTime  = 10
	learningEvery = 0.15
	settlingTime  = 3    // after which what has stopped changing, and is no object, joins the background
	probation     = 0.5  // in which a new object may prove itself before it is learnt
	maxLost       = 2    // after which a scene that cannot be aligned is a new one
	maxStray      = 0.08 // of the width; once the camera has moved further, the background follows it
)

// protected marks a sample in differs while it is kept from learning.
const protected = 2

func (b *background) reset(p *flow.Picture) {
	if b.Size != p.Size {
		planes := func() []float32 { return make([]float32, p.Area()) }
		*b = background{
			Size: p.Size, mean: planes(), variance: planes(), weight: planes(), held: planes(), heldFor: planes(), seen: planes(),
			differs: make([]uint8, p.Area()),
		}
	}
	clear(b.weight)
	clear(b.differs)
	copy(b.seen, p.Values)
	b.toFrame, b.gain, b.noise, b.shake, b.age, b.lostFor, b.unlearnt = identity, 1, 0, 0, 0, 0, 0
	for i, value := range p.Values {
		b.start(i, value)
	}
	b.chooseProbes()
}

func (b *background) start(i int, value float32) {
	b.mean[i], b.variance[i], b.weight[i], b.held[i], b.heldFor[i] = value, 0, 1, value, 0
}

// compare lays a frame over the background, given the camera's motion since the last one, in samples. It returns that
// motion, or its own finding if the flow has gone far wrong.
func (b *background) compare(p *flow.Picture, camera transform, objects []cell) transform {
	before := b.toFrame.inverse()
	b.aligned = b.align(p, camera, objects)
	found, back := b.toFrame.after(before), camera.inverse()
	if miss := found.after(back); miss.reach(b.Size) > 2 {
		camera = found
	}
	if b.toFrame.reach(b.Size) > maxStray*float32(b.Width) {
		b.follow()
	}
	gain := b.measureLight(p, objects)
	b.gain = gain
	if b.toFrame == identity {
		for i, value := range p.Values {
			b.seen[i] = gain * value
		}
	} else {
		b.warp(p, gain)
	}
	mean, variance, differs, least := b.mean[:len(b.seen)], b.variance[:len(b.seen)], b.differs[:len(b.seen)], deviations*deviations*b.noise
	clear(differs)
	b.found = b.found[:0]
	for i, value := range b.seen {
		if d := (value - mean[i]) * (value - mean[i]); d > least && d > deviations*deviations*variance[i] && value >= 0 && b.weight[i] > 0 {
			differs[i], b.found = 1, append(b.found, i)
		}
	}
	b.excuseDisplaced(camera.reach(b.Size))
	return camera
}

// excuseDisplaced clears the samples that only show their neighbors, as motion blur and swaying leaves make them do.
// shake is how far the camera has moved.
func (b *background) excuseDisplaced(shake float32) {
	b.shake = max(shake, 0.7*b.shake)
	blur, margin := min(round(0.4*b.shake+0.3), 3), sqrt(b.noise)
	for _, i := range b.found {
		reach := blur
		if b.variance[i] > 2*b.noise {
			reach = max(blur, 1)
		} else if blur == 0 {
			continue
		}
		x, y, low, high := i%b.Width, i/b.Width, b.mean[i], b.mean[i]
		for _, row := range [...]int{max(y-reach, 0), y, min(y+reach, b.Height-1)} {
			for _, column := range [...]int{max(x-reach, 0), x, min(x+reach, b.Width-1)} {
				if value := b.mean[row*b.Width+column]; value < low {
					low = value
				} else if value > high {
					high = value
				}
			}
		}
		if b.seen[i] > low-margin && b.seen[i] < high+margin {
			b.differs[i] = 0
		}
	}
}

func (b *background) warp(p *flow.Picture, gain float32) {
	for y := range b.Height {
		at, row := b.toFrame.apply(vec{0, float32(y)}), b.seen[y*b.Width:][:b.Width]
		for x := range row {
			row[x] = -1
			if value, inside := sample(p.Values, b.Size, at); inside {
				row[x] = gain * value
			}
			at = at.plus(b.toFrame.x)
		}
	}
}

// measureLight returns the gain that gives the frame the background's brightness, and finds the noise.
func (b *background) measureLight(p *flow.Picture, objects []cell) (gain float32) {
	const stride = 137 // a prime, so that it lines up with no row
	b.pairs = b.pairs[:0]
	for i := 0; i < b.Area(); i += min(stride, 1+b.Area()/60) {
		at := b.toFrame.apply(b.place(i))
		if value, inside := sample(p.Values, b.Size, at); inside && b.weight[i] > 0 && !b.isCovered(at, objects) {
			b.pairs = append(b.pairs, [2]float32{value, b.mean[i]})
		}
	}
	if len(b.pairs) < 8 {
		return b.gain
	}
	median := func(measure func(value, mean float32) float32) float32 {
		b.sorted = b.sorted[:0]
		for _, pair := range b.pairs {
			b.sorted = append(b.sorted, measure(pair[0], pair[1]))
		}
		slices.Sort(b.sorted)
		return b.sorted[len(b.sorted)/2]
	}
	gain = median(func(value, mean float32) float32 { return (mean + 0.1) / (value + 0.1) })
	scatter := 1.2 * median(func(value, mean float32) float32 { return abs(gain*value - mean) })
	least := max(minContrast/deviations*median(func(_, mean float32) float32 { return mean }), scatter, 0.02)
	b.noise = least * least
	return gain
}

func (b *background) place(i int) vec { return vec{float32(i % b.Width), float32(i / b.Width)} }

// isCovered reports whether a sample of the frame, which must lie in it, had a mover on it in the last one.
func (b *background) isCovered(at vec, cells []cell) bool {
	return cells[int(at.y)/2*(b.Width/2)+int(at.x)/2].owner != nil
}

// follow moves the background to where the frame is.
func (b *background) follow() {
	back := b.toFrame.inverse()
	for _, plane := range [...][]float32{b.mean, b.variance, b.held, b.heldFor, b.weight} {
		copy(b.seen, plane)
		for i := range plane {
			plane[i], _ = sample(b.seen, b.Size, back.apply(b.place(i)))
		}
	}
	for i, weight := range b.weight {
		if weight < 1 {
			b.weight[i] = 0
		}
	}
	b.toFrame = identity
	b.chooseProbes()
}

// mark tells each cell whether it differs from the background.
func (b *background) mark(cells []cell) {
	back, width := b.toFrame.inverse(), b.Width/2
	for y := range b.Height / 2 {
		at, row := back.apply(vec{0, float32(2 * y)}).plus(vec{0.5, 0.5}), cells[y*width:][:width]
		for x := range row {
			c := &row[x]
			c.differs, c.creeping, c.sample = false, false, -1
			if at.x >= 0 && at.y >= 0 && int(at.x) < b.Width-1 && int(at.y) < b.Height-1 {
				i := int(at.y)*b.Width + int(at.x)
				c.sample, c.differs = int32(i), b.differs[i]+b.differs[i+1]+b.differs[i+b.Width]+b.differs[i+b.Width+1] >= 2 && !c.ignored
			}
			at = at.plus(back.x.times(2))
		}
	}
}

// hasChanged reports whether half of a cell's samples had changed at the last update.
func (b *background) hasChanged(first int32) bool {
	count := 0
	for _, at := range [...]int{0, 1, b.Width, b.Width + 1} {
		if b.heldFor[int(first)+at] == 0 {
			count++
		}
	}
	return count >= 2
}

// learn takes the frame into the background, except under objects that have proved themselves.
func (b *background) learn(elapsed float32, cells []cell) {
	if b.age, b.lostFor = b.age+elapsed, b.lostFor+elapsed; !b.aligned {
		return
	}
	b.lostFor = 0
	if b.unlearnt += elapsed; b.unlearnt < learningEvery && b.weight[len(b.weight)/2+b.Width/2] > 10 {
		return
	}
	elapsed, b.unlearnt = b.unlearnt, 0
	for i := range cells {
		if c := &cells[i]; c.sample >= 0 && (c.creeping || c.owner != nil && (c.owner.proven || c.owner.age < probation)) {
			for _, at := range [...]int{0, 1, b.Width, b.Width + 1} {
				b.differs[int(c.sample)+at] = protected
			}
		}
	}
	slow := rate(elapsed, learningTime)
	for i, value := range b.seen {
		switch {
		case value < 0:
		case b.weight[i] == 0:
			b.start(i, value)
		default:
			if change := value - b.held[i]; change*change > deviations*deviations*b.noise {
				b.held[i], b.heldFor[i] = value, 0
			} else {
				b.heldFor[i] += elapsed
			}
			if b.differs[i] != protected {
				b.update(i, value, elapsed, slow)
			}
		}
	}
	if b.age < 1 || int(b.age) != int(b.age-elapsed) {
		b.chooseProbes()
	}
}

func (b *background) update(i int, value, elapsed, share float32) {
	if b.weight[i]*share < 1 {
		b.weight[i]++
		share = 1 / b.weight[i]
	}
	spread, d := b.noise, value-b.mean[i]
	if b.variance[i] > spread {
		spread = b.variance[i]
	}
	switch limit := deviations * deviations * spread; {
	case d*d <= limit:
		b.mean[i] += share * d
		b.variance[i] += share * (d*d - b.variance[i])
	case b.heldFor[i] > settlingTime || b.heldFor[i] > 0.3 && 2*b.heldFor[i] > b.age: // or it has lasted longer than what was before
		b.mean[i], b.variance[i] = value, 0
	case b.heldFor[i] < 0.5: // what keeps changing widens the variance, but by bounded steps
		share = min(share, rate(elapsed, 1))
		b.mean[i] += share * d * sqrt(limit/(d*d))
		b.variance[i] += share * (limit - b.variance[i])
	}
}

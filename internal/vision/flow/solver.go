package flow

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/multigrid"
)

// Solver finds the flow between pictures of one size, from the coarsest level of their pyramids to the
// finest that its plan names. Its memory belongs to an arena.
type Solver struct {
	device compute.Device
	arena  *compute.Arena
	size   compute.Size

	levels        []solverLevel
	light, slope  compute.Addr
	fas           fas
	last          Field   // for a warm start
	usualMismatch float32 // of the last few pairs, where their user keeps it

	// Of the solve in progress.
	plan     Plan
	from, to *Pyramid
	noise    compute.Addr
}

// solverLevel holds fields that take turns; the third keeps the last solve's result.
type solverLevel struct {
	flow, spare, kept compute.Vectors
	confidence        compute.Plane
}

// Field is a solution, valid until the solve after the next.
type Field struct {
	compute.Vectors               // in samples of its level
	Confidence      compute.Plane // 0 to 255; valid until the next solve
	Level           int
	Light           compute.Addr // a compute.Light, likewise
}

// NewSolver returns a solver for pictures of that size.
func NewSolver(device compute.Device, arena *compute.Arena, size compute.Size) *Solver {
	return &Solver{
		device: device, arena: arena, size: size, levels: make([]solverLevel, depth(size)),
		light: arena.Bytes(len(compute.AsBytes(make([]compute.Light, 1)))), slope: arena.Bytes(len(compute.AsBytes(make([]compute.Slope, 1)))),
		fas: fas{device: device, arena: arena},
	}
}

// Reset keeps the last solution from guiding the next.
func (s *Solver) Reset() { s.last = Field{} }

// Solve issues the work that finds where each place of from lies in to. noise is the address of
// the pictures' compute.Noise, in their codes.
func (s *Solver) Solve(from, to *Pyramid, noise compute.Addr, plan Plan) (Field, error) {
	coarsest := len(s.levels) - 1
	plan.Finest = min(max(plan.Finest, from.finest, to.finest), coarsest)
	s.plan, s.from, s.to, s.noise = plan, from, to, noise
	if err := s.reserve(); err != nil {
		return Field{}, err
	}

	start := s.levels[coarsest].flow
	s.device.Mix(compute.Mix{Out: [3]compute.Plane{start.U, start.V}}) // zero
	s.estimateSlope(coarsest)                                          // and so is this
	s.estimateLight(coarsest, firstDeadband)
	lightKnown := false
	for level := coarsest; level >= plan.Finest; level-- {
		if level < coarsest {
			s.prolong(level)
		}
		if plan.Cycles > 0 {
			s.solveReference(level)
		} else {
			s.solveLevel(level)
		}
		if !lightKnown && (s.grid(level).Area() >= minLightSamples || level == plan.Finest) {
			s.estimateLight(level, alignedDeadband)
			lightKnown = true
		}
	}
	l := &s.levels[plan.Finest]
	l.flow, l.kept = l.kept, l.flow
	s.last = Field{l.kept, l.confidence, plan.Finest, s.light}
	return s.last, nil
}

func (s *Solver) grid(level int) compute.Size { return multigrid.Grid(s.size, level) }

func (s *Solver) reserve() error {
	for level := s.plan.Finest; level < len(s.levels); level++ {
		l, size := &s.levels[level], s.grid(level)
		if l.flow.U.Absent() {
			l.flow, l.spare = s.arena.Vectors(size), s.arena.Vectors(size)
		}
		if level == s.plan.Finest && l.kept.U.Absent() {
			l.kept, l.confidence = s.arena.Vectors(size), s.arena.Plane(size)
		}
	}
	if s.plan.Cycles > 0 {
		s.fas.reserve(s.size)
	}
	return s.arena.Err()
}

func (s *Solver) pair(level int) compute.Pair {
	return compute.Pair{
		From: s.from.levels[level], To: s.to.levels[level], Flow: s.levels[level].flow,
		Light: s.light, Slope: s.slope, Noise: s.noise, Share: s.to.step * noiseShare(level),
	}
}

// advance returns the field that a level's next operation writes, which then is its flow.
func (s *Solver) advance(level int) compute.Vectors {
	l := &s.levels[level]
	l.flow, l.spare = l.spare, l.flow
	return l.flow
}

// These were set on synthetic pairs with known changes of light, and on unrelated pictures.
const (
	// Before the pictures are aligned, content that enters the frame passes for a small change of light.
	firstDeadband = 0.06
	// Afterwards occlusions still do, and the gradient term copes with what is left.
	alignedDeadband = 0.015
	// minLightSamples is the samples of the level on which the light is fitted again, and a cut is told.
	minLightSamples = 1500
	lightProbes     = 1000
	// Unrelated pictures have a mismatch above 0.62, or 0.55 behind the same bars and captions, and change by over 0.45.
	// A shaking camera at five frames a second reaches 0.57, and heavy rain more, but not out of the blue: the
	// limit grows with the last pairs' mismatch. Rain also changes less.
	cutAt, cutGrowth, minChange = 0.53, 0.4, 0.43
)

func (s *Solver) estimateLight(level int, deadband float32) {
	s.device.EstimateLight(compute.LightEstimation{
		Pair: s.pair(level), Spacing: s.spacing(level, lightProbes),
		MinUnit: s.to.step, Deadband: deadband, CutAt: cutAt + cutGrowth*s.usualMismatch, MinChange: minChange,
	})
}

// spacing returns the distance between at most about that many probes of a level.
func (s *Solver) spacing(level int, probes float64) int {
	return int(math.Ceil(math.Sqrt(float64(s.grid(level).Area()) / probes)))
}

// The slope and the flow improve each other on the coarse levels. Finer ones add nothing to it.
const maxSlopeSamples, slopeProbes = 8000, 200

func (s *Solver) estimateSlope(level int) {
	s.device.EstimateSlope(compute.SlopeEstimation{Pair: s.pair(level), Spacing: s.spacing(level, slopeProbes)})
}

// prolong starts a level from the coarser one's flow. The median removes the outliers that would grow.
func (s *Solver) prolong(level int) {
	coarse := s.levels[level+1].flow
	if s.plan.Cycles == 0 {
		s.device.Median(compute.Medians{In: coarse, Out: s.advance(level + 1)})
	}
	s.device.Resample(compute.Resampling{
		Out: s.levels[level].flow.Planes(), In: s.levels[level+1].flow.Planes(),
		ScaleX: 0.5, ScaleY: 0.5, Gain: [2]float32{2, 2},
	})
}

func (s *Solver) warps(level int) int {
	return s.plan.Warps[min(level-s.plan.Finest, len(s.plan.Warps)-1)]
}

func (s *Solver) solveLevel(level int) {
	warps := s.warps(level)
	for warp := range warps {
		// A first warp spares the search the patches that it mends, if two can still follow.
		if warp == min(max(warps-2, 0), 1) {
			s.search(level, true)
		} else if warp == 2 && warps > 3 {
			s.search(level, false) // spreads what was found to the patches around it
		}
		job := s.refinement(level)
		job.Out = s.advance(level)
		if level == s.plan.Finest && warp == warps-1 {
			job.Confidence = s.levels[level].confidence
		}
		s.device.Refine(job)
		if s.grid(level).Area() <= maxSlopeSamples && warp%2 == 1 {
			s.estimateSlope(level)
		}
	}
}

func (s *Solver) refinement(level int) compute.Refinement {
	return compute.Refinement{
		Pair: s.pair(level), Sweeps: compute.MaxFlowSweeps, Omega: s.plan.omega(),
		GradientWeight: float32(s.plan.GradientWeight), Smoothness: float32(s.plan.Smoothness),
	}
}

func (s *Solver) search(level int, exhaustive bool) {
	if size := s.grid(level); level < s.plan.Search || min(size.Width, size.Height) < 2*compute.SearchCell {
		return
	}
	job := compute.Searching{Pair: s.pair(level)}
	job.Out = s.advance(level)
	if exhaustive && level >= s.plan.Exhaustive {
		job.Radius = s.plan.Radius
	}
	if !s.last.U.Absent() && level >= s.last.Level {
		job.Prior, job.PriorScale = s.last.Vectors, 1<<(level-s.last.Level)
	}
	s.device.Search(job)
}

// solveReference runs the paper's scheme on one level. The paper has only the finest, which follows
// motion of a few pixels at most.
func (s *Solver) solveReference(level int) {
	s.fas.solve(s.pair(level), s.levels[level].spare, s.plan, s.warps(level))
	if level == s.plan.Finest { // only for the confidence, which the paper lacks
		job := s.refinement(level)
		job.Out, job.Confidence, job.Sweeps = s.levels[level].spare, s.levels[level].confidence, 1
		s.device.Refine(job)
	}
}

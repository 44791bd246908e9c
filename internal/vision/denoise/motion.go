package denoise

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/flow"
)

// motionSolver finds where a field's content lies in its history. The history has less noise than the last
// frame, and errors against it do not add up. It works on the luma at half the size, since noise hides finer
// motion.
type motionSolver struct {
	frame, mean *flow.Pyramid
	solver      *flow.Solver
	deviceNoise compute.Addr
	noise       [1]compute.Noise

	vectors [2]compute.Vectors // of the luma's blocks and of subsampled chroma's, in their samples
	light   [1]compute.Light
}

// solveMotion issues the work that finds the vectors and the light of a field that has a history.
func (d *Denoiser) solveMotion(f *field, s Settings) error {
	m, luma, size := &f.motionSolver, f.luma(), f.half.Size()
	if m.solver == nil {
		m.frame, m.mean = flow.NewPyramid(d.device, d.arena, size), flow.NewPyramid(d.device, d.arena, size)
		m.solver, m.deviceNoise = flow.NewSolver(d.device, d.arena, size), d.arena.Bytes(compute.NoiseBytes)
		m.vectors[0] = d.arena.Vectors(luma.in.Size().Blocks())
		if chroma := f.channels[1].in.Size().Blocks(); chroma.Area() > 0 && d.format.Colors[1].SubX > 0 {
			m.vectors[1] = d.arena.Vectors(chroma)
		}
	}
	if luma.history.frames == 1 {
		m.solver.Reset()
	}
	plan := s.flowPlan(size)
	if err := m.frame.Build(f.half, float32(d.fullScale), plan.Finest); err != nil {
		return err
	}
	if err := m.mean.Build(luma.history.half, float32(d.fullScale), plan.Finest); err != nil {
		return err
	}
	m.noise[0].Sigma = float32(math.Sqrt(luma.noise.bands[lowBand]) / 2)
	d.device.Upload(m.deviceNoise, compute.AsBytes(m.noise[:]))
	field, err := m.solver.Solve(m.frame, m.mean, m.deviceNoise, plan)
	if err != nil {
		return err
	}
	pitch := float32(int(2) << field.Level) // luma samples from one vector to the next
	for axis, plane := range field.Planes() {
		luma := m.vectors[0].Planes()[axis]
		d.resample(luma, plane, compute.MotionBlock/pitch, compute.MotionBlock/pitch, pitch)
		if chroma := m.vectors[1].Planes()[axis]; !chroma.Absent() {
			across, down := d.subsampling()
			d.resample(chroma, luma, across, down, 1/[...]float32{across, down}[axis])
		}
	}
	d.device.Download(compute.AsBytes(m.light[:]), field.Light)
	return nil
}

// subsampling returns the luma samples from one chroma sample to the next.
func (d *Denoiser) subsampling() (across, down float32) {
	return float32(int(1) << d.format.Colors[1].SubX), float32(int(1) << d.format.Colors[1].SubY)
}

// resample is a compute.Resampling of one plane. Halving gives the same sooner.
func (d *Denoiser) resample(out, in compute.Plane, across, down, gain float32) {
	if across == 2 && down == 2 {
		d.device.Halve(compute.Halving{Out: out, In: in, Gain: gain})
		return
	}
	d.device.Resample(compute.Resampling{
		Out: [2]compute.Plane{out}, In: [2]compute.Plane{in}, ScaleX: across, ScaleY: down, Gain: [2]float32{gain},
	})
}

func (m *motionSolver) vectorsOf(c *channel) compute.Vectors {
	if c.component > 0 && !m.vectors[1].U.Absent() {
		return m.vectors[1]
	}
	return m.vectors[0]
}

// motionEfforts gives each preset's work on the motion.
var motionEfforts = [...]struct {
	maxFinest int // the most vectors on level 0, which suits small pictures
	maxCoarse int // and on any other
	warps     [4]int
	search    int
}{
	Fast:     {30_000, 40_000, [4]int{1, 2, 2, 4}, 3},
	Balanced: {40_000, 240_000, [4]int{1, 3, 3, 5}, 2},
	Best:     {2_100_000, 2_100_000, [4]int{3, 4, 8, 10}, 1},
}

// flowPlan chooses the work on the motion of a picture whose level 0 has that size.
func (s Settings) flowPlan(size compute.Size) flow.Plan {
	effort := motionEfforts[s.Preset]
	// A close match of the pictures counts more than the true motion.
	p := flow.Plan{Warps: effort.warps, Search: effort.search, Exhaustive: math.MaxInt, GradientWeight: 1.3, Smoothness: 0.8}
	for limit := effort.maxFinest; size.Area()>>(2*p.Finest) > limit; limit = effort.maxCoarse {
		p.Finest++
	}
	if p.Finest == 0 { // each vector then has few samples to go by
		p.Warps[0]++
	}
	return p
}

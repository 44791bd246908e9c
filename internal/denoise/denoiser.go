// Package denoise removes noise from video by total variation: the Rudin-Osher-Fatemi model, solved
// by multigrid after Grossauer and Thoman.
package denoise

import (
	"github.com/mgvision/mgvision/internal/compute"
)

// Denoiser denoises a stream of frames of one format and size.
type Denoiser struct {
	device compute.Device
	arena  *compute.Arena
	format *compute.Format
	solver solver

	opponent struct{ in, out [3]compute.Plane } // for RGB

	tally       compute.Addr
	deviceNoise compute.Addr        // where the surveys leave noise
	noise       [2][3]compute.Noise // by field and component
}

// New returns a denoiser for frames of that format and size. Close releases its memory.
func New(device compute.Device, format *compute.Format, size compute.Size) (*Denoiser, error) {
	if err := compute.CheckSize(size); err != nil {
		return nil, err
	}
	arena := compute.NewArena(device)
	d := &Denoiser{device: device, arena: arena, format: format}
	d.solver = solver{device: device, arena: arena, capacity: size}
	d.tally = arena.Bytes(compute.NoiseTallyBytes)
	d.deviceNoise = arena.Bytes(len(compute.AsBytes(d.noise[:])))
	if format.Model == compute.RGB {
		for i := range d.opponent.in {
			d.opponent.in[i], d.opponent.out[i] = arena.Plane(size), arena.Plane(size)
		}
	}
	if err := arena.Err(); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Close releases the denoiser's memory.
func (d *Denoiser) Close() { d.arena.Release() }

// Process issues the work that denoises in to out. Both are ready when the device's Wait returns.
func (d *Denoiser) Process(out, in *compute.Frame, s Settings) error {
	keepsChroma := s.ChromaStrength == 0 && d.format.Model == compute.YUV
	for plane := range d.format.Planes() {
		onlyLuma := plane == 0 && d.format.Planes() > 1
		if s.Strength == 0 || in.HasOtherBits(plane) || keepsChroma && !onlyLuma {
			d.device.Copy(compute.Copy{Out: out.Bytes(plane), In: in.Bytes(plane)})
		}
	}
	if s.Strength == 0 {
		return nil
	}

	from, to := in.Colors(), out.Colors()
	if d.format.Model == compute.RGB {
		d.device.Mix(compute.Mix{Out: d.opponent.in, In: from, Matrix: toOpponent})
		from, to = d.opponent.in, d.opponent.out
	}
	for component := range d.format.Colors {
		strength := s.Strength
		if component > 0 {
			strength *= s.ChromaStrength
		}
		if strength == 0 {
			to[component] = from[component]
			continue
		}
		for field := range min(in.Fields(), from[component].Height) {
			noise := d.survey(from[component].Field(field, in.Fields()), field, component, s)
			problem := compute.TV{
				F: from[component].Field(field, in.Fields()), Unit: noise,
				Lambda: float32(max(strength, leastStrength)), Epsilon: epsilon,
			}
			p := s.plan(strength, problem.F.Size())
			if err := d.solver.solve(to[component].Field(field, in.Fields()), problem, legalCodes(d.format), p); err != nil {
				return err
			}
		}
	}
	if d.format.Model == compute.RGB {
		d.device.Mix(compute.Mix{Out: out.Colors(), In: to, Matrix: fromOpponent})
	}
	d.device.Download(compute.AsBytes(d.noise[:]), d.deviceNoise)
	return nil
}

// leastStrength changes no code, and keeps 1/λ within float32.
const leastStrength = 1e-9

// surveyedBlocks is enough for an estimate within about 2%.
const surveyedBlocks = 2048

// survey estimates a plane's noise and returns where the device keeps the result.
func (d *Denoiser) survey(plane compute.Plane, field, component int, s Settings) compute.Addr {
	job := compute.NoiseSurvey{
		In: plane, Tally: d.tally, Sigma: float32(s.Sigma * float64(d.format.Max()) / 255),
		Spacing: compute.SurveySpacing(plane.Size(), surveyedBlocks),
		Out:     d.deviceNoise.Add((3*field + component) * compute.NoiseBytes),
	}
	d.device.SurveyNoise(job)
	return job.Out
}

// Sigma returns the last frame's noise deviation in luma and in chroma, in 1/255 of full scale.
func (d *Denoiser) Sigma() (luma, chroma float64) {
	scale, noise := 255/float64(d.format.Max()), &d.noise[0]
	return scale * float64(noise[0].Sigma), scale * float64(noise[1].Sigma+noise[2].Sigma) / 2
}

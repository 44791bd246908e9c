// Package denoise removes noise from video by total variation: the Rudin-Osher-Fatemi model, solved
// by multigrid after Grossauer and Thoman. With a history, it solves on the running mean of the noisy
// frames along their motion, and trusts each sample by the number of frames in it.
package denoise

import (
	"math"

	"github.com/mgvision/mgvision/internal/compute"
)

// Denoiser denoises a stream of frames of one format and size.
type Denoiser struct {
	device compute.Device
	arena  *compute.Arena
	format *compute.Format
	size   compute.Size
	solver solver

	opponent struct{ in, out [3]compute.Plane } // for RGB
	scratch  [2]compute.Plane                   // for shaded noise

	tally       compute.Addr
	deviceNoise compute.Addr        // where the surveys leave noise
	noise       [2][3]compute.Noise // by field and component
	upload      [1]compute.Noise

	tracks    [2][]track // for progressive frames and for interlaced ones
	estimated *track     // whose estimates the last frame used; nil if it used the surveys
	memory    memory
	lastSigma float64
	lastModel Model
}

// New returns a denoiser for frames of that format and size. Close releases its memory.
func New(device compute.Device, format *compute.Format, size compute.Size) (*Denoiser, error) {
	if err := compute.CheckSize(size); err != nil {
		return nil, err
	}
	arena := compute.NewArena(device)
	d := &Denoiser{device: device, arena: arena, format: format, size: size, tracks: [2][]track{make([]track, 1), make([]track, 2)}}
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
// With a history or a model other than Gaussian, it also waits once itself.
func (d *Denoiser) Process(out, in *compute.Frame, s Settings) (err error) {
	keepsChroma := s.ChromaStrength == 0 && d.format.Model == compute.YUV
	for plane := range d.format.Planes() {
		onlyLuma := plane == 0 && d.format.Planes() > 1
		if s.Strength == 0 || in.HasOtherBits(plane) || keepsChroma && !onlyLuma {
			d.device.Copy(compute.Copy{Out: out.Bytes(plane), In: in.Bytes(plane)})
		}
	}
	if s.Strength == 0 || !s.Temporal {
		d.Forget()
	}
	if s.Strength == 0 {
		return nil
	}

	var before [3]compute.Plane
	if s.Temporal {
		if before, err = d.recall(in); err != nil {
			return err
		}
	}
	from, to := in.Colors(), out.Colors()
	if d.format.Model == compute.RGB {
		d.device.Mix(compute.Mix{Out: d.opponent.in, In: from, Matrix: toOpponent})
		if from, to = d.opponent.in, d.opponent.out; s.ChromaStrength == 0 {
			to[1], to[2] = from[1], from[2]
		}
	}
	tracks := d.tracks[in.Fields()-1]
	for field := range tracks {
		for i := range d.format.Colors {
			c := &tracks[field].channels[i]
			c.field, c.component, c.strength = field, i, s.Strength
			c.in, c.before, c.out = from[i].Field(field, len(tracks)), before[i].Field(field, len(tracks)), to[i].Field(field, len(tracks))
			if i > 0 {
				c.strength *= s.ChromaStrength
			}
			if c.strength == 0 || c.in.Height == 0 {
				c.strength, c.frames = 0, 0
			}
		}
	}

	if d.estimated = nil; s.Temporal || s.Model != Gaussian {
		d.estimated, err = &tracks[0], d.informed(in, tracks, s)
	} else {
		err = d.spatial(tracks, s)
	}
	if err == nil && d.format.Model == compute.RGB {
		d.device.Mix(compute.Mix{Out: out.Colors(), In: to, Matrix: fromOpponent})
	}
	return err
}

// spatial denoises white noise with no history. The estimates stay on the device, so it never waits.
func (d *Denoiser) spatial(tracks []track, s Settings) error {
	for i := range tracks {
		for c := range tracks[i].active {
			problem := compute.TV{F: c.in, Unit: d.survey(c, s), Lambda: float32(max(c.strength, leastStrength)), Epsilon: epsilon}
			if err := d.solver.solve(c.out, problem, legalCodes(d.format), s.plan(c.strength, c.in.Size(), false)); err != nil {
				return err
			}
		}
	}
	d.device.Download(compute.AsBytes(d.noise[:]), d.deviceNoise)
	return nil
}

// leastStrength changes no code, and keeps 1/λ within float32.
const leastStrength = 1e-9

// surveyedBlocks is enough for an estimate within about 2%.
const surveyedBlocks = 2048

// survey estimates a channel's white noise and returns where the device keeps the result.
func (d *Denoiser) survey(c *channel, s Settings) compute.Addr {
	job := compute.NoiseSurvey{
		In: c.in, Tally: d.tally, Sigma: float32(d.givenSigma(s)), Spacing: compute.SurveySpacing(c.in.Size(), surveyedBlocks),
		Out: d.deviceNoise.Add((3*c.field + c.component) * compute.NoiseBytes),
	}
	d.device.SurveyNoise(job)
	return job.Out
}

// givenSigma returns the settings' deviation in codes; it is negative if they ask for an estimate.
func (d *Denoiser) givenSigma(s Settings) float64 { return s.Sigma * float64(d.format.Max()) / 255 }

// Sigma returns the last frame's noise deviation in luma and in chroma, in 1/255 of full scale.
func (d *Denoiser) Sigma() (luma, chroma float64) {
	var sigmas [3]float64
	for i := range sigmas {
		if sigmas[i] = float64(d.noise[0][i].Sigma); d.estimated != nil {
			sigmas[i] = math.Sqrt(d.estimated.channels[i].noise.variance)
		}
	}
	scale := 255 / float64(d.format.Max())
	return scale * sigmas[0], scale * (sigmas[1] + sigmas[2]) / 2
}

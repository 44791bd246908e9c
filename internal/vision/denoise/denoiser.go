// Package denoise removes noise from video. It measures the noise, keeps a motion-compensated running mean
// of the noisy frames, and filters that in the DCT domain for the noise that is left in each place. The
// filter's pilot is the Rudin-Osher-Fatemi solution, found by multigrid after Grossauer and Thoman.
package denoise

import (
	"cmp"

	"github.com/mgvision/mgvision/internal/compute"
)

// Denoiser denoises a stream of frames of one format and size.
type Denoiser struct {
	device    compute.Device
	arena     *compute.Arena
	format    *compute.Format
	size      compute.Size
	fullScale float64 // of the luma
	legal     legalRange

	estimator estimator
	filter    filter
	ycbcr     struct{ in, out [3]compute.Plane } // for RGB

	fields     [2][]field // of progressive frames and of interlaced ones
	fieldCount int        // of the last frame
	last       lastFrame
	lastSigma  float64
	lastModel  Model
	cut        bool
}

// New returns a denoiser for frames of that format and size. Close releases its memory.
func New(device compute.Device, format *compute.Format, size compute.Size) (*Denoiser, error) {
	if err := compute.CheckSize(size); err != nil {
		return nil, err
	}
	arena := compute.NewArena(device)
	d := &Denoiser{
		device: device, arena: arena, format: format, size: size, fullScale: lumaScale(format), legal: legalCodes(format),
		fields: [2][]field{make([]field, 1), make([]field, 2)}, fieldCount: 1,
	}
	d.filter = filter{device: device, arena: arena, capacity: size, legal: d.legal, solver: solver{device: device, arena: arena, capacity: size}}
	if format.Model == compute.RGB {
		for i := range d.ycbcr.in {
			d.ycbcr.in[i], d.ycbcr.out[i] = arena.Plane(size), arena.Plane(size)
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

// Cut reports whether the last frame showed another scene than its history.
func (d *Denoiser) Cut() bool { return d.cut }

// Reset makes the next frame the first of a stream.
func (d *Denoiser) Reset() {
	for _, fields := range d.fields {
		for i := range fields {
			fields[i].reset()
		}
	}
}

// Process issues the work that denoises in to out. Both are ready when the device's Wait returns. It also
// waits itself, between measuring the noise and removing it, and once more at a cut.
func (d *Denoiser) Process(out, in *compute.Frame, s Settings) error {
	keepsChroma := s.ChromaStrength == 0 && d.format.Model == compute.YUV
	for plane := range d.format.Planes() {
		onlyLuma := plane == 0 && d.format.Planes() > 1
		if s.Strength == 0 || in.HasOtherBits(plane) || keepsChroma && !onlyLuma {
			d.device.Copy(compute.Copy{Out: out.Bytes(plane), In: in.Bytes(plane)})
		}
	}
	if s.Strength == 0 || !s.Temporal {
		d.Reset()
	}
	if s.Strength > 0 {
		if err := d.denoiseFrame(out, in, s); err != nil {
			return err
		}
	}
	d.show(out, in, s.Output)
	return nil
}

func (d *Denoiser) denoiseFrame(out, in *compute.Frame, s Settings) (err error) {
	var before [3]compute.Plane
	if s.Temporal {
		if before, err = d.lastComponents(in); err != nil {
			return err
		}
	}
	from, to := in.Colors(), out.Colors()
	if d.format.Model == compute.RGB {
		d.device.Mix(compute.Mix{Out: d.ycbcr.in, In: from, Matrix: toYCbCr})
		if from, to = d.ycbcr.in, d.ycbcr.out; s.ChromaStrength == 0 {
			to[1], to[2] = from[1], from[2]
		}
	}
	d.fieldCount = in.Fields()
	fields := d.fields[d.fieldCount-1][:min(d.fieldCount, in.Height)]
	for index := range fields {
		for i := range d.format.Colors {
			c := &fields[index].channels[i]
			c.in, c.before, c.out = from[i].Field(index, d.fieldCount), before[i].Field(index, d.fieldCount), to[i].Field(index, d.fieldCount)
			if c.component, c.strength = i, s.Strength; i > 0 {
				c.strength *= s.ChromaStrength
			}
			if c.strength == 0 || c.in.Height == 0 {
				c.strength, c.history.frames = 0, 0
			}
		}
	}

	if err := d.analyze(fields, in, s); err != nil {
		return err
	}
	for i := range fields {
		if err := d.denoiseField(&fields[i], s); err != nil {
			return err
		}
	}
	d.lastSigma, d.lastModel = s.Sigma, s.Model
	if d.format.Model == compute.RGB {
		d.device.Mix(compute.Mix{Out: out.Colors(), In: to, Matrix: fromYCbCr})
	}
	return nil
}

// analyze finds each field's motion and fetches its blocks.
func (d *Denoiser) analyze(fields []field, in *compute.Frame, s Settings) error {
	for i := range fields {
		f := &fields[i]
		if d.arena.Need(&f.half, f.luma().in.Size().Half()); d.arena.Err() != nil {
			return d.arena.Err()
		}
		if halve(d.device, f.half, f.luma().in); f.luma().history.frames > 0 {
			if err := d.solveMotion(f, s); err != nil {
				return err
			}
		}
		d.measure(f, s)
	}
	if s.Temporal {
		d.keepFrame(in)
	}
	if err := d.device.Wait(); err != nil {
		return err
	}
	d.cut = false
	for i := range fields {
		f := &fields[i]
		cut := f.isCut()
		if d.cut = d.cut || cut; cut || d.repeats(f) && d.changesEstimate(s) {
			f.reset()
			d.measure(f, s)
		}
	}
	return cmp.Or(d.device.Wait(), d.arena.Err())
}

// repeats reports whether a field is the same as in the last frame, and so is no new evidence.
func (d *Denoiser) repeats(f *field) bool { return f.hasTwins && d.last.changed[0] == 0 }

// changesEstimate reports whether the settings ask for another estimate than the last frame's did.
func (d *Denoiser) changesEstimate(s Settings) bool {
	return s.Sigma != d.lastSigma || s.Model != d.lastModel
}

func (d *Denoiser) denoiseField(f *field, s Settings) error {
	repeated := d.repeats(f)
	if !repeated {
		d.estimate(f, s, d.changesEstimate(s))
	}
	if d.mapNoise(f); d.arena.Err() != nil {
		return d.arena.Err()
	}
	for c := range f.active {
		if s.Temporal && (!repeated || c.history.frames == 0) {
			if err := d.accumulate(f, c); err != nil {
				return err
			}
		}
		in := c.filterInput()
		if in.spare = f.half; in.half.Absent() { // the luma comes first, and is then done with its half
			if in.half = f.half.Cut(c.in.Size().Half()); c.component > 0 {
				halve(d.device, in.half, c.in)
			}
		}
		if err := d.filter.apply(c.out, in, s); err != nil {
			return err
		}
	}
	return nil
}

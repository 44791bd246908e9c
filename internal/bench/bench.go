// Package bench runs and times the methods on any device, on synthetic frames that are already in its memory.
package bench

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/grid"
)

// Workload is one method with one set of settings.
type Workload struct {
	Name string
	// Tolerance is the mean difference between two devices' results that rounding explains.
	Tolerance float64
	// Element returns the same in gst-launch's words, with its result in the pixels or in messages. It may write to that folder.
	Element func(folder string) ([]string, error)

	open func(device compute.Device, like *compute.Frame, arena *compute.Arena) (step, error)
}

// step issues one frame's work.
type step struct {
	process      func(*compute.Frame) error
	result       func() ([]float32, error) // of the last frame, after the wait
	reset, close func()
}

// Clip is a noisy textured scene that pans back and forth, in a device's memory.
type Clip struct {
	device compute.Device
	arena  *compute.Arena
	frames []*compute.Frame
}

// NewClip draws a clip. Close releases it.
func NewClip(device compute.Device, format *compute.Format, size compute.Size) (*Clip, error) {
	if err := compute.CheckSize(size); err != nil {
		return nil, err
	}
	c, random := &Clip{device: device, arena: compute.NewArena(device)}, rand.New(rand.NewPCG(1, 1))
	for n := range 3 {
		frame := c.arena.Frame(format, size)
		err := c.arena.Err()
		for i := 0; err == nil && i < len(format.Colors); i++ {
			plane := frame.Color(i)
			pan := 2.5 * float64(n*plane.Width) / float64(size.Width)
			err = grid.Write(device, plane, grid.Tabulate(plane.Size(), func(x, y int) float64 {
				return (texture(float64(x)+pan, float64(y)) + 12*random.NormFloat64()) * float64(format.Max()) / 255
			}))
		}
		if err != nil {
			c.Close()
			return nil, err
		}
		c.frames = append(c.frames, &frame)
	}
	c.frames = append(c.frames, c.frames[1])
	return c, nil
}

func texture(x, y float64) float64 {
	return 128 + 40*math.Sin(x/97+y/61) + 60*min(max(2*math.Sin(x/13+y*y/40000)*math.Sin(y/17+x*x/90000), -0.5), 0.5)
}

// Close releases the clip's memory.
func (c *Clip) Close() { c.arena.Release() }

// Report times every workload for about that long, and prints a row for each.
func (c *Clip) Report(ctx context.Context, out io.Writer, duration time.Duration) error {
	if _, err := fmt.Fprintf(out, "%10s %9s  %s\n", "ms", "frames/s", "element"); err != nil {
		return err
	}
	for _, w := range Workloads() {
		took, err := c.time(ctx, w, duration)
		if err != nil {
			return fmt.Errorf("%s: %w", w.Name, err)
		}
		if _, err := fmt.Fprintf(out, "%10.3f %9.1f  %s\n", 1e3*took.Seconds(), 1/took.Seconds(), w.Name); err != nil {
			return err
		}
	}
	return nil
}

// warmUp is the frames in which a method allocates its memory.
const warmUp = 3

// Run is a workload that is open on a clip.
type Run struct {
	clip  *Clip
	arena *compute.Arena
	step
	frames int
}

// Open readies a workload. Close the Run after use.
func (c *Clip) Open(w Workload) (*Run, error) {
	arena := compute.NewArena(c.device)
	s, err := w.open(c.device, c.frames[0], arena)
	if err != nil {
		arena.Release()
		return nil, err
	}
	return &Run{clip: c, arena: arena, step: s}, nil
}

// Close releases the method's memory.
func (r *Run) Close() {
	r.close()
	r.arena.Release()
}

// Next does the clip's next frame, and waits for it.
func (r *Run) Next() error {
	r.frames++
	return cmp.Or(r.process(r.clip.frames[(r.frames-1)%len(r.clip.frames)]), r.clip.device.Wait())
}

// Result starts afresh, and returns the result of the frame by which the method has a history.
func (r *Run) Result() ([]float32, error) {
	r.reset()
	for r.frames = 0; r.frames < warmUp; {
		if err := r.Next(); err != nil {
			return nil, err
		}
	}
	return r.result()
}

// time returns the median time that a frame takes, from its first operation to the end of the wait.
// It measures for about that long, and at least three frames.
func (c *Clip) time(ctx context.Context, w Workload, duration time.Duration) (time.Duration, error) {
	run, err := c.Open(w)
	if err != nil {
		return 0, err
	}
	defer run.Close()
	var times []time.Duration
	for end := time.Now().Add(duration); len(times) < warmUp+3 || time.Now().Before(end); {
		began := time.Now()
		if err := cmp.Or(run.Next(), ctx.Err()); err != nil {
			return 0, err
		}
		times = append(times, time.Since(began))
	}
	times = times[warmUp:]
	slices.Sort(times)
	return times[len(times)/2], nil
}

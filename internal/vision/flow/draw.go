package flow

import "github.com/mgvision/mgvision/internal/compute"

// canvas holds the planes that drawing needs, from its first use.
type canvas struct {
	vectors compute.Vectors
	colors  [3]compute.Plane
	cells   compute.Vectors
}

// DrawColors issues the work that paints out with the Middlebury color wheel. A vector of reach pixels
// has full saturation. Alpha comes from in, the frame that was pushed.
func (t *Tracker) DrawColors(out, in *compute.Frame, colors compute.Colorimetry, maxMotion float64) error {
	c, size := &t.canvas, t.size.Half() // the wheel is the costly part, and few fields are finer
	if c.vectors.U.Absent() {
		c.vectors = t.arena.Vectors(size)
		for i := range t.format.Colors {
			c.colors[i] = t.arena.Plane(size)
		}
	}
	if err := t.arena.Err(); err != nil {
		return err
	}
	for plane := range t.format.Planes() {
		if in.HasOtherBits(plane) {
			t.device.Copy(compute.Copy{Out: out.Bytes(plane), In: in.Bytes(plane)})
		}
	}
	t.resample(c.vectors, compute.Plane{}, 2, 2)
	t.device.Wheel(compute.Coloring{Out: c.colors, In: c.vectors, Matrix: colors.FromRGB(t.format), Gain: inverse(maxMotion)})
	for i, component := range t.format.Colors {
		t.device.Resample(compute.Resampling{
			Out: [2]compute.Plane{out.Color(i)}, In: [2]compute.Plane{c.colors[i]}, Gain: [2]float32{1},
			ScaleX: float32(int(1)<<component.SubX) / 2, ScaleY: float32(int(1)<<component.SubY) / 2,
		})
	}
	return nil
}

// DrawArrows issues the work that copies in to out and draws arrows over it. That of a vector of reach
// pixels fills its cell.
func (t *Tracker) DrawArrows(out, in *compute.Frame, colors compute.Colorimetry, maxMotion float64) error {
	const cellsAcross, minCell = 48, 16
	cell := max(compute.RoundUp(max(t.size.Width, t.size.Height)/cellsAcross, 4), minCell)
	if t.canvas.cells.U.Absent() {
		t.canvas.cells = t.arena.Vectors(Grid(t.size, cell))
	}
	if err := t.arena.Err(); err != nil {
		return err
	}
	for plane := range t.format.Planes() {
		t.device.Copy(compute.Copy{Out: out.Bytes(plane), In: in.Bytes(plane)})
	}
	t.resample(t.canvas.cells, compute.Plane{}, float32(cell), float32(cell))
	for i, m := range colors.FromRGB(t.format) {
		if i < len(t.format.Colors) {
			t.device.Arrows(compute.Drawing{
				Out: out.Color(i), In: t.canvas.cells, Cell: cell, SubX: t.format.Colors[i].SubX, SubY: t.format.Colors[i].SubY,
				Gain: inverse(maxMotion), Ink: m[0] + m[1] + m[3], Outline: m[3], // yellow and black
			})
		}
	}
	return nil
}

func inverse(maxMotion float64) float32 { return float32(1 / max(maxMotion, 1e-3)) }

// AdaptMaxMotion returns the reach to draw a frame with, given the last one's, or 0 at the start, and its own. It rises
// at once and falls slowly, so that the colors do not flicker, and never so far that noise shows.
func AdaptMaxMotion(last, now float64) float64 {
	const minimum, decay = 1, 0.95
	return max(now, decay*last, minimum)
}

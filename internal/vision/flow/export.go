package flow

import "github.com/mgvision/mgvision/internal/compute"

// Grid returns the vectors across and down in a frame that has one for each gridSize pixels.
func Grid(frame compute.Size, gridSize int) compute.Size {
	return compute.Size{Width: compute.CeilDiv(frame.Width, gridSize), Height: compute.CeilDiv(frame.Height, gridSize)}
}

// Export issues the work that writes the flow, in pixels of the frame, and its confidence from 0 to 255.
// Both have the size that Grid gives, and both are zero after a cut or without a predecessor.
// A row that lies in one field has that field's flow.
func (t *Tracker) Export(vectors compute.Vectors, confidence compute.Plane, gridSize int) {
	if t.field.U.Absent() || gridSize > 1 {
		t.resample(vectors, confidence, float32(gridSize), float32(gridSize))
		return
	}
	fields := len(t.current.tracks)
	for i := range fields {
		rows, trust := compute.Vectors{U: vectors.U.Field(i, fields), V: vectors.V.Field(i, fields)}, confidence
		if !trust.Absent() {
			trust = trust.Field(i, fields)
		}
		t.resampleField(t.current.tracks[i].field, rows, trust, 1, float32(fields))
	}
}

// resample writes the whole frame's flow as vectors that lie that many pixels apart. The confidence may be absent.
func (t *Tracker) resample(vectors compute.Vectors, confidence compute.Plane, across, down float32) {
	t.resampleField(t.field, vectors, confidence, across, down)
}

func (t *Tracker) resampleField(field Field, vectors compute.Vectors, confidence compute.Plane, across, down float32) {
	flow := compute.Resampling{Out: vectors.Planes(), In: [2]compute.Plane{t.zero, t.zero}}
	trust := compute.Resampling{Out: [2]compute.Plane{confidence}, In: [2]compute.Plane{t.zero}, Gain: [2]float32{1}}
	if !field.U.Absent() {
		width, height := float32(int(1)<<field.Level), float32(len(t.current.tracks)<<field.Level) // of a sample, in pixels
		flow.In, flow.Gain, flow.ScaleX, flow.ScaleY = field.Planes(), [2]float32{width, height}, across/width, down/height
		trust.In[0], trust.ScaleX, trust.ScaleY = field.Confidence, flow.ScaleX/2, flow.ScaleY/2
		flow.Factor = field.Light.Add(compute.ContinuityOffset)
		trust.Factor = flow.Factor
	}
	t.device.Resample(flow)
	if !confidence.Absent() {
		t.device.Resample(trust)
	}
}

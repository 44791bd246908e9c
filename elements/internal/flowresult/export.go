// Package flowresult is mgflow's processor. It takes the results downstream: the vectors as a meta, and motion as messages and regions.
package flowresult

import (
	"fmt"

	"github.com/mgvision/mgvision/elements/internal/base"
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/vision/flow"
)

// Meta is MgFlowMeta.
var Meta = gstbridge.Meta{Name: "MgFlowMeta", Geometric: true}

// flowBuffers are the meta's two buffers, with the bytes that a vector takes in each.
var flowBuffers = [...]struct {
	name, stride string
	bytes        int
}{{"vectors", "stride", 8}, {"confidence", "confidence-stride", 1}}

// Exporter makes the metas of a stream. For each frame come Planes and then Attach.
type Exporter struct {
	gridSize int
	grid     compute.Size
	pool     *base.ResultPool
	blocks   [len(flowBuffers)]*base.Block // until Attach hands them on
}

func (e *Exporter) stride(kind int) int {
	return compute.RoundUp(flowBuffers[kind].bytes*e.grid.Width, 64)
}

func (e *Exporter) size(kind int) int { return e.stride(kind) * e.grid.Height }

// Planes returns where the frame's device is to write.
func (e *Exporter) Planes(f *base.Frame, gridSize int) (vectors compute.Vectors, confidence compute.Plane, err error) {
	if e.pool == nil || gridSize != e.gridSize {
		e.Close()
		e.gridSize, e.grid = gridSize, flow.Grid(f.In.Size, gridSize)
		e.pool, err = base.NewResultPool(f.Device, e.size(0), e.size(1))
	}
	for kind, held := range e.blocks {
		if err == nil && held == nil { // a frame that failed has left its own
			e.blocks[kind], err = e.pool.Acquire(kind)
		}
	}
	if err != nil {
		return vectors, confidence, fmt.Errorf("%dx%d vectors: %w", e.grid.Width, e.grid.Height, err)
	}
	confidence = compute.Plane{Addr: e.blocks[1].Addr, Stride: e.stride(1), Encoding: compute.Uint8, Step: 1, Max: 255}
	return compute.Interleaved(e.blocks[0].Addr, e.stride(0), e.grid), confidence.Cut(e.grid), nil
}

// Attach gives a buffer its meta, once the device has finished, and returns its fields. reference is the
// timestamp of the frame that the vectors start from.
func (e *Exporter) Attach(buffer gstbridge.Buffer, summary flow.Summary, reference uint64) gstbridge.Structure {
	fields := Meta.Replace(buffer)
	fields.SetInt("width", e.grid.Width)
	fields.SetInt("height", e.grid.Height)
	fields.SetInt("grid-size", e.gridSize)
	for kind, b := range flowBuffers {
		fields.SetPooled(b.name, e.blocks[kind], e.size(kind))
		fields.SetInt(b.stride, e.stride(kind))
		e.blocks[kind] = nil
	}
	fields.SetDouble("global-x", summary.Camera[0][0])
	fields.SetDouble("global-y", summary.Camera[1][0])
	fields.SetBool("scene-cut", summary.Cut)
	fields.SetDouble("global-rotation", summary.Camera.Rotation())
	fields.SetDouble("global-zoom", summary.Camera.Zoom())
	fields.SetUint64("reference-timestamp", reference)
	return fields
}

// Close gives back what no buffer has taken.
func (e *Exporter) Close() {
	for _, held := range e.blocks {
		if held != nil {
			held.Return()
		}
	}
	if e.pool != nil {
		e.pool.Close()
	}
	*e = Exporter{}
}

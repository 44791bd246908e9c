package search

import (
	"image"
	"math"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/edges"
	"github.com/mgvision/mgvision/internal/vision/exposure"
)

// pyramid holds a region's brightness at every octave, from which it makes edges at any pose.
type pyramid struct {
	device       compute.Device
	memory, gray compute.Scratch
	meter        *exposure.Meter
	octaves      []compute.Plane
	built        int     // the octaves that hold this frame
	gain         float32 // from their codes to 255 for white
	pixelShape   float64
	bounds       box
	err          error // the first allocation that failed
}

func newPyramid(device compute.Device) *pyramid {
	return &pyramid{device: device, memory: compute.NewScratch(device), gray: compute.NewScratch(device), meter: exposure.NewMeter(device)}
}

func (p *pyramid) close() {
	p.memory.Release()
	p.gray.Release()
	p.meter.Close()
}

// load begins a frame. The region lies in it and is not empty.
func (p *pyramid) load(frame *compute.Frame, colors compute.Colorimetry, region image.Rectangle, pixelShape float64) error {
	size := compute.Size{Width: region.Dx(), Height: region.Dy()}
	mixed := frame.Format.Model == compute.RGB
	bytes := 0
	p.octaves = append(p.octaves[:0], frame.Color(0).From(region.Min.X, region.Min.Y).Cut(size))
	if mixed {
		p.octaves[0], bytes = edges.PlaneAt(0, size), 4*size.Area()
	}
	for size.Area() > 1 {
		size = size.Half()
		p.octaves, bytes = append(p.octaves, edges.PlaneAt(compute.Addr(bytes), size)), bytes+4*size.Area()
	}
	base, err := p.memory.Reserve(bytes)
	if err == nil {
		colors, err = p.meter.Correct(frame, colors)
	}
	if p.err = err; err != nil {
		return err
	}
	for i := range p.octaves {
		if i > 0 || mixed {
			p.octaves[i].Addr += base
		}
	}
	black, white := colors.LumaRange(frame.Format)
	p.built, p.gain, p.pixelShape = 1, float32(255/(white-black)), pixelShape
	p.bounds = box{0, 0, float64(region.Dx()) * pixelShape, float64(region.Dy())}
	if mixed {
		mix := compute.Mix{Out: [3]compute.Plane{p.octaves[0]}}
		weights, _ := colors.Brightness(frame.Format)
		for i, weight := range weights {
			mix.In[i], mix.Matrix[0][i] = frame.Color(i).From(region.Min.X, region.Min.Y).Cut(p.octaves[0].Size()), float32(white*weight)
		}
		p.device.Mix(mix)
	}
	return nil
}

// edges issues the work that fills out with the edges of a window of its size.
func (p *pyramid) edges(out compute.Plane, at pose) {
	addr, err := p.gray.Reserve(4 * out.Size().Area())
	if err != nil {
		p.err = err
		return
	}
	octave := min(max(math.Ilogb(at.step), 0), len(p.octaves)-1)
	for ; p.built <= octave; p.built++ {
		p.device.Halve(compute.Halving{Out: p.octaves[p.built], In: p.octaves[p.built-1], Outer: 0.125, Gain: 1})
	}
	corner := at.then(pose{x: float64(1-out.Width) / 2, y: float64(1-out.Height) / 2})
	sin, cos := math.Sincos(at.angle)
	down := math.Ldexp(1, -octave)
	across := down / p.pixelShape
	gray := edges.PlaneAt(addr, out.Size())
	p.device.WarpAffine(compute.AffineWarping{Out: gray, In: p.octaves[octave], Gain: p.gain, Map: [2][3]float32{
		{float32(across*corner.x - 0.5), float32(across * at.step * cos), float32(-across * at.step * sin)},
		{float32(down*corner.y - 0.5), float32(down * at.step * sin), float32(down * at.step * cos)},
	}})
	p.device.Edges(compute.EdgeFiltering{Out: out, In: gray, Floor: edges.Floor})
}

// patches brings small pictures of edges to the host. For each batch come begin, any number of cuts, and fetch.
type patches struct {
	pyramid  *pyramid
	memory   compute.Scratch
	pictures []edges.Picture
	count    int
}

func newPatches(p *pyramid) *patches {
	return &patches{pyramid: p, memory: compute.NewScratch(p.device)}
}

func (p *patches) begin() { p.count = 0 }

// cut asks for a window, with a margin of that many samples around it.
func (p *patches) cut(at pose, window compute.Size, margin int) {
	size := compute.Size{Width: window.Width + 2*margin, Height: window.Height + 2*margin}
	if p.count == len(p.pictures) {
		p.pictures = append(p.pictures, edges.Picture{})
	}
	picture := &p.pictures[p.count]
	picture.Resize(size)
	p.count++
	addr, err := p.memory.Reserve(4 * size.Area())
	if err != nil {
		p.pyramid.err = err
		return
	}
	p.pyramid.edges(edges.PlaneAt(addr, size), at)
	p.pyramid.device.Download(compute.AsBytes(picture.Values), addr)
}

// fetch waits for the pictures, which last until the next batch.
func (p *patches) fetch() ([]edges.Picture, error) {
	if err := p.pyramid.device.Wait(); err != nil {
		return nil, err
	}
	return p.pictures[:p.count], p.pyramid.err
}

package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/edges"
	"github.com/mgvision/mgvision/internal/vision/eigen"
)

// scanner tries the coarse windows at every place of some levels, on all devices at once.
type scanner struct {
	labels []eigen.Label
	source compute.Device
	edges  compute.Scratch // the levels, one after the other
	shards []shard
	views  []view
}

// shard is the labels that one device holds.
type shard struct {
	device       compute.Device
	first, end   int
	bases        []compute.Addr // by label, from first
	arena        *compute.Arena
	edges, cells compute.Scratch
	scans        []scan
	errors       []float32 // the scans' cells, one after the other
}

// view is the part of a level that is scanned.
type view struct {
	*level
	pose
	size   compute.Size
	offset int // in bytes
}

type scan struct {
	view  *view
	label int
	job   compute.Scanning
}

// candidate is a place that is worth the fine window.
type candidate struct {
	pose  // of the fine window
	error float32
}

func newScanner(labels []eigen.Label, source compute.Device, holders []compute.Device) (*scanner, error) {
	s := &scanner{labels: labels, source: source, edges: compute.NewScratch(source)}
	for i, device := range holders {
		h := shard{
			device: device, first: compute.CeilDiv(i*len(labels), len(holders)), end: compute.CeilDiv((i+1)*len(labels), len(holders)),
			arena: compute.NewArena(device), edges: compute.NewScratch(device), cells: compute.NewScratch(device),
		}
		for _, l := range labels[h.first:h.end] {
			basis := compute.AsBytes(l.Target.Coarse.Basis)
			addr := h.arena.Bytes(len(basis))
			if h.bases = append(h.bases, addr); addr != 0 {
				device.Upload(addr, basis)
			}
		}
		s.shards = append(s.shards, h)
		if err := cmp.Or(h.arena.Err(), device.Wait()); err != nil {
			s.close()
			return nil, err
		}
	}
	return s, nil
}

func (s *scanner) close() {
	s.edges.Release()
	for i := range s.shards {
		h := &s.shards[i]
		h.arena.Release()
		h.edges.Release()
		h.cells.Release()
	}
}

// run scans the levels for windows that touch a box, and waits for the devices.
func (s *scanner) run(p *pyramid, levels []*level, touching box) error {
	bytes := 0
	s.views = s.views[:0]
	for _, l := range levels {
		center, size := l.around(touching, p.bounds)
		s.views, bytes = append(s.views, view{l, center, size, bytes}), bytes+4*size.Area()
	}
	base, err := s.edges.Reserve(bytes)
	if err != nil {
		return err
	}
	for _, v := range s.views {
		p.edges(edges.PlaneAt(base.Add(v.offset), v.size), v.pose)
	}
	// The copies come first, or they would wait for the source's own share of the work.
	for i := range s.shards {
		err = cmp.Or(err, s.plan(&s.shards[i], base, bytes))
	}
	for _, h := range s.shards {
		if err != nil || len(h.scans) == 0 {
			continue
		}
		for _, c := range h.scans {
			h.device.Scan(c.job)
		}
		h.device.Download(compute.AsBytes(h.errors), h.scans[0].job.Out.Addr)
	}
	for _, h := range s.shards {
		err = cmp.Or(err, h.device.Wait())
	}
	return cmp.Or(err, p.err)
}

// plan lists a shard's scans, and brings the levels to its device.
func (s *scanner) plan(h *shard, levels compute.Addr, bytes int) error {
	cells := 0
	h.scans = h.scans[:0]
	for i := range s.views {
		v := &s.views[i]
		for _, label := range v.labels {
			t := s.labels[label].Target
			if label < h.first || label >= h.end || v.size.Width < t.Coarse.Width || v.size.Height < t.Coarse.Height {
				continue
			}
			job := compute.Scanning{
				In: edges.PlaneAt(compute.Addr(v.offset), v.size), Basis: h.bases[label-h.first],
				Width: t.Coarse.Width, Height: t.Coarse.Height, Components: t.Coarse.Components, Floor: energyFloor(t.Coarse.Size()),
			}
			if t.EitherSign {
				job.EitherSign = 1
			}
			job.Out = edges.PlaneAt(compute.Addr(4*cells), job.Cells())
			h.scans, cells = append(h.scans, scan{v, label, job}), cells+job.Cells().Area()
		}
	}
	if cells == 0 {
		return nil
	}
	out, err := h.cells.Reserve(4 * cells)
	if err != nil {
		return err
	}
	if h.device != s.source {
		own, err := h.edges.Reserve(bytes)
		if err != nil {
			return err
		}
		h.device.(eigen.Peer).Pull(own, s.source, levels, bytes)
		levels = own
	}
	for i := range h.scans {
		h.scans[i].job.In.Addr += levels
		h.scans[i].job.Out.Addr += out
	}
	h.errors = slices.Grow(h.errors[:0], cells)[:cells]
	return nil
}

// each visits the cells of the last run whose error is under the limit of their label, which visit may change.
func (s *scanner) each(limits []float32, visit func(label int, c candidate)) {
	for _, h := range s.shards {
		errors := h.errors
		for _, c := range h.scans {
			cells, places := c.job.Out.Size(), c.job.Places()
			for i, e := range errors[:cells.Area()] {
				if !(e < limits[c.label]) {
					continue
				}
				within := int(math.Float32bits(e) % (compute.ScanCell * compute.ScanCell))
				x, y := i%cells.Width*compute.ScanCell+within%compute.ScanCell, i/cells.Width*compute.ScanCell+within/compute.ScanCell
				visit(c.label, candidate{c.view.then(pose{
					x: float64(x) - float64(places.Width-1)/2, y: float64(y) - float64(places.Height-1)/2, step: 1 / s.labels[c.label].Target.Ratio,
				}), e})
			}
			errors = errors[cells.Area():]
		}
	}
}

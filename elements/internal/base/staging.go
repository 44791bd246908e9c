package base

import (
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

// staging holds the frames on a GPU that stand in for frames in system memory. Each is allocated
// when it is first needed, and lasts as long as the format and the device.
type staging struct {
	arena   *compute.Arena
	in, out compute.Frame
	spare   []compute.Frame // that held frames have given back
}

// needed reports whether the device cannot reach the frame where it lies.
func (*staging) needed(d *Device, f *gstbridge.Mapped) bool { return d.CUDA != nil && !f.OnGPU }

// input returns the frame in the device's memory, or only the plane with its luma.
func (s *staging) input(d *Device, in *gstbridge.Mapped, onlyLuma bool) (compute.Frame, error) {
	frame, err := s.reach(d, in, &s.in)
	planes := in.Format.Planes()
	if onlyLuma {
		planes = in.Format.Colors[0].Plane + 1
	}
	if err == nil && s.needed(d, in) {
		d.CUDA.UploadFrame(&s.in, &in.Frame, planes)
	}
	return frame, err
}

// output returns where the device is to write the frame; download follows.
func (s *staging) output(d *Device, out *gstbridge.Mapped) (compute.Frame, error) {
	return s.reach(d, out, &s.out)
}

// download makes the frame ready by the time that the device's Wait returns.
func (s *staging) download(d *Device, out *gstbridge.Mapped) {
	if s.needed(d, out) {
		d.CUDA.DownloadFrame(&out.Frame, &s.out)
	}
}

func (s *staging) reach(d *Device, f *gstbridge.Mapped, standIn *compute.Frame) (compute.Frame, error) {
	if f.OnDefaultStream {
		d.CUDA.FollowDefaultStream()
	}
	if !s.needed(d, f) {
		return f.Frame, nil
	}
	if s.arena == nil {
		s.arena = compute.NewArena(d.CUDA)
	}
	if last := len(s.spare) - 1; standIn.Format == nil && last >= 0 {
		*standIn, s.spare = s.spare[last], s.spare[:last]
	} else if standIn.Format == nil {
		*standIn = s.arena.Frame(f.Format, f.Size)
	}
	standIn.Interlaced = f.Interlaced
	return *standIn, s.arena.Err()
}

// detachInput leaves the input's stand-in to the caller, and reports whether there was one.
func (s *staging) detachInput() bool {
	staged := s.in.Format != nil
	s.in = compute.Frame{}
	return staged
}

func (s *staging) release() {
	if s.arena != nil {
		s.arena.Release()
	}
	*s = staging{}
}

// Package cuda is the device that runs on an NVIDIA GPU.
//
// It is not public API, nor are the packages below it: any release may change them. Only elements and
// pipelines are.
//
// It is built under the tag cuda. Without the tag it needs no NVIDIA header, and every way to get a
// device fails with ErrNotBuilt.
package cuda

import (
	"errors"

	"github.com/mgvision/mgvision/internal/compute"
)

// ErrNotBuilt is the error of a build without the tag cuda.
var ErrNotBuilt error = absentError{errors.New("this build has no CUDA support; install the cuda.h of CUDA 12 or 13 " +
	"(conda-forge's cuda-cudart-dev, or NVIDIA's cuda-toolkit) and build again")}

// absentError is the error of a machine or a build that simply has no CUDA.
type absentError struct{ error }

// IsAbsent reports whether an error only says that there is no CUDA build, no driver or no card.
func IsAbsent(err error) bool { return errors.As(err, new(absentError)) }

// GPU describes a card.
type GPU struct {
	ID              int
	Name            string
	Memory          int64 // bytes
	Multiprocessors int
}

// Context is a CUcontext.
type Context uintptr

// Work counts what a device has asked of the driver.
type Work struct {
	Launches, Blocks, Waits, Allocations int
	BytesUp, BytesDown                   int
}

// Device is a compute.Device with a stream of its own. Any thread may use it, one at a time. After
// a failure it does nothing more, and every Wait repeats the error.
type Device interface {
	compute.Device
	GPU() GPU
	Context() Context
	// UploadFrame copies the first planes of a frame in host memory to one on the device, through pinned
	// memory. The caller may release src at once.
	UploadFrame(dst, src *compute.Frame, planes int)
	// FollowDefaultStream makes later work wait for what others have queued on the context's default stream.
	FollowDefaultStream()
	// DownloadFrame copies a frame on the device to one in host memory, which is ready when Wait returns.
	DownloadFrame(dst, src *compute.Frame)
	// Pull copies from another Device, after the work that was issued there. Peer access is not
	// enabled, so the driver takes it through the host. The source must stay as it is until this device's Wait returns.
	Pull(dst compute.Addr, from compute.Device, src compute.Addr, size int)
	Work() Work
	SetTracer(compute.Tracer)
	// Close waits for the stream, and releases all that the device holds, also what Alloc returned.
	// Of a GPU that hangs it releases nothing, since that would wait for ever.
	Close()
}

package compute

import (
	"time"
	"unsafe"
)

//go:generate go run ./generate

// MaxJobBytes is the size of the largest job.
//
//compute:mirror
const MaxJobBytes = 1024

// Device runs operations on planes in its own memory, in the order in which they are issued. They
// may still be running when a call returns, and a failure is reported by the next Wait. One
// goroutine uses a device at a time.
//
// Unless an operation says otherwise, its outputs must not overlap its inputs.
type Device interface {
	Memory
	PixelOps
	NoiseOps
	TVOps
	LinearOps
	ImageOps
	WarpOps
	RenderOps
	FlowOps
	DrawOps
	EigenOps
	SearchOps
	TemporalOps
	DCTOps
}

// Tracer hears of each operation of a device that is traced, which then finishes one before it starts the next.
type Tracer func(operation string, job any, took time.Duration)

// Memory manages a device's memory.
type Memory interface {
	// Alloc returns size zeroed bytes, aligned for any operation.
	Alloc(size int) (Addr, error)
	// Free releases what Alloc returned, once the work that was issued no longer needs it.
	Free(Addr)
	// Upload copies src to the device. The caller may reuse src at once.
	Upload(dst Addr, src []byte)
	// Download fills dst from the device; dst is ready when Wait returns.
	Download(dst []byte, src Addr)
	// Wait returns when all issued work is done, with the first failure since the last Wait.
	Wait() error
}

// PixelOps convert between planes.
type PixelOps interface {
	// Copy copies one view of plain bytes to another of the same size.
	Copy(Copy)
	// Mix applies an affine map to the samples at each position. An output may be one of the inputs,
	// if it is the only output.
	Mix(Mix)
}

// Copy is the job of PixelOps.Copy.
type Copy struct {
	Out, In Plane
	Changed Addr // unless zero, a uint32 that is set to 1 if a byte of Out changes
}

// Mix is the job of PixelOps.Mix: Out[i] = Σ Matrix[i][j]·In[j] + Matrix[i][3]. All planes have one
// size, and the last one or two of In and of Out may be absent.
type Mix struct {
	Out, In [3]Plane
	Matrix  [3][4]float32
}

// Convert returns the job that writes in to out in out's encoding.
func Convert(out, in Plane) Mix {
	return Mix{Out: [3]Plane{out}, In: [3]Plane{in}, Matrix: [3][4]float32{{1}}}
}

// AsBytes returns the memory of values that hold no pointer, for Upload and Download.
func AsBytes[T any](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)))
}

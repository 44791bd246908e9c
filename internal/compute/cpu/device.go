// Package cpu is the device that runs on the processor's vector units.
//
// The kernels are written once, on the compiler's vector types, and built for each instruction set
// (isa_*.c). A kernel computes one tile from the job's inputs alone, so the result does not depend
// on how a plane is divided among threads. The formula/*.h headers are shared with the CUDA kernels.
package cpu

/*
#cgo CFLAGS: -O3 -g1 -std=gnu11 -Wall -I${SRCDIR}/..
// These tags keep checks quick. Optimizing is most of the build, and go test -asan would also slow the Go code.
#cgo unoptimized CFLAGS: -O0
#cgo sanitize CFLAGS: -Og -fsanitize=address
#cgo sanitize LDFLAGS: -fsanitize=address
#cgo sanitize_undefined CFLAGS: -Og -fsanitize=undefined,float-cast-overflow -fno-sanitize-recover=all
#cgo sanitize_undefined LDFLAGS: -fsanitize=undefined
#cgo sanitize_thread CFLAGS: -Og -fsanitize=thread
#cgo sanitize_thread LDFLAGS: -fsanitize=thread
#cgo noescape run_kernel
#cgo nocallback run_kernel
#include "kernels.h"
*/
import "C"

import (
	"unsafe"

	"github.com/mgvision/mgvision/internal/compute"
	_ "github.com/mgvision/mgvision/internal/compute/formula" // so that a changed formula is compiled
)

// Device is a compute.Device. Its operations are finished when they return.
type Device struct {
	memory
	tracer  compute.Tracer
	kernels *C.Kernels
	threads int
	batch   *batch
	seidel  *seidel

	// The operation in progress.
	kernel *C.Kernel
	job    [compute.MaxJobBytes / 8]uint64
	tiles  tiling
}

var _ compute.Device = (*Device)(nil)

// New returns a device that uses every core and the instruction set that InstructionSet names.
func New() (*Device, error) { return NewWith(InstructionSet()) }

// NewWith is New for one of InstructionSets.
func NewWith(instructionSet string) (*Device, error) {
	kernels, err := kernelsFor(instructionSet)
	if err != nil {
		return nil, err
	}
	d := &Device{kernels: kernels, threads: Cores(), seidel: newSeidel(kernels)}
	d.batch = newBatch(d.runTile)
	return d, nil
}

// SetThreads limits the threads that work on an operation; 0 is one for each core.
func (d *Device) SetThreads(threads int) {
	if threads <= 0 {
		threads = Cores()
	}
	d.threads = threads
}

// ReadsHostMemory marks the device as one whose operations take any address outside Go's heap.
func (d *Device) ReadsHostMemory() {}

// Wait implements compute.Memory.
func (d *Device) Wait() error { return d.batch.takeFailure() }

// run applies a kernel to every tile of a job.
func run[Job any](d *Device, kernel *C.Kernel, job Job, tiles tiling) {
	*(*Job)(unsafe.Pointer(&d.job)) = job
	d.kernel, d.tiles = kernel, tiles
	d.batch.run(tiles.count(), d.threads)
}

func (d *Device) runTile(index int) {
	x0, y0, x1, y1 := d.tiles.bounds(index)
	C.run_kernel(d.kernel, unsafe.Pointer(&d.job[0]), C.Tile{C.int(x0), C.int(y0), C.int(x1), C.int(y1)})
}

//go:build cuda

package cuda

// #include "kernels/geometry.h"
import "C"

import (
	"unsafe"

	"github.com/mgvision/mgvision/internal/compute"
)

const (
	maxJobBytes  = 4 * C.MAX_JOB_WORDS
	programBytes = C.sizeof_ProgramHead + C.MAX_STEPS*(C.sizeof_Step+maxJobBytes)
)

// program collects consecutive operations that one kernel runs in one launch; see kernels/program.h.
type program struct {
	addr   compute.Addr // where it is uploaded
	kernel kernel
	steps  []C.Step // their jobs' places count from the first job
	jobs   []byte
	tiles  int
}

// collect adds an operation to the program.
func collect[Job any](d *device, k kernel, kind C.uint32_t, job Job, tiles compute.Size) {
	p := &d.program
	if p.kernel != k || len(p.steps) == C.MAX_STEPS {
		d.launchProgram()
	}
	if tiles.Area() == 0 {
		return
	}
	size := unsafe.Sizeof(job)
	p.steps = append(p.steps, C.Step{
		kind: kind, columns: C.uint32_t(tiles.Width), first: C.uint32_t(p.tiles), end: C.uint32_t(p.tiles + tiles.Area()),
		job: C.uint32_t(len(p.jobs) / 4), job_words: C.uint32_t(size / 4),
	})
	p.jobs = append(p.jobs, unsafe.Slice((*byte)(unsafe.Pointer(&job)), size)...)
	p.kernel = k
	p.tiles += tiles.Area()
}

// collectOrLaunch makes a small operation a step of a program. A large one is bound by memory, and gets a lean
// kernel of its own, of which more blocks run at once.
func collectOrLaunch[Job any](d *device, program kernel, kind C.uint32_t, alone kernel, job Job, tiles compute.Size) {
	const maxTiles = 256
	if tiles.Area() <= maxTiles {
		collect(d, program, kind, job, tiles)
	} else {
		launch(d, alone, job, tiles)
	}
}

// launchProgram uploads and launches what has been collected.
func (d *device) launchProgram() {
	p := &d.program
	steps, jobs, tiles := p.steps, p.jobs, p.tiles
	if len(steps) == 0 {
		return
	}
	p.steps, p.jobs, p.tiles = steps[:0], jobs[:0], 0
	jobsAt := C.sizeof_ProgramHead + len(steps)*C.sizeof_Step
	for i := range steps {
		steps[i].job += C.uint32_t(jobsAt / 4)
	}
	d.send(p.addr, jobsAt+len(jobs), func(pinned []byte) {
		*(*C.ProgramHead)(unsafe.Pointer(&pinned[0])) = C.ProgramHead{steps: C.uint32_t(len(steps)), tiles: C.uint32_t(tiles)}
		copy(pinned[C.sizeof_ProgramHead:], compute.AsBytes(steps))
		copy(pinned[jobsAt:], jobs)
	})
	const resident = 4 // blocks on a multiprocessor, at most; one that finds no ticket left ends at once
	blocks := min(tiles, resident*d.gpu.Multiprocessors)
	launch(d, p.kernel, C.Program{head: C.uintptr_t(p.addr)}, compute.Size{Width: blocks, Height: 1})
}

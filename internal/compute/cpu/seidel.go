package cpu

// #include "kernels.h"
import "C"

import (
	"unsafe"

	"github.com/mgvision/mgvision/internal/compute"
)

// seidel runs the lexicographic smoothers.
type seidel struct {
	*scheduler
	batch   *batch // of workers
	kernels *C.Kernels

	job  compute.Relaxation
	span int // diagonals in an asynchronous step
}

func newSeidel(kernels *C.Kernels) *seidel {
	s := &seidel{kernels: kernels}
	s.scheduler = newScheduler(s.takeStep)
	s.batch = newBatch(s.run)
	return s
}

func (d *Device) relaxInOrder(job compute.Relaxation) {
	err := job.Check()
	if err == nil && !job.InPlace() {
		run(d, d.kernels.seidel_start_tile, job, d.strips(job.Out.Size(), 0))
	}
	if s := d.seidel; err == nil && job.Sweeps > 0 {
		s.plan(job, d.threads)
		s.batch.run(s.Workers, d.threads)
		err = s.batch.takeFailure()
	}
	if err != nil {
		failure := err // apart, so that only a failure allocates
		d.batch.failure.CompareAndSwap(nil, &failure)
	}
}

func (s *seidel) plan(job compute.Relaxation, threads int) {
	rows := C.FRONT_WINDOW
	if job.Smoother == compute.SlidingWindow {
		rows = compute.CeilDiv(tileSamples, max(job.Out.Width, 1))
	}
	// Long steps load less twice, and short ones let more windows run at once.
	s.job, s.span = job, 32*max(job.Out.Width/(64*threads), 2)
	s.reset(job.Schedule(threads, rows, s.span))
}

func (s *seidel) takeStep(worker, index int) {
	job, kernel := s.job, s.kernels.seidel_front_tile
	window, first, end := index, 0, s.Diagonals
	switch job.Smoother {
	case compute.SlidingWindow:
		kernel = s.kernels.seidel_rows_tile
	case compute.TiledWindow:
		job.Sweeps = (job.Sweeps + worker) / s.Workers
	default:
		window, first, end = worker, index*s.span, min((index+1)*s.span, end)
	}
	C.run_kernel(kernel, unsafe.Pointer(&job), C.Tile{C.int(first), C.int(window * s.Window), C.int(end), C.int((window + 1) * s.Window)})
}

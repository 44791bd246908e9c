//go:build cuda

package cuda

import (
	"errors"
	"time"
	"unsafe"

	"github.com/mgvision/mgvision/cuda/internal/driver"
	"github.com/mgvision/mgvision/internal/compute"
)

var errClosed = errors.New("the CUDA device is closed")

// device implements Device.
type device struct {
	gpu     GPU
	context driver.Context
	release func() // the context
	module  *module
	stream  *driver.Stream
	blocks  map[compute.Addr]bool

	staging  staging
	program  program
	progress compute.Addr             // of a wavefront schedule
	job      *[maxJobBytes / 8]uint64 // of the launch in progress; apart, since C may see no Go pointer

	busy    bool // work was queued since the last wait
	failure error
	hung    bool // any call that frees or waits would never return
	work    Work

	tracer compute.Tracer
	traced time.Duration // by the launches of the operation in hand
}

func (d *device) GPU() GPU         { return d.gpu }
func (d *device) Context() Context { return Context(d.context) }
func (d *device) Work() Work       { return d.work }

// note keeps the first failure.
func (d *device) note(err error) {
	if d.failure == nil {
		d.failure = d.gpu.wrapError(err)
	}
	d.hung = d.hung || errors.Is(err, driver.ErrHung)
}

// ready launches the program that is being collected, which must come before any other work, and
// reports whether more may be queued.
func (d *device) ready() bool {
	d.launchProgram()
	d.busy = true
	return d.failure == nil
}

func (d *device) Alloc(size int) (compute.Addr, error) {
	if d.failure != nil {
		return 0, d.failure
	}
	size = max(size, 1)
	addr, err := d.context.Alloc(size)
	if err != nil {
		return 0, d.gpu.wrapError(err)
	}
	d.work.Allocations++
	d.blocks[compute.Addr(addr)], d.busy = true, true
	d.note(d.stream.Zero(addr, size))
	return compute.Addr(addr), nil
}

func (d *device) Free(addr compute.Addr) {
	if !d.blocks[addr] {
		return
	}
	if _ = d.Wait(); !d.hung { // the next Wait repeats a failure
		d.context.Free(uintptr(addr))
	}
	delete(d.blocks, addr)
}

func (d *device) FollowDefaultStream() {
	if d.ready() {
		d.note(d.stream.FollowDefault())
	}
}

func (d *device) Pull(dst compute.Addr, from compute.Device, src compute.Addr, size int) {
	other := from.(*device)
	if other.ready() && d.ready() { // the other's Wait tells of its own failure
		d.note(d.stream.Pull(uintptr(dst), other.stream, uintptr(src), size))
	}
}

func (d *device) Wait() error {
	d.launchProgram()
	if d.busy && d.failure == nil {
		d.work.Waits++
		d.note(d.stream.Wait())
	}
	if d.busy && d.failure != nil && !d.hung {
		d.note(d.stream.Drain()) // the caller is about to release memory that queued work still uses
	}
	d.busy = false
	d.staging.finishDownloads(d.failure == nil)
	return d.failure
}

func (d *device) Close() {
	if d.release == nil {
		return
	}
	if d.stream != nil {
		d.staging.finishDownloads(false) // the destinations may be gone
		_ = d.Wait()                     // nobody is left to tell
	}
	if !d.hung {
		d.releaseAll()
		leave(d.gpu) // a hung card goes on counting as used, so that others are taken first
	}
	d.release, d.failure = nil, errClosed
}

func (d *device) releaseAll() {
	if d.stream != nil {
		for addr := range d.blocks {
			d.Free(addr)
		}
		d.staging.free(d.context)
		d.stream.Close()
	}
	if d.module != nil {
		d.module.release()
	}
	d.release()
}

// launch queues a kernel with a block for each tile.
func launch[Job any](d *device, k kernel, job Job, tiles compute.Size) {
	if tiles.Area() == 0 || !d.ready() {
		return
	}
	*(*Job)(unsafe.Pointer(d.job)) = job
	d.work.Launches, d.work.Blocks = d.work.Launches+1, d.work.Blocks+tiles.Area()
	queue := func() error {
		return d.stream.Launch(d.module.functions[k], tiles.Width, tiles.Height, entries[k].threads, unsafe.Pointer(d.job))
	}
	if d.tracer == nil {
		d.note(queue())
		return
	}
	took, err := d.stream.Time(queue)
	d.traced += took
	d.note(err)
}

func (d *device) SetTracer(tracer compute.Tracer) { d.tracer = tracer }

// trace begins a traced operation, and returns what ends it. Its time is that of its launches.
func (d *device) trace(operation string, job any) (end func()) {
	d.launchProgram()
	d.traced = 0
	return func() {
		d.launchProgram()
		d.tracer(operation, job, d.traced)
	}
}

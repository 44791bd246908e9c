package cpu

import (
	"sync"
	"sync/atomic"

	"github.com/mgvision/mgvision/internal/compute"
)

// scheduler keeps the workers of a compute.WavefrontSchedule in order.
type scheduler struct {
	compute.WavefrontSchedule
	step     func(worker, index int)
	finished []atomic.Int32 // steps, by worker

	sleepers atomic.Int32
	lock     sync.Mutex
	moved    sync.Cond
}

func newScheduler(step func(worker, index int)) *scheduler {
	r := &scheduler{step: step}
	r.moved.L = &r.lock
	return r
}

// reset puts every worker of a plan at its start.
func (r *scheduler) reset(plan compute.WavefrontSchedule) {
	r.WavefrontSchedule = plan
	if len(r.finished) < plan.Workers {
		r.finished = make([]atomic.Int32, plan.Workers)
	}
	clear(r.finished)
}

// run takes all of a worker's steps. The worker before it must have a thread, or be sure to get one.
func (r *scheduler) run(worker int) {
	defer r.publish(worker, r.Steps) // also after a panic, which must not strand the next worker
	for index := range r.Steps {
		r.publish(worker, index)
		r.await(worker, index)
		r.step(worker, index)
	}
}

func (r *scheduler) mayStep(worker, index int) bool {
	return worker == 0 || int(r.finished[worker-1].Load()) >= min(index+r.Lead, r.Steps)
}

func (r *scheduler) await(worker, index int) {
	ready := func() bool { return r.mayStep(worker, index) }
	if poll(ready); ready() {
		return
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	r.sleepers.Add(1)
	defer r.sleepers.Add(-1)
	for !ready() {
		r.moved.Wait()
	}
}

func (r *scheduler) publish(worker, steps int) {
	r.finished[worker].Store(int32(steps))
	if r.sleepers.Load() > 0 {
		r.lock.Lock()
		defer r.lock.Unlock()
		r.moved.Broadcast()
	}
}

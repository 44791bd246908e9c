package cpu

import (
	"sync"
	"sync/atomic"

	"github.com/mgvision/mgvision/internal/compute"
)

// relay keeps the runners of a compute.Relay in order.
type relay struct {
	compute.Relay
	step     func(runner, index int)
	finished []atomic.Int32 // steps, by runner

	sleepers atomic.Int32
	lock     sync.Mutex
	moved    sync.Cond
}

func newRelay(step func(runner, index int)) *relay {
	r := &relay{step: step}
	r.moved.L = &r.lock
	return r
}

// reset puts every runner of a plan at its start.
func (r *relay) reset(plan compute.Relay) {
	r.Relay = plan
	if len(r.finished) < plan.Runners {
		r.finished = make([]atomic.Int32, plan.Runners)
	}
	clear(r.finished)
}

// run takes all of a runner's steps. The runner before it must have a thread, or be sure to get one.
func (r *relay) run(runner int) {
	defer r.publish(runner, r.Steps) // also after a panic, which must not strand the next runner
	for index := range r.Steps {
		r.publish(runner, index)
		r.await(runner, index)
		r.step(runner, index)
	}
}

func (r *relay) mayStep(runner, index int) bool {
	return runner == 0 || int(r.finished[runner-1].Load()) >= min(index+r.Lead, r.Steps)
}

func (r *relay) await(runner, index int) {
	ready := func() bool { return r.mayStep(runner, index) }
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

func (r *relay) publish(runner, steps int) {
	r.finished[runner].Store(int32(steps))
	if r.sleepers.Load() > 0 {
		r.lock.Lock()
		defer r.lock.Unlock()
		r.moved.Broadcast()
	}
}

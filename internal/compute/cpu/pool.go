package cpu

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// pollTime is how long a thread polls before it sleeps. A frame's operations follow each other
// within microseconds, and waking a thread takes about this long; polling any longer would starve
// a thread that shares the core.
const pollTime = 100 * time.Microsecond

// pool is the process's one set of workers. A caller always works on its own batch, and workers
// join it only while there are more cores than callers.
var pool struct {
	start       sync.Once
	cores       int
	invitations chan *batch
	callers     atomic.Int32
}

// Cores returns the number of threads that can run at once.
func Cores() int {
	pool.start.Do(func() {
		pool.cores = min(runtime.GOMAXPROCS(0), runtime.NumCPU())
		pool.invitations = make(chan *batch, pool.cores)
		for range pool.cores - 1 {
			go func() {
				for b := range pool.invitations {
					b.help()
				}
			}()
		}
	})
	return pool.cores
}

// SpareProcessor raises GOMAXPROCS to one more than the cores, and is for programs that own their Go
// runtime. Where all its processors are in C, the runtime keeps taking them away and waking threads to
// hold them, and those displace the kernels.
func SpareProcessor() {
	if cores := runtime.NumCPU(); Cores() == cores && runtime.GOMAXPROCS(0) == cores {
		runtime.GOMAXPROCS(cores + 1)
	}
}

// batch runs one caller's parallel loops, one after another.
type batch struct {
	task       func(index int)
	count      int
	unclaimed  atomic.Int32
	unfinished atomic.Int32
	helpers    atomic.Int32  // workers that are invited or present
	finished   chan struct{} // a worker finished the loop's last task
	failure    atomic.Pointer[error]
}

func newBatch(task func(index int)) *batch {
	return &batch{task: task, finished: make(chan struct{}, 1)}
}

// run calls the task for 0 to count−1, begun in that order, on at most that many threads.
func (b *batch) run(count, threads int) {
	b.count = count
	b.unfinished.Store(int32(count))
	b.unclaimed.Store(int32(count))

	callers := int(pool.callers.Add(1))
	b.invite(min(threads-1, count-1, Cores()-callers))
	last := b.work()
	pool.callers.Add(-1)
	if !last && count > 0 {
		poll(func() bool { return len(b.finished) > 0 })
		<-b.finished
	}
}

func (b *batch) invite(helpers int) {
	for int(b.helpers.Load()) < helpers {
		b.helpers.Add(1)
		select {
		case pool.invitations <- b:
		default:
			b.helpers.Add(-1)
			return
		}
	}
}

// help works on the batch's loops until none follows, or another batch waits for a worker.
func (b *batch) help() {
	defer b.helpers.Add(-1)
	for {
		if b.work() {
			b.finished <- struct{}{}
		}
		poll(func() bool { return b.unclaimed.Load() > 0 || len(pool.invitations) > 0 })
		if b.unclaimed.Load() <= 0 {
			return
		}
	}
}

// work runs tasks until all are claimed, and reports whether it finished the loop.
func (b *batch) work() (last bool) {
	for left := b.unclaimed.Add(-1); left >= 0; left = b.unclaimed.Add(-1) {
		b.attempt(b.count - 1 - int(left))
		if b.unfinished.Add(-1) == 0 {
			return true
		}
	}
	return false
}

func (b *batch) attempt(index int) {
	defer func() {
		if cause := recover(); cause != nil {
			err := fmt.Errorf("internal error in a worker: %v", cause)
			b.failure.CompareAndSwap(nil, &err)
		}
	}()
	b.task(index)
}

// takeFailure returns the first panic since it was last called.
func (b *batch) takeFailure() error {
	if err := b.failure.Swap(nil); err != nil {
		return *err
	}
	return nil
}

// poll returns when ready does, or after pollTime.
func poll(ready func() bool) {
	if ready() {
		return
	}
	for start := time.Now(); !ready() && time.Since(start) < pollTime; {
		continue
	}
}

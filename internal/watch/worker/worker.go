// Package worker does work that may wait for a disk, in order, and without holding up those who ask for it.
package worker

import (
	"sync"
	"time"
)

const (
	// maxBytes is a minute of a large stream.
	maxBytes = 64 << 20
	// taskBytes stands for a task's own memory.
	taskBytes = 1024
	// closeWait is how long Close waits for a disk that may never answer.
	closeWait = 15 * time.Second
)

// Worker is a goroutine and its queue.
type Worker struct {
	wake, done chan struct{}

	lock   sync.Mutex
	tasks  []task
	bytes  int
	closed bool
}

type task struct {
	bytes int
	do    func()
}

// Start returns a worker. Close it after use.
func Start() *Worker {
	w := &Worker{wake: make(chan struct{}, 1), done: make(chan struct{})}
	go w.run()
	return w
}

// Try queues a task that holds that many bytes, unless too many are waiting.
func (w *Worker) Try(bytes int, do func()) bool { return w.add(task{bytes + taskBytes, do}) }

// Must queues a task however many are waiting.
func (w *Worker) Must(do func()) { w.add(task{do: do}) }

func (w *Worker) add(t task) bool {
	w.lock.Lock()
	defer w.lock.Unlock()
	if t.bytes > 0 && w.bytes+t.bytes > maxBytes {
		return false
	}
	if !w.closed {
		w.tasks, w.bytes = append(w.tasks, t), w.bytes+t.bytes
		select {
		case w.wake <- struct{}{}:
		default:
		}
	}
	return true
}

func (w *Worker) run() {
	defer close(w.done)
	for range w.wake {
		w.lock.Lock()
		tasks := w.tasks
		w.tasks = nil
		w.lock.Unlock()
		for i, t := range tasks {
			t.do()
			w.lock.Lock()
			tasks[i], w.bytes = task{}, w.bytes-t.bytes
			w.lock.Unlock()
		}
	}
}

// Close waits for the tasks so far, within reason. Later ones are dropped.
func (w *Worker) Close() {
	w.lock.Lock()
	w.closed = true
	close(w.wake)
	w.lock.Unlock()
	select {
	case <-w.done:
	case <-time.After(closeWait):
	}
}

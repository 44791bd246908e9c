package cpu

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestEveryTaskRunsOnceWithManyCallers(t *testing.T) {
	var callers sync.WaitGroup
	for caller := range 6 {
		callers.Go(func() {
			var runs [17]atomic.Int32
			b := newBatch(func(index int) { runs[index].Add(1) })
			for loop := range 300 * (caller + 1) {
				count := loop % (len(runs) + 1)
				b.run(count, 4)
				for i := range runs {
					if got := runs[i].Swap(0); (got == 1) != (i < count) || got > 1 {
						t.Errorf("task %d of %d ran %d times", i, count, got)
						return
					}
				}
			}
		})
	}
	callers.Wait()
}

func TestPanicInATaskBecomesAnError(t *testing.T) {
	b := newBatch(func(int) { panic("broken") })
	b.run(8, 4)
	if err := b.takeFailure(); err == nil || !strings.Contains(err.Error(), "broken") {
		t.Fatalf("got %v", err)
	}
	if err := b.takeFailure(); err != nil {
		t.Fatalf("the failure was reported twice: %v", err)
	}
}

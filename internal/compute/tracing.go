package compute

import "time"

// Tracing is the part of a device that tells how long its operations take.
type Tracing struct {
	report func(operation string, took time.Duration)
}

// SetTracer has the device report each operation, which it then finishes before it returns. nil ends that.
func (t *Tracing) SetTracer(report func(operation string, took time.Duration)) { t.report = report }

// Begin returns the time, or zero if nothing is traced.
func (t *Tracing) Begin() (now time.Time) {
	if t.report != nil {
		now = time.Now()
	}
	return now
}

// End reports an operation that has finished.
func (t *Tracing) End(operation string, began time.Time) {
	if t.report != nil {
		t.report(operation, time.Since(began))
	}
}

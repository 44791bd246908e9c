package flowresult

import (
	"time"

	"github.com/mgvision/mgvision/elements/internal/base"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/vision/flow"
	"github.com/mgvision/mgvision/internal/vision/motion"
)

// Events turns a stream's flow into messages and region metas.
type Events struct {
	detector  motion.Detector
	thumbnail flow.Thumbnail

	element gstbridge.Element
	timing  gstbridge.Timing // of the last frame
	elapsed time.Duration    // from the frame before it; 0 until the first
}

// Fetch issues the work that brings the flow to the host, if there are zones.
func (w *Events) Fetch(tracker *flow.Tracker, s *motion.Settings) error {
	if len(s.Zones) == 0 {
		return nil
	}
	return tracker.Fetch(&w.thumbnail, motion.Cells)
}

// tick moves on to a frame. Where timestamps are missing or jump back, its duration stands in for the
// time that has passed, or else the last step does.
func (w *Events) tick(f *base.Frame) {
	const usual, longest = 40 * time.Millisecond, uint64(time.Hour)
	now, last := f.Timing.Timestamp, w.timing.Timestamp
	switch {
	case w.elapsed > 0 && now != gstbridge.NoTime && now > last:
		w.elapsed = time.Duration(min(now-last, longest))
	case f.Timing.Duration > 0 && f.Timing.Duration <= longest:
		w.elapsed = time.Duration(f.Timing.Duration)
	case w.elapsed == 0:
		w.elapsed = usual
	}
	w.element, w.timing = f.Element, f.Timing
}

// Publish follows once the device has finished.
func (w *Events) Publish(f *base.Frame, summary flow.Summary, s *motion.Settings) {
	if w.tick(f); len(s.Zones) == 0 {
		w.Finish()
		return
	}
	events, boxes := w.detector.Step(&w.thumbnail, summary, w.elapsed, *s)
	for i, box := range boxes {
		f.Buffer.AddRegion(gstbridge.Region{Type: "motion", ID: i, X: box.Min.X, Y: box.Min.Y, Width: box.Dx(), Height: box.Dy()})
	}
	w.post(events)
}

// Finish ends the open events at the last frame's time.
func (w *Events) Finish() { w.post(w.detector.Finish()) }

func (w *Events) post(events []motion.Event) {
	for _, e := range events {
		message := gstbridge.NewMessage("mgflow-motion", w.timing)
		message.SetString("zone", e.Zone)
		message.SetBool("active", e.Active)
		message.SetDouble("area", e.Area)
		message.SetDouble("direction", e.Direction)
		message.SetDouble("speed", e.Speed)
		w.element.Post(message)
	}
}

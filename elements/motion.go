package elements

import (
	"fmt"
	"time"

	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/flow"
	"github.com/mgvision/mgvision/internal/vision/motion"
)

// motionProperties are those of mgflow that concern its events.
var motionProperties = []property[flowSettings]{
	text("zones", "Named areas that raise events, in fractions of the frame, such as door:0,0,0.5,1;yard:0.5,0 1,0 0.8,1",
		func(s *flowSettings) *string { return &s.zones }).resolved(func(s *flowSettings) (err error) {
		s.motion.Zones, err = parseZones("zones", s.zones, false)
		return err
	}),
	text("ignore", "Areas that never raise events, written as zones are",
		func(s *flowSettings) *string { return &s.ignore }).resolved(func(s *flowSettings) (err error) {
		s.motion.Ignore, err = parseZones("ignore", s.ignore, true)
		return err
	}),
	number("sensitivity", "How little motion counts, relative to the camera's own and to the noise",
		0, 1, func(s *flowSettings) *float64 { return &s.motion.Sensitivity }),
	number("min-area", "The smallest moving region that counts, as a fraction of the frame",
		0, 1, func(s *flowSettings) *float64 { return &s.motion.MinArea }),
	duration("hold-time", "How long a zone is still before its event ends, in nanoseconds",
		func(s *flowSettings) *time.Duration { return &s.motion.Hold }),
}

func parseZones(property, text string, namesOptional bool) ([]area.Zone, error) {
	zones, err := area.ParseZones(text, namesOptional)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", property, err)
	}
	return zones, nil
}

// watching turns a stream's flow into messages and region metas.
type watching struct {
	detector  motion.Detector
	thumbnail flow.Thumbnail

	element gstbridge.Element
	timing  gstbridge.Timing // of the last frame
	elapsed time.Duration    // from the frame before it; 0 until the first
}

func (w *watching) fetch(tracker *flow.Tracker, s *flowSettings) error {
	if len(s.motion.Zones) == 0 {
		return nil
	}
	return tracker.Fetch(&w.thumbnail, motion.Cells)
}

// tick moves on to a frame. Where timestamps are missing or jump back, its duration stands in for the
// time that has passed, or else the last step does.
func (w *watching) tick(f *frame) {
	const usual, longest = 40 * time.Millisecond, uint64(time.Hour)
	now, last := f.timing.Timestamp, w.timing.Timestamp
	switch {
	case w.elapsed > 0 && now != gstbridge.NoTime && now > last:
		w.elapsed = time.Duration(min(now-last, longest))
	case f.timing.Duration > 0 && f.timing.Duration <= longest:
		w.elapsed = time.Duration(f.timing.Duration)
	case w.elapsed == 0:
		w.elapsed = usual
	}
	w.element, w.timing = f.element, f.timing
}

func (w *watching) publish(f *frame, summary flow.Summary, s *flowSettings) {
	if w.tick(f); len(s.motion.Zones) == 0 {
		w.finish()
		return
	}
	events, boxes := w.detector.Step(&w.thumbnail, summary, w.elapsed, s.motion)
	for i, box := range boxes {
		f.buffer.AddRegion(gstbridge.Region{Type: "motion", ID: i, X: box.Min.X, Y: box.Min.Y, Width: box.Dx(), Height: box.Dy()})
	}
	w.post(events)
}

// finish ends the open events at the last frame's time.
func (w *watching) finish() { w.post(w.detector.Finish()) }

func (w *watching) post(events []motion.Event) {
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

package flowresult

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mgvision/mgvision/elements/internal/base"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/vision/flow"
	"github.com/mgvision/mgvision/internal/vision/motion"
	"github.com/mgvision/mgvision/internal/vision/overlay"
)

// Events turns a stream's flow into messages and metas. For each frame come Look, Fetch unless it is Skipped,
// the device's Wait, Analyze and Publish.
type Events struct {
	Skipped bool // the frame is still, and gets no flow

	detector  motion.Detector
	monitor   motion.Monitor
	thumbnail flow.Thumbnail
	picture   flow.Picture

	element    gstbridge.Element
	timing     gstbridge.Timing // of the last frame
	elapsed    time.Duration    // from the frame before it; 0 until the first
	skippedFor time.Duration
	analyzed   bool
	result     *motion.Result
	alarms     []motion.Alarm
}

// maxSkip is the longest that skip-still goes without flow, so that the background is learned and a creeper seen.
const maxSkip = 500 * time.Millisecond

// Look fetches the picture that the tracker has loaded, if the settings need it, and decides whether to skip it.
func (w *Events) Look(f *base.Frame, tracker *flow.Tracker, s *Settings) error {
	if w.analyzed, w.Skipped = false, false; !s.findsObjects() && s.Alarms.Faults == 0 {
		return nil
	}
	if err := tracker.FetchPicture(&w.picture, motion.Cells); err != nil || !s.SkipStill || !s.findsObjects() || f.Writes || w.skippedFor+w.elapsed >= maxSkip {
		return err
	}
	if err := f.Device.Wait(); err != nil {
		return err
	}
	w.Skipped = w.detector.IsStill(&w.picture) && tracker.Skip()
	return nil
}

// Fetch issues the work that brings to the host what the settings need of the flow.
func (w *Events) Fetch(tracker *flow.Tracker, s *Settings) error {
	if !s.findsObjects() {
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

// Analyze finds the frame's objects and events, unless it has already.
func (w *Events) Analyze(f *base.Frame, summary flow.Summary, s *Settings) {
	if w.analyzed {
		return
	}
	w.analyzed = true
	switch w.tick(f); {
	case w.Skipped:
		w.result, w.skippedFor = &motion.Result{}, w.skippedFor+w.elapsed
	case s.findsObjects():
		w.result, w.skippedFor = w.detector.Step(&w.thumbnail, &w.picture, summary, w.skippedFor+w.elapsed, s.Motion), 0
	default:
		w.result, w.skippedFor = w.detector.Finish(), 0
	}
	if s.Alarms.Faults != 0 {
		w.alarms = w.monitor.Step(&w.picture, w.elapsed, s.Alarms, s.Motion.Ignore)
	} else {
		w.alarms = w.monitor.Finish()
	}
}

// Draw shows what Analyze has found.
func (w *Events) Draw(o *overlay.Overlay) {
	o.Reset(w.thumbnail.Frame)
	w.detector.Draw(o)
	if names := w.monitor.Active(); len(names) > 0 {
		o.Label(overlay.Color{1, 0.3, 0.25}, overlay.Point{}, "alarm: "+strings.Join(names, ", "))
	}
}

// Publish posts the messages, and adds the objects to the buffer and to the fields of its meta.
func (w *Events) Publish(f *base.Frame, meta gstbridge.Structure, s *Settings) {
	if s.findsObjects() {
		objects := gstbridge.NewStructure("objects")
		for i, o := range w.result.Objects {
			objects.SetNested("object-"+strconv.Itoa(i), describe(o))
			f.Buffer.AddObject(gstbridge.Region{Type: "motion", ID: o.ID, X: o.Box.Min.X, Y: o.Box.Min.Y, Width: o.Box.Dx(), Height: o.Box.Dy()}, 1,
				gstbridge.Before(f.Timing.Timestamp, o.Age))
		}
		meta.SetNested("objects", objects)
	}
	w.post()
}

func describe(o motion.Object) gstbridge.Structure {
	fields := gstbridge.NewStructure("object")
	fields.SetInt("id", o.ID)
	fields.SetNested("box", gstbridge.NewBox(o.Box))
	fields.SetDouble("speed", o.Speed)
	fields.SetDouble("direction", o.Direction)
	return fields
}

// Finish ends the open events and alarms at the last frame's time.
func (w *Events) Finish() {
	w.result, w.alarms = w.detector.Finish(), w.monitor.Finish()
	w.post()
}

func (w *Events) post() {
	for _, zone := range w.result.Blind {
		w.element.Warn(fmt.Errorf("the zone %s lies wholly under ignore, and will raise nothing", zone))
	}
	for _, name := range w.result.Unknown {
		w.element.Warn(fmt.Errorf("zone-sensitivity names %s, and there is no such zone", name))
	}
	for _, e := range w.result.Events {
		message := gstbridge.NewMessage("mgflow-motion", w.timing)
		message.SetString("zone", e.Zone)
		message.SetBool("active", e.Active)
		message.SetDouble("area", e.Area)
		message.SetDouble("direction", e.Direction)
		message.SetDouble("speed", e.Speed)
		if e.Active {
			message.SetInt("object", e.Object)
			message.SetNested("box", gstbridge.NewBox(e.Box))
		}
		w.element.Post(message)
	}
	for _, c := range w.result.Crossings {
		message := gstbridge.NewMessage("mgflow-crossing", w.timing)
		message.SetString("line", c.Line)
		message.SetInt("object", c.Object)
		message.SetNested("box", gstbridge.NewBox(c.Box))
		message.SetBool("forward", c.Forward)
		message.SetInt("forward-count", c.Count.Forward)
		message.SetInt("backward-count", c.Backward)
		w.element.Post(message)
	}
	for _, a := range w.alarms {
		message := gstbridge.NewMessage("mgflow-alarm", w.timing)
		message.SetString("alarm", a.Name)
		message.SetBool("active", a.Active)
		w.element.Post(message)
	}
}

// Package matching is the work of eigenmatch: its model, the parts of a frame that it matches, and what it
// attaches and posts.
package matching

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/eigen"
)

// Output is what the frames show.
type Output int

// The outputs.
const (
	Video Output = iota
	Boxes
)

// Settings are the properties of eigenmatch.
type Settings struct {
	Model, Region, ROIType, CUDADevices string
	Threshold, MinSize, MaxSize         float64
	Output                              Output
	Interval                            int
	Hold                                time.Duration

	// From the start to the stop:
	part    area.Rect // region, or zero for the model's
	session *session
}

// Start begins a session.
func (s *Settings) Start() (err error) {
	s.session = &session{minSize: s.MinSize, maxSize: s.MaxSize}
	if s.session.gpus, err = parseGPUs(s.CUDADevices); err != nil {
		return fmt.Errorf("cuda-devices %q: %w", s.CUDADevices, err)
	}
	return checkSizes(s.MinSize, s.MaxSize)
}

func checkSizes(minSize, maxSize float64) error {
	if maxSize >= 0 && minSize > maxSize {
		return fmt.Errorf("min-size %g is above max-size %g; swap them", minSize, maxSize)
	}
	return nil
}

// Stop releases the session's model.
func (s *Settings) Stop() { s.session.swap(nil) }

// GPU returns the first of CUDADevices, or -1.
func (s *Settings) GPU() int {
	if len(s.session.gpus) == 0 {
		return -1
	}
	return s.session.gpus[0]
}

// LightModel is the bytes of a model that the CPU matches in half a millisecond. By estimate, that is what
// uploading a 1080p frame's luma and waiting for a GPU take.
var LightModel = 16 << 20

// IsLight reports whether a frame in system memory is best matched on the CPU.
func (s *Settings) IsLight() bool {
	s.session.lock.Lock()
	defer s.session.lock.Unlock()
	return len(s.session.gpus) == 0 && !s.session.model.Searches() && s.session.model.Bytes() < LightModel
}

// LoadModel puts Model in the place of the session's.
func (s *Settings) LoadModel() error {
	if s.Model == "" {
		return errors.New("no model is set; make one with mgvision train, and give its path as the property model")
	}
	model, err := eigen.Load(s.Model)
	if err == nil {
		s.session.swap(model)
	}
	return err
}

// ParseRegion reads Region.
func (s *Settings) ParseRegion() (err error) {
	if s.part = (area.Rect{}); s.Region == "" {
		return nil
	}
	if s.part, err = area.ParseRect(s.Region); err != nil {
		return fmt.Errorf("region %q: %w", s.Region, err)
	}
	return nil
}

func parseGPUs(list string) (gpus []int, err error) {
	for word := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		id, err := strconv.Atoi(word)
		if err != nil || id < 0 {
			return nil, fmt.Errorf("%q is not a GPU's number; list them from 0 with commas, such as 0,1,2", word)
		}
		if slices.Contains(gpus, id) {
			return nil, fmt.Errorf("GPU %d comes twice; list each once", id)
		}
		gpus = append(gpus, id)
	}
	return gpus, nil
}

// session is what eigenmatch holds from its start to its stop.
type session struct {
	gpus []int

	lock  sync.Mutex // any thread may swap the model
	model *eigen.Model

	// Only the streaming thread uses these.
	debouncer       labelDebouncer
	lastID          int  // of a find
	warnedOfRegions bool // that there are too many
	warnedOfSizes   bool // that a label fits no frame

	minSize, maxSize float64 // the last that were in order
	sizesCrossed     bool    // since then
}

// swap takes over a model, and releases the one before.
func (s *session) swap(model *eigen.Model) {
	s.lock.Lock()
	model, s.model = s.model, model
	s.lock.Unlock()
	if model != nil {
		model.Release()
	}
}

// replaces reports whether the session has another model than that.
func (s *session) replaces(model *eigen.Model) bool {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.model != model
}

// retain returns the model, which the caller must release.
func (s *session) retain() *eigen.Model {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.model.Retain()
}

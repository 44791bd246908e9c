package elements

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/eigen"
)

type matchSettings struct {
	model, region, roiType, cudaDevices string
	threshold                           float64
	interval                            int
	hold                                time.Duration

	// From the start to the stop:
	part    area.Rect // region, or zero for the model's
	session *matchSession
}

var matchClass = &class[matchSettings]{
	name:           "eigenmatch",
	longName:       "Eigenspace recogniser",
	classification: "Filter/Analyzer/Video",
	description:    "Recognizes pictures that a model was trained on, and attaches the label to each buffer as EigenMatchMeta",

	meta:     matchMeta,
	defaults: matchSettings{threshold: -1, interval: 1, hold: 200 * time.Millisecond},
	properties: []property[matchSettings]{
		text("model", "The file from mgvision train; setting it while playing loads it anew",
			func(s *matchSettings) *string { return &s.model }).resolved((*matchSettings).loadModel),
		number("threshold", "The largest error that counts as a match; -1 takes the model's limits",
			-1, 1000, func(s *matchSettings) *float64 { return &s.threshold }),
		text("region", "The part to match, as two corners in fractions of the frame, such as 0,0,0.5,1; empty takes the model's",
			func(s *matchSettings) *string { return &s.region }).resolved((*matchSettings).parseRegion),
		text("roi-type", "Match each upstream region of this type instead, such as face",
			func(s *matchSettings) *string { return &s.roiType }),
		integer("interval", "Match every nth frame; those between repeat the last result",
			1, math.MaxInt32, func(s *matchSettings) *int { return &s.interval }),
		duration("hold-time", "How long a new label lasts before it is posted, in nanoseconds",
			func(s *matchSettings) *time.Duration { return &s.hold }),
		text("cuda-devices", "The GPUs to spread the eigenspaces over, such as 0,1,2; empty keeps them with the frames",
			func(s *matchSettings) *string { return &s.cudaDevices }).beforeStart(),
	},
	writes: func(*matchSettings) bool { return false },
	open: func(compute.Device, gstbridge.VideoFormat) (processor[matchSettings], error) {
		return &matching{}, nil
	},
	start: func(s *matchSettings) (err error) {
		s.session = &matchSession{}
		if s.session.gpus, err = parseGPUs(s.cudaDevices); err != nil {
			return fmt.Errorf("cuda-devices %q: %w", s.cudaDevices, err)
		}
		return nil
	},
	stop: func(s *matchSettings) { s.session.swap(nil) },
	gpu: func(s *matchSettings) int {
		if len(s.session.gpus) == 0 {
			return -1
		}
		return s.session.gpus[0]
	},
}

func (s *matchSettings) loadModel() error {
	if s.model == "" {
		return errors.New("no model is set; make one with mgvision train, and give its path as the property model")
	}
	model, err := eigen.Load(s.model)
	if err == nil {
		s.session.swap(model)
	}
	return err
}

func (s *matchSettings) parseRegion() (err error) {
	if s.part = (area.Rect{}); s.region == "" {
		return nil
	}
	if s.part, err = area.ParseRect(s.region); err != nil {
		return fmt.Errorf("region %q: %w", s.region, err)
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

// matchSession is what eigenmatch holds from its start to its stop.
type matchSession struct {
	gpus []int

	lock  sync.Mutex // any thread may swap the model
	model *eigen.Model

	// Only the streaming thread uses these.
	labelDebouncer  labelDebouncer
	warnedOfRegions bool // too many regions have been warned of
}

// swap takes over a model, and releases the one before.
func (s *matchSession) swap(model *eigen.Model) {
	s.lock.Lock()
	model, s.model = s.model, model
	s.lock.Unlock()
	if model != nil {
		model.Release()
	}
}

// replaces reports whether the session has another model than that.
func (s *matchSession) replaces(model *eigen.Model) bool {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.model != model
}

// retain returns the model, which the caller must release.
func (s *matchSession) retain() *eigen.Model {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.model.Retain()
}

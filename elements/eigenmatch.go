package elements

import (
	"math"
	"time"

	"github.com/mgvision/mgvision/elements/internal/base"
	"github.com/mgvision/mgvision/elements/internal/matching"
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

type matchSettings = matching.Settings

var matchClass = &base.Class[matchSettings]{
	Name:           "eigenmatch",
	LongName:       "Eigenspace recogniser",
	Classification: "Filter/Analyzer/Video",
	Description:    "Recognizes pictures that a model was trained on, and attaches the label to each buffer as EigenMatchMeta",

	Meta:     matching.Meta,
	Defaults: matchSettings{Threshold: -1, Interval: 1, Hold: 200 * time.Millisecond},
	Properties: []base.Property[matchSettings]{
		base.Text("model", "The file from mgvision train; setting it while playing loads it anew",
			func(s *matchSettings) *string { return &s.Model }).Resolved((*matchSettings).LoadModel),
		base.Number("threshold", "The largest error that counts as a match; -1 takes the model's limits",
			-1, 1000, func(s *matchSettings) *float64 { return &s.Threshold }),
		base.Text("region", "The part to match, as two corners in fractions of the frame, such as 0,0,0.5,1; empty takes the model's",
			func(s *matchSettings) *string { return &s.Region }).Resolved((*matchSettings).ParseRegion),
		base.Text("roi-type", "Match each upstream region of this type instead, such as face",
			func(s *matchSettings) *string { return &s.ROIType }),
		base.Integer("interval", "Match every nth frame; those between repeat the last result",
			1, math.MaxInt32, func(s *matchSettings) *int { return &s.Interval }),
		base.Duration("hold-time", "How long a new label lasts before it is posted, in nanoseconds",
			func(s *matchSettings) *time.Duration { return &s.Hold }),
		base.Text("cuda-devices", "The GPUs to spread the eigenspaces over, such as 0,1,2; empty keeps them with the frames",
			func(s *matchSettings) *string { return &s.CUDADevices }).BeforeStart(),
	},
	Writes: func(*matchSettings) bool { return false },
	Open: func(compute.Device, gstbridge.VideoFormat) (base.Processor[matchSettings], error) {
		return matching.NewProcessor(), nil
	},
	Start:   (*matchSettings).Start,
	Stop:    (*matchSettings).Stop,
	GPU:     (*matchSettings).GPU,
	IsLight: (*matchSettings).IsLight,
}

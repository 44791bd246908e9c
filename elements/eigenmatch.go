package elements

import (
	"math"
	"time"

	"github.com/mgvision/mgvision/elements/internal/base"
	"github.com/mgvision/mgvision/elements/internal/matching"
)

type matchSettings = matching.Settings

var matchClass = &base.Class[matchSettings]{
	Name:           "eigenmatch",
	LongName:       "Eigenspace recognizer",
	Classification: "Filter/Analyzer/Video",
	Description:    "Recognizes or finds what a model was trained on, and attaches the labels to each buffer as EigenMatchMeta",

	Meta:     matching.Meta,
	Defaults: matchSettings{Threshold: -1, MinSize: -1, MaxSize: -1, Interval: 1, Hold: 200 * time.Millisecond},
	Properties: []base.Property[matchSettings]{
		base.Text("model", "The file from mgvision train; setting it while playing loads it anew",
			func(s *matchSettings) *string { return &s.Model }).Resolved((*matchSettings).LoadModel),
		base.Number("threshold", "The largest error that counts as a match; -1 takes the model's limits",
			-1, 1000, func(s *matchSettings) *float64 { return &s.Threshold }),
		base.Text("region", "The part to match or search, as two corners in fractions of the frame, such as 0,0,0.5,1; empty takes the model's",
			func(s *matchSettings) *string { return &s.Region }).Resolved((*matchSettings).ParseRegion),
		base.Text("roi-type", "Match each upstream region of this type instead, or search only around them; such as face or motion",
			func(s *matchSettings) *string { return &s.ROIType }),
		base.Number("min-size", "The least height to search for, as a fraction of the frame's; -1 goes by the model",
			-1, 1, func(s *matchSettings) *float64 { return &s.MinSize }),
		base.Number("max-size", "The greatest height to search for, as a fraction of the frame's; -1 goes by the model",
			-1, 1, func(s *matchSettings) *float64 { return &s.MaxSize }),
		base.Enumeration("output", "What the frames show", "EigenMatchOutput", base.Choices{
			matching.Video: {Nick: "video", Description: "The untouched picture"},
			matching.Boxes: {Nick: "boxes", Description: "Each result's box and label, over the picture"},
		}, func(s *matchSettings) *matching.Output { return &s.Output }),
		base.Integer("interval", "Match every nth frame; those between repeat the last result",
			1, math.MaxInt32, func(s *matchSettings) *int { return &s.Interval }),
		base.Duration("hold-time", "How long a new label lasts before it is posted, in nanoseconds",
			func(s *matchSettings) *time.Duration { return &s.Hold }),
		base.Text("cuda-devices", "The GPUs to spread the eigenspaces over, such as 0,1,2; empty keeps them with the frames",
			func(s *matchSettings) *string { return &s.CUDADevices }).BeforeStart(),
	},
	Writes:  func(s *matchSettings) bool { return s.Output == matching.Boxes },
	Open:    matching.NewProcessor,
	Start:   (*matchSettings).Start,
	Stop:    (*matchSettings).Stop,
	GPU:     (*matchSettings).GPU,
	IsLight: (*matchSettings).IsLight,
}

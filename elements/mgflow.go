package elements

import (
	"fmt"
	"time"

	"github.com/mgvision/mgvision/elements/internal/base"
	"github.com/mgvision/mgvision/elements/internal/flowresult"
	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/flow"
	"github.com/mgvision/mgvision/internal/vision/motion"
)

type flowSettings = flowresult.Settings

var flowClass = &base.Class[flowSettings]{
	Name:           "mgflow",
	LongName:       "Multigrid optical flow",
	Classification: "Filter/Analyzer/Video",
	Description:    "Measures dense motion between frames, attaches it as MgFlowMeta, and reports objects, zones, lines and faults",

	Meta: flowresult.Meta,
	Defaults: flowSettings{
		Settings: flow.Defaults(), GridSize: 1, MaxMotion: -1, Motion: motion.Defaults(), Alarms: motion.AlarmSettings{After: 2 * time.Second},
	},
	Properties: append([]base.Property[flowSettings]{
		base.Enumeration("preset", "The method, and how much work a frame gets", "MgFlowPreset", base.Choices{
			flow.Fast:        {Nick: "fast", Description: "Solved at a quarter of the resolution"},
			flow.Balanced:    {Nick: "balanced", Description: "Solved at half the resolution"},
			flow.Best:        {Nick: "best", Description: "Solved at the full resolution"},
			flow.ReferenceRT: {Nick: "reference-rt", Description: "Grossauer and Thoman's GPU-RT scheme"},
			flow.Reference:   {Nick: "reference", Description: "Grossauer and Thoman's GPU scheme"},
		}, func(s *flowSettings) *flow.Preset { return &s.Preset }),
		base.Number("gradient-weight", "Weight of gradient constancy against brightness constancy; -1 takes the preset's",
			-1, 1000, func(s *flowSettings) *float64 { return &s.GradientWeight }),
		base.Number("smoothness", "Weight of the field's smoothness; -1 takes the preset's",
			-1, 10000, func(s *flowSettings) *float64 { return &s.Smoothness }),
		base.Enumeration("grid-size", "Pixels from one vector to the next", "MgFlowGridSize", base.Choices{
			1: {Nick: "1", Description: "A vector for each pixel"},
			2: {Nick: "2", Description: "A vector for each 2x2 pixels"},
			4: {Nick: "4", Description: "A vector for each 4x4 pixels"},
			8: {Nick: "8", Description: "A vector for each 8x8 pixels"},
		}, func(s *flowSettings) *int { return &s.GridSize }),
		base.Enumeration("output", "What the frames show", "MgFlowOutput", base.Choices{
			flowresult.Video:   {Nick: "video", Description: "The untouched picture"},
			flowresult.Color:   {Nick: "color", Description: "The motion, on the Middlebury color wheel"},
			flowresult.Arrows:  {Nick: "arrows", Description: "Arrows over the picture"},
			flowresult.Objects: {Nick: "objects", Description: "Zones, lines, counts, and boxes with their trails, over the picture"},
		}, func(s *flowSettings) *flowresult.Output { return &s.Output }),
		base.Number("max-motion", "Pixels a frame that are drawn at full saturation or length; -1 adapts",
			-1, compute.MaxSide, func(s *flowSettings) *float64 { return &s.MaxMotion }),
	}, motionProperties...),
	Writes: func(s *flowSettings) bool { return s.Output != flowresult.Video },
	Open:   flowresult.NewProcessor,
}

// motionProperties are those of mgflow that concern its events.
var motionProperties = []base.Property[flowSettings]{
	base.Text("zones", "Named areas that raise events, in fractions of the frame, such as door:0,0,0.5,1;yard:0.5,0 1,0 0.8,1",
		func(s *flowSettings) *string { return &s.Zones }).Resolved(func(s *flowSettings) (err error) {
		s.Motion.Zones, err = parseZones("zones", s.Zones, false)
		return err
	}),
	base.Text("ignore", "Areas that never raise events, written as zones are",
		func(s *flowSettings) *string { return &s.Ignore }).Resolved(func(s *flowSettings) (err error) {
		s.Motion.Ignore, err = parseZones("ignore", s.Ignore, true)
		return err
	}),
	base.Number("sensitivity", "How little motion counts, relative to the camera's own and to the noise",
		0, 1, func(s *flowSettings) *float64 { return &s.Motion.Sensitivity }),
	base.Text("zone-sensitivity", "The sensitivity within some zones, such as door:0.8;yard:0.3",
		func(s *flowSettings) *string { return &s.ZoneSensitivity }).Resolved(func(s *flowSettings) (err error) {
		if s.Motion.ZoneSensitivity, err = area.ParseValues(s.ZoneSensitivity); err != nil {
			return fmt.Errorf("zone-sensitivity: %w", err)
		}
		return nil
	}),
	base.Number("min-area", "The smallest moving region that counts, as a fraction of the frame",
		0, 1, func(s *flowSettings) *float64 { return &s.Motion.MinArea }),
	base.Duration("hold-time", "How long a zone is still before its event ends, in nanoseconds",
		func(s *flowSettings) *time.Duration { return &s.Motion.Hold }),
	base.Text("lines", "Named lines that count the objects that cross them, such as road:0,0.6 1,0.6",
		func(s *flowSettings) *string { return &s.Lines }).Resolved(func(s *flowSettings) (err error) {
		if s.Motion.Lines, err = area.ParseLines(s.Lines); err != nil {
			return fmt.Errorf("lines: %w", err)
		}
		return nil
	}),
	base.Toggle("skip-still", "With zones or lines, measure a still picture's flow only twice a second; the frames between get none",
		func(s *flowSettings) *bool { return &s.SkipStill }),
	base.Flags("alarms", "The faults of the picture that raise an alarm", "MgFlowAlarms", base.Choices{
		{Nick: "none", Description: "None"},
		{Nick: "freeze", Description: "The picture does not change at all"},
		{Nick: "black", Description: "The picture is black"},
		{Nick: "tamper", Description: "The camera is covered, blurred or turned away"},
	}, func(s *flowSettings) *motion.Faults { return &s.Alarms.Faults }),
	base.Duration("alarm-time", "How long a fault lasts before its alarm, in nanoseconds",
		func(s *flowSettings) *time.Duration { return &s.Alarms.After }),
}

func parseZones(property, text string, namesOptional bool) ([]area.Zone, error) {
	zones, err := area.ParseZones(text, namesOptional)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", property, err)
	}
	return zones, nil
}

package main

import (
	"github.com/urfave/cli/v2"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/pipelines"
)

func stabilizeCommand() (*cli.Command, error) {
	properties, err := newPropertyFlags("mgstabilize")
	if err != nil {
		return nil, err
	}
	return properties.addTo(&cli.Command{
		Name:        "stabilize",
		Usage:       "steady a shaky video",
		ArgsUsage:   "IN OUT",
		Description: "OUT's extension picks the format: " + media.Extensions + ".\n" + pipesHelp + "\nThe options after --quality are the properties of mgstabilize.",
		Flags:       encodingFlags(),
	}, func(c *cli.Context, properties map[string]string) error {
		return convert(c, properties, func(in, out string, options pipelines.VideoOptions) error {
			return pipelines.Stabilize(c.Context, in, out, options)
		})
	}), nil
}

func framerateCommand() (*cli.Command, error) {
	properties, err := newPropertyFlags("mgframerate")
	if err != nil {
		return nil, err
	}
	return properties.addTo(&cli.Command{
		Name:        "framerate",
		Usage:       "change a video's frame rate or speed, by making new frames",
		ArgsUsage:   "IN OUT",
		Description: "OUT's extension picks the format: " + media.Extensions + ".\n" + pipesHelp + "\nThe options after --fps are the properties of mgframerate.",
		Flags:       append(encodingFlags(), &cli.StringFlag{Name: "fps", Usage: "make `N` frames a second, such as 50 or 60000/1001", DefaultText: "the input's"}),
	}, func(c *cli.Context, properties map[string]string) error {
		if !c.IsSet("fps") && !c.IsSet("rate") {
			return misuse(c, "framerate needs --fps for a frame rate, or --rate for a speed")
		}
		if _, err := media.ParseRate(c.String("fps")); c.IsSet("fps") && err != nil {
			return misuse(c, "%v", err)
		}
		return convert(c, properties, func(in, out string, options pipelines.VideoOptions) error {
			return pipelines.Framerate(c.Context, in, out, c.String("fps"), options)
		})
	}), nil
}

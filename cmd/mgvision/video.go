package main

import (
	"fmt"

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
		Description: "OUT's extension picks the format: " + media.Extensions + ".\nThe options are the properties of mgstabilize.",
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
		Description: "OUT's extension picks the format: " + media.Extensions + ".\nThe options after --fps are the properties of mgframerate.",
		Flags:       []cli.Flag{&cli.StringFlag{Name: "fps", Usage: "make `N` frames a second, such as 50 or 60000/1001", DefaultText: "the input's"}},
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

// convert runs a command that makes OUT from IN, shows its progress, and prints OUT.
func convert(c *cli.Context, properties map[string]string, run func(in, out string, options pipelines.VideoOptions) error) error {
	if c.NArg() != 2 {
		return misuse(c, "%s takes two arguments, IN and OUT, and got %d", c.Command.Name, c.NArg())
	}
	in, out := c.Args().Get(0), c.Args().Get(1)
	screen := newDisplay(c.App.ErrWriter)
	err := run(in, out, pipelines.VideoOptions{Properties: properties, Progress: screen.follow, Notice: screen.notice})
	screen.clear()
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(c.App.Writer, out)
	return err
}

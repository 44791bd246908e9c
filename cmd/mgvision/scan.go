package main

import (
	"encoding/json"

	"github.com/urfave/cli/v2"

	"github.com/mgvision/mgvision/pipelines"
)

func scanCommand() (*cli.Command, error) {
	return withCameraFlags(&cli.Command{
		Name:        "scan",
		Usage:       "print the events that watch would raise for recordings, as fast as they decode",
		ArgsUsage:   "FILE...",
		Description: "The settings are those of a camera in --config, or else the options after --camera, which are watch's.",
		Flags: []cli.Flag{
			outFlag("write the only FILE again as the video `OUT`, with its zones, lines and objects drawn", ""),
			&cli.StringFlag{Name: "config", Usage: "take the settings from watch's configuration `FILE`"},
			&cli.StringFlag{Name: "camera", Usage: "take those of the camera `NAME`, if --config has several"},
		},
	}, scan)
}

func scan(c *cli.Context, elements map[string]map[string]string) error {
	switch {
	case c.NArg() == 0:
		return misuse(c, "scan needs a video")
	case c.String("out") != "" && c.NArg() > 1:
		return misuse(c, "-o draws on one video, and got %d", c.NArg())
	case c.IsSet("camera") && c.String("config") == "":
		return misuse(c, "--camera needs --config FILE")
	}
	screen, lines := newDisplay(c.App.ErrWriter), json.NewEncoder(c.App.Writer)
	defer screen.clear()
	return pipelines.Scan(c.Context, c.Args().Slice(), pipelines.ScanOptions{
		Elements: elements, Config: c.String("config"), Camera: c.String("camera"), Out: c.String("out"), Progress: screen.follow, Notice: screen.notice,
	}, func(e pipelines.WatchEvent) error {
		screen.clear()
		return lines.Encode(e)
	})
}

package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/mgvision/mgvision/cmd/mgvision/internal/demo"
	"github.com/mgvision/mgvision/internal/gst/media"
)

func demoCommand() *cli.Command {
	return &cli.Command{
		Name:      "demo",
		Usage:     "show the elements side by side, on a synthetic noisy scene or on your video",
		ArgsUsage: "[INPUT]",
		Flags: []cli.Flag{
			outFlag("write the picture and the video into `FOLDER`", "mgvision-demo"),
			&cli.IntFlag{Name: "frames", Usage: "show at most `N` frames", DefaultText: "100 of the scene, 300 of INPUT"},
		},
		Action: runDemo,
	}
}

func runDemo(c *cli.Context) error {
	switch {
	case c.NArg() > 1:
		return misuse(c, "demo takes at most one argument, INPUT, and got %d", c.NArg())
	case c.IsSet("frames") && c.Int("frames") < 1:
		return misuse(c, "frames cannot be %d; give a whole number from 1 up", c.Int("frames"))
	}
	screen := newDisplay(c.App.ErrWriter)
	result, err := demo.Run(c.Context, demo.Options{
		Input: c.Args().First(), Folder: c.String("out"), Frames: c.Int("frames"),
		Observer: media.Observer{Progress: screen.progress, Notice: screen.notice},
	})
	screen.clear()
	if err != nil {
		return err
	}
	text := fmt.Sprintf("picture  %s\nvideo    %s (%s)\n", result.Picture, result.Video, count(result.Frames, "frame"))
	text += fmt.Sprintf("learned  %s\n", result.Learned)
	for _, score := range result.Scores {
		text += fmt.Sprintf("%-8s %s  %s\n", score.Measure, score.Text, score.Panel)
	}
	_, err = fmt.Fprint(c.App.Writer, text)
	return err
}

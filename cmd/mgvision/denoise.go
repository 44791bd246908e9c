package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/mgvision/mgvision/internal/media"
	"github.com/mgvision/mgvision/internal/picture"
	"github.com/mgvision/mgvision/pipelines"
)

func denoiseCommand() (*cli.Command, error) {
	properties, err := newPropertyFlags("mgdenoise")
	if err != nil {
		return nil, err
	}
	return &cli.Command{
		Name:      "denoise",
		Usage:     "remove the noise from a picture, a folder of pictures, a video or a URI",
		ArgsUsage: "IN OUT",
		Description: "OUT's extension picks the format:\n" +
			"  for a picture, " + picture.Extensions + "\n" +
			"  for a video, " + media.Extensions + "\n" +
			"For a folder, OUT is a folder. The options are the properties of mgdenoise.",
		Flags:  properties.flags(),
		Action: func(c *cli.Context) error { return denoise(c, properties) },
	}, nil
}

func denoise(c *cli.Context, properties propertyFlags) error {
	if c.NArg() != 2 {
		return misuse(c, "denoise takes two arguments, IN and OUT, and got %d", c.NArg())
	}
	given, err := properties.given(c)
	if err != nil {
		return err
	}
	in, out := c.Args().Get(0), c.Args().Get(1)
	screen := newDisplay(c.App.ErrWriter)
	err = pipelines.Denoise(c.Context, in, out, pipelines.DenoiseOptions{
		Properties: given,
		Progress:   func(p pipelines.Progress) { screen.progress(p.Done, p.Fraction) },
		Notice:     screen.notice,
	})
	screen.clear()
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(c.App.Writer, out)
	return err
}

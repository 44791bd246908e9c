package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/mgvision/mgvision/internal/files/pipe"
	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/pipelines"
)

func flowCommand() (*cli.Command, error) {
	properties, err := newPropertyFlags("mgflow")
	if err != nil {
		return nil, err
	}
	properties.showDefault("output", "color")
	return properties.addTo(&cli.Command{
		Name:      "flow",
		Usage:     "find the motion between two pictures, or all through a video or a URI",
		ArgsUsage: "-o OUT A [B]",
		Description: "OUT's extension picks the format:\n" +
			"  for two pictures, .flo, .npy, or a drawing in .png, .tif, .jpg or .ppm\n" +
			"  for a video, numbered files such as %04d.flo, one .npy, or a drawing in " + media.Extensions + "\n" +
			"The options after --truth are properties of mgflow; --output says what a drawing shows.",
		Flags: []cli.Flag{
			outFlag("write the file `OUT`", ""),
			&cli.StringFlag{Name: "truth", Usage: "print the errors against the true flow in `FILE.flo`; -o is then optional"},
		},
		Before: func(c *cli.Context) error {
			if filepath.Ext(c.String("output")) != "" {
				return misuse(c, "--output says what to draw; name the file with -o %s", c.String("output"))
			}
			return nil
		},
	}, flow), nil
}

func flow(c *cli.Context, properties map[string]string) error {
	switch {
	case c.NArg() < 1 || c.NArg() > 2:
		return misuse(c, "flow takes two pictures or one video, and got %d arguments", c.NArg())
	case c.String("out") == "" && c.String("truth") == "":
		return misuse(c, "flow needs -o OUT, or --truth FILE.flo")
	}
	if err := checkTerminal(c, c.Args().Get(0), c.String("out")); err != nil {
		return err
	}
	screen := newDisplay(c.App.ErrWriter)
	result, err := pipelines.Flow(c.Context, c.Args().Get(0), c.Args().Get(1), c.String("out"), pipelines.FlowOptions{
		Properties: properties,
		Truth:      c.String("truth"),
		Progress:   screen.follow,
		Notice:     screen.notice,
	})
	if screen.clear(); err != nil || c.String("out") == pipe.Standard {
		return err
	}
	lines := result.Files
	if result.KnownPixels > 0 {
		lines = append(lines,
			fmt.Sprintf("endpoint error  %.3f px", result.EndpointError),
			fmt.Sprintf("angular error   %.3f degrees", result.AngularError),
			fmt.Sprintf("known pixels    %d", result.KnownPixels))
	}
	_, err = fmt.Fprintln(c.App.Writer, strings.Join(lines, "\n"))
	return err
}

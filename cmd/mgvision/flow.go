package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/mgvision/mgvision/internal/media"
	"github.com/mgvision/mgvision/pipelines"
)

func flowCommand() (*cli.Command, error) {
	properties, err := newPropertyFlags("mgflow")
	if err != nil {
		return nil, err
	}
	properties.showDefault("output", "color")
	return &cli.Command{
		Name:      "flow",
		Usage:     "find the motion between two pictures, or all through a video or a URI",
		ArgsUsage: "-o OUT A [B]",
		Description: "OUT's extension picks the format:\n" +
			"  for two pictures, .flo, .npy, or a drawing in .png, .tif, .jpg or .ppm\n" +
			"  for a video, numbered files such as %04d.flo, one .npy, or a drawing in " + media.Extensions + "\n" +
			"The options after --truth are the properties of mgflow; --output says what a drawing shows.",
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "o", Usage: "write the file `OUT`"},
			&cli.StringFlag{Name: "truth", Usage: "print the errors against the true flow in `FILE.flo`; -o is then optional"},
		}, properties.flags()...),
		Action: func(c *cli.Context) error { return flow(c, properties) },
	}, nil
}

func flow(c *cli.Context, properties propertyFlags) error {
	switch {
	case filepath.Ext(c.String("output")) != "":
		return misuse(c, "--output says what to draw; name the file with -o %s", c.String("output"))
	case c.NArg() < 1 || c.NArg() > 2:
		return misuse(c, "flow takes two pictures or one video, and got %d arguments", c.NArg())
	case c.String("o") == "" && c.String("truth") == "":
		return misuse(c, "flow needs -o OUT, or --truth FILE.flo")
	}
	given, err := properties.given(c)
	if err != nil {
		return err
	}
	screen := newDisplay(c.App.ErrWriter)
	result, err := pipelines.Flow(c.Context, c.Args().Get(0), c.Args().Get(1), c.String("o"), pipelines.FlowOptions{
		Properties: given,
		Truth:      c.String("truth"),
		Progress:   func(p pipelines.Progress) { screen.progress(p.Done, p.Fraction) },
		Notice:     screen.notice,
	})
	screen.clear()
	if err != nil {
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

package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/mgvision/mgvision/pipelines"
)

func matchCommand() (*cli.Command, error) {
	properties, err := newPropertyFlags("eigenmatch")
	if err != nil {
		return nil, err
	}
	properties.omit("model", "roi-type", "output") // no file has upstream regions
	return properties.addTo(&cli.Command{
		Name:      "match",
		Usage:     "recognize pictures, or say when each label shows in a video or a URI",
		ArgsUsage: "--model MODEL FILE...",
		Description: "A picture gets one line. A video gets a line for each label that lasts --hold-time.\n" +
			"With a model from train --search, the table has a row for each find.\n" +
			"The options after --json are properties of eigenmatch.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "model", Usage: "use the file `MODEL`, from mgvision train"},
			outFlag("write the only FILE again as `OUT`, a picture or a video, with the boxes drawn", ""),
			&cli.BoolFlag{Name: "json", Usage: "print each line as a JSON object"},
		},
	}, match), nil
}

func match(c *cli.Context, properties map[string]string) error {
	switch {
	case c.String("model") == "":
		return misuse(c, "match needs --model MODEL, which mgvision train makes")
	case c.NArg() == 0:
		return misuse(c, "match needs a picture or a video")
	case c.String("out") != "" && c.NArg() > 1:
		return misuse(c, "-o draws on one picture or video, and got %d", c.NArg())
	}
	if _, err := regionOf(c); err != nil {
		return misuse(c, "%v", err)
	}
	screen := newDisplay(c.App.ErrWriter)
	var table []pipelines.MatchResult
	err := pipelines.Match(c.Context, c.String("model"), c.Args().Slice(), pipelines.MatchOptions{
		Properties: properties,
		Out:        c.String("out"),
		Progress:   screen.follow,
		Notice:     screen.notice,
	}, func(r pipelines.MatchResult) error {
		if !c.Bool("json") {
			table = append(table, r)
			return nil
		}
		screen.clear()
		return printJSON(c.App.Writer, r)
	})
	screen.clear()
	return errors.Join(err, printTable(c.App.Writer, table))
}

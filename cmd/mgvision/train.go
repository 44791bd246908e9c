package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/eigen"
	"github.com/mgvision/mgvision/pipelines"
)

func trainCommand() (*cli.Command, error) {
	defaults := eigen.DefaultOptions()
	return &cli.Command{
		Name:      "train",
		Usage:     "learn labels from folders of pictures or videos, for match and eigenmatch",
		ArgsUsage: "-o MODEL DIR",
		Description: "Each folder in DIR is a label, and one picture a label is enough:\n" +
			"  DIR/bars/bars.png  DIR/slate/monday.jpg  DIR/slate/tuesday.mp4\n" +
			"A model knows whole frames, or one fixed region. With --search it finds things at any place and size.",
		Flags: []cli.Flag{
			outFlag("write the file `MODEL`, such as slates.eigen", ""),
			&cli.BoolFlag{Name: "search", Usage: "learn things to search for, from tight crops or from logos with alpha"},
			&cli.StringFlag{Name: "background", Usage: "set the limits to refuse the pictures and videos in `DIR`, which show no label"},
			&cli.StringFlag{
				Name: "size", Usage: "scale every picture to `WxH`; more tells finer detail apart, less forgives shifts",
				DefaultText: fmt.Sprintf("%dx%d", defaults.Size.Width, defaults.Size.Height),
			},
			&cli.IntFlag{Name: "components", Value: defaults.Components, Usage: "keep at most `N` eigen-images a label"},
			&cli.StringFlag{Name: "region", Usage: "learn only the part between two `CORNERS`, in fractions of the frame, such as 0.8,0,1,0.2"},
			&cli.StringFlag{Name: "preview", Usage: "draw each label's mean and eigen-images in the picture `FILE`"},
		},
		Action: train,
	}, nil
}

func train(c *cli.Context) error {
	switch {
	case c.NArg() != 1:
		return misuse(c, "train takes one argument, the folder that holds the labels' folders, and got %d", c.NArg())
	case c.String("out") == "":
		return misuse(c, "train needs -o MODEL")
	}
	settings, err := trainSettings(c)
	if err != nil {
		return misuse(c, "%v", err)
	}
	screen := newDisplay(c.App.ErrWriter)
	options := pipelines.TrainOptions{
		Search: c.Bool("search"), Background: c.String("background"), Region: c.String("region"), Preview: c.String("preview"),
		Progress: screen.follow,
		Notice:   screen.notice,
	}
	if !options.Search {
		options.Width, options.Height, options.Components = settings.Size.Width, settings.Size.Height, &settings.Components
	}
	result, err := pipelines.Train(c.Context, c.Args().First(), c.String("out"), options)
	screen.clear()
	if err != nil {
		return err
	}
	text := fmt.Sprintf("model     %s (%s, from %s)\n", c.String("out"), count(len(result.Labels), "label"), count(result.Pictures, "picture"))
	if c.String("preview") != "" {
		text += fmt.Sprintf("preview   %s\n", c.String("preview"))
	}
	if !options.Search && len(result.Labels) > 1 {
		text += confusionReport(result)
	}
	_, err = fmt.Fprint(c.App.Writer, text+ratesReport(result.Rates))
	return err
}

// trainSettings reads and checks the flags that shape the model.
func trainSettings(c *cli.Context) (s eigen.Options, err error) {
	s = eigen.DefaultOptions()
	if c.Bool("search") && (c.IsSet("size") || c.IsSet("components")) {
		return s, errors.New("--search chooses its own size and components; leave out --size and --components")
	}
	s.Components = c.Int("components")
	if c.IsSet("size") {
		if s.Size, err = parseSize(c.String("size")); err != nil {
			return s, err
		}
	}
	if s.Region, err = regionOf(c); err != nil {
		return s, err
	}
	return s, s.Check()
}

func regionOf(c *cli.Context) (area.Rect, error) {
	if c.String("region") == "" {
		return area.Whole, nil
	}
	region, err := area.ParseRect(c.String("region"))
	if err != nil {
		return region, fmt.Errorf("region %q: %w", c.String("region"), err)
	}
	return region, nil
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

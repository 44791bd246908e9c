package main

import (
	"fmt"
	"os"
	"strconv"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/mgvision/mgvision/internal/files/pipe"
	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/pipelines"
)

const pipesHelp = "IN may be - for standard input, and OUT - for Y4M on standard output."

func encodingFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "codec", Usage: "store a video as `NAME`: " + media.Codecs, DefaultText: "one that suits it"},
		&cli.IntFlag{Name: "quality", Usage: "set the codec's quality to `N`, from 1 to 100", DefaultText: strconv.Itoa(media.DefaultQuality)},
	}
}

// checkTerminal refuses to read video from a keyboard, or to write it to a screen.
func checkTerminal(c *cli.Context, in, out string) error {
	switch {
	case in == pipe.Standard && term.IsTerminal(int(os.Stdin.Fd())):
		return misuse(c, "standard input is a terminal; pipe a video or a picture into it")
	case out == pipe.Standard && term.IsTerminal(int(os.Stdout.Fd())):
		return misuse(c, "standard output is a terminal; pipe it into a program that reads Y4M")
	}
	return nil
}

// convert runs a command that makes OUT from IN, shows its progress, and prints OUT.
func convert(c *cli.Context, properties map[string]string, run func(in, out string, options pipelines.VideoOptions) error) error {
	if c.NArg() != 2 {
		return misuse(c, "%s takes two arguments, IN and OUT, and got %d", c.Command.Name, c.NArg())
	}
	if quality := c.Int("quality"); c.IsSet("quality") && (quality < 1 || quality > 100) {
		return misuse(c, "quality cannot be %d; give a number from 1 to 100", quality)
	}
	if err := (media.Encoding{Codec: c.String("codec")}).Check(); err != nil {
		return misuse(c, "%v", err)
	}
	in, out := c.Args().Get(0), c.Args().Get(1)
	if err := checkTerminal(c, in, out); err != nil {
		return err
	}
	screen := newDisplay(c.App.ErrWriter)
	err := run(in, out, pipelines.VideoOptions{
		Properties: properties, Codec: c.String("codec"), Quality: c.Int("quality"), Progress: screen.follow, Notice: screen.notice,
	})
	if screen.clear(); err != nil || out == pipe.Standard {
		return err
	}
	_, err = fmt.Fprintln(c.App.Writer, out)
	return err
}

package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/pipelines"
)

func matchCommand() (*cli.Command, error) {
	properties, err := newPropertyFlags("eigenmatch")
	if err != nil {
		return nil, err
	}
	properties.omit("model", "roi-type") // no file has upstream regions
	return properties.addTo(&cli.Command{
		Name:      "match",
		Usage:     "recognize pictures, or say when each label shows in a video or a URI",
		ArgsUsage: "--model MODEL FILE...",
		Description: "A picture gets one line. A video gets a line for each label that lasts --hold-time.\n" +
			"The options after --json are properties of eigenmatch.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "model", Usage: "use the file `MODEL`, from mgvision train"},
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
	}
	if _, err := regionOf(c); err != nil {
		return misuse(c, "%v", err)
	}
	screen := newDisplay(c.App.ErrWriter)
	var table []pipelines.MatchResult
	err := pipelines.Match(c.Context, c.String("model"), c.Args().Slice(), pipelines.MatchOptions{
		Properties: properties,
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

func printJSON(w io.Writer, r pipelines.MatchResult) error {
	line := struct {
		File         string    `json:"file"`
		Page         int       `json:"page,omitempty"`
		Start        *float64  `json:"start,omitempty"`
		End          *float64  `json:"end,omitempty"`
		Label        string    `json:"label"`
		Nearest      string    `json:"nearest"`
		Error        float64   `json:"error"`
		Margin       float64   `json:"margin"`
		View         string    `json:"view"`
		Coefficients []float32 `json:"coefficients"`
		Fresh        bool      `json:"fresh"`
	}{r.File, r.Page, nil, nil, r.Label, r.Nearest, r.Error, r.Margin, r.View, append([]float32{}, r.Coefficients...), r.Fresh}
	if r.End > 0 {
		line.Start, line.End = new(float64(r.Start)/1e9), new(float64(r.End)/1e9)
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(line)
}

// printTable has columns for times only if there is a video.
func printTable(w io.Writer, results []pipelines.MatchResult) error {
	if len(results) == 0 {
		return nil
	}
	heading, blank := "", ""
	if slices.ContainsFunc(results, func(r pipelines.MatchResult) bool { return r.End > 0 }) {
		heading, blank = "START\tEND\t", "-\t-\t"
	}
	text := []byte("FILE\t" + heading + "LABEL\tERROR\tMARGIN\tCLOSEST VIEW\n")
	for _, r := range results {
		times := blank
		if r.End > 0 {
			times = media.Clock(r.Start) + "\t" + media.Clock(r.End) + "\t"
		}
		if r.Page > 0 {
			r.File += fmt.Sprintf("#%d", r.Page)
		}
		text = fmt.Appendf(text, "%s\t%s%s\t%.3f\t%.3f\t%s\n", r.File, times, cmp.Or(r.Label, "(unknown)"), r.Error, r.Margin, r.View)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	_, err := table.Write(text)
	return cmp.Or(err, table.Flush())
}

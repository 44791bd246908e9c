package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
	"unicode/utf8"

	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/pipelines"
)

// jsonMatch has the names of the meta.
type jsonMatch struct {
	Label        string      `json:"label"`
	Nearest      string      `json:"nearest"`
	Error        float64     `json:"error"`
	Margin       float64     `json:"margin"`
	View         string      `json:"view"`
	Coefficients []float32   `json:"coefficients"`
	Fresh        bool        `json:"fresh"`
	Box          jsonBox     `json:"box,omitzero"`
	ID           int         `json:"id,omitempty"`
	Regions      []jsonMatch `json:"regions,omitempty"`
}

type jsonBox struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

func newJSONMatch(m elements.Match) jsonMatch {
	out := jsonMatch{
		m.Label, m.Nearest, m.Error, m.Margin, m.View, append([]float32{}, m.Coefficients...), m.Fresh,
		jsonBox{m.Box.Min.X, m.Box.Min.Y, m.Box.Dx(), m.Box.Dy()}, m.ID, nil,
	}
	for _, find := range m.Regions {
		out.Regions = append(out.Regions, newJSONMatch(find.Match))
	}
	return out
}

func printJSON(w io.Writer, r pipelines.MatchResult) error {
	line := struct {
		File  string   `json:"file"`
		Page  int      `json:"page,omitempty"`
		Start *float64 `json:"start,omitempty"`
		End   *float64 `json:"end,omitempty"`
		jsonMatch
	}{r.File, r.Page, nil, nil, newJSONMatch(r.Match)}
	if r.End > 0 {
		line.Start, line.End = new(float64(r.Start)/1e9), new(float64(r.End)/1e9)
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(line)
}

// cell quotes text that would break a row or a column.
func cell(text string) string {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }) {
		return strconv.Quote(text)
	}
	return text
}

// printTable has columns for times only if there is a video, and one for boxes only if there is a find.
func printTable(w io.Writer, results []pipelines.MatchResult) error {
	if len(results) == 0 {
		return nil
	}
	timed := slices.ContainsFunc(results, func(r pipelines.MatchResult) bool { return r.End > 0 })
	boxed := slices.ContainsFunc(results, func(r pipelines.MatchResult) bool { return r.ID > 0 })
	var text []byte
	row := func(file, times, label, box, rest string) {
		if text = append(text, file+"\t"...); timed {
			text = append(text, times+"\t"...)
		}
		if text = append(text, label+"\t"...); boxed {
			text = append(text, box+"\t"...)
		}
		text = append(text, rest+"\n"...)
	}
	row("FILE", "START\tEND", "LABEL", "BOX", "ERROR\tMARGIN\tCLOSEST VIEW")
	for _, r := range results {
		times, matches := "-\t-", r.Regions
		if r.End > 0 {
			times = media.Clock(r.Start) + "\t" + media.Clock(r.End)
		}
		if r.Page > 0 {
			r.File += fmt.Sprintf("#%d", r.Page)
		}
		if len(matches) == 0 {
			matches = []elements.RegionMatch{{Match: r.Match}}
		}
		for _, m := range matches {
			box := "-"
			if m.ID > 0 {
				box = fmt.Sprintf("%dx%d+%d+%d", m.Box.Dx(), m.Box.Dy(), m.Box.Min.X, m.Box.Min.Y)
			}
			row(cell(r.File), times, cell(cmp.Or(m.Label, "(unknown)")), box, fmt.Sprintf("%.3f\t%.3f\t%s", m.Error, m.Margin, cell(m.View)))
		}
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	_, err := table.Write(text)
	return cmp.Or(err, table.Flush())
}

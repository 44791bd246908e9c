package pipelines_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/pipelines"
)

// tryMatches runs the inputs past m.eigen.
func tryMatches(t *testing.T, options pipelines.MatchOptions, inputs ...string) (results []pipelines.MatchResult, err error) {
	err = pipelines.Match(t.Context(), "m.eigen", inputs, options, func(r pipelines.MatchResult) error {
		results = append(results, r)
		return nil
	})
	return results, err
}

func matches(t *testing.T, properties map[string]string, inputs ...string) []pipelines.MatchResult {
	t.Helper()
	results, err := tryMatches(t, pipelines.MatchOptions{Properties: properties}, inputs...)
	check(t, err)
	return results
}

func TestEachPictureGetsItsOwnResultDespiteBadFiles(t *testing.T) {
	withSlates(t)
	save(t, "a.jpg", noisy(0))
	save(t, "b.tif", drawn(9, 9, black), drawn(9, 9, ramp))
	save(t, "c.png", drawn(200, 31, bars).Convert(picture.ARGB64))
	write(t, "bad.png", "<html>")
	write(t, "notes", "some text")
	var l listener
	options := pipelines.MatchOptions{Properties: map[string]string{"interval": "3"}, Progress: l.options().Progress}
	results, err := tryMatches(t, options, "absent", "a.jpg", "bad.png", "b.tif", "slates", "notes", "c.png")
	l.wantFinished(t, 4)
	var got []string
	for _, r := range results {
		got = append(got, fmt.Sprint(r.File, " ", r.Page, " ", r.Label, " ", r.Fresh, " ", r.End))
	}
	if want := "a.jpg 0 town true 0s, b.tif 1 black true 0s, b.tif 2  true 0s, c.png 0 bars true 0s"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
	for _, name := range []string{"absent", "bad.png", "slates", "notes"} {
		if err == nil || !strings.Contains(err.Error(), name+": ") {
			t.Errorf("%s is not in the error %v", name, err)
		}
	}
}

func TestAVideoGivesAStretchForEachLabelThatLasts(t *testing.T) {
	withSlates(t)
	var frames []*picture.Picture
	for _, letter := range "bbbbb..bbb.....rrrrrrbb" {
		frames = append(frames, drawn(96, 64, map[rune]func(x, y float64) [3]byte{'b': bars, '.': black, 'r': ramp}[letter]))
	}
	film(t, "air.mp4", frames...)
	for _, c := range []struct {
		properties map[string]string
		want       string
	}{
		{nil, "0s bars 400ms, 400ms black 600ms, 600ms  920ms"},
		{map[string]string{"hold-time": "0"}, "0s bars 200ms, 200ms black 280ms, 280ms bars 400ms, 400ms black 600ms, 600ms  840ms, 840ms bars 920ms"},
		{map[string]string{"hold-time": "240ms"}, "0s bars 600ms, 600ms  920ms"},
		{map[string]string{"interval": "6"}, "0s bars 240ms, 240ms black 920ms"},
	} {
		var got []string
		for _, r := range matches(t, c.properties, "air.mp4") {
			got = append(got, fmt.Sprint(r.Start, " ", r.Label, " ", r.End))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%v: got %q, want %s", c.properties, got, c.want)
		}
	}
}

func TestMatchStopsAtAFailureThatIsNotAFiles(t *testing.T) {
	withSlates(t)
	calls, inputs := 0, []string{"slates/bars/1.png", "slates/town/1.png"}
	err := pipelines.Match(t.Context(), "m.eigen", inputs, pipelines.MatchOptions{}, func(pipelines.MatchResult) error {
		calls++
		return io.ErrClosedPipe
	})
	if !errors.Is(err, io.ErrClosedPipe) || calls != 1 {
		t.Errorf("got %v after %d calls", err, calls)
	}
	write(t, "m.eigen", "MGEIGEN\n")
	if _, err := tryMatches(t, pipelines.MatchOptions{}, inputs...); err == nil || strings.Count(err.Error(), "model m.eigen: ") != 1 {
		t.Errorf("got %v", err)
	}
}

package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func saveIn(t *testing.T, content string, mode os.FileMode, changes Properties) (string, error) {
	t.Helper()
	file, link := filepath.Join(t.TempDir(), "file"), filepath.Join(t.TempDir(), "link")
	if err := os.WriteFile(file, []byte(content), mode); err != nil || os.Symlink(file, link) != nil {
		t.Fatal(err)
	}
	failure := SaveFlow(link, "é", changes)
	saved, err := os.ReadFile(file)
	if info, _ := os.Stat(file); err != nil || info.Mode() != mode {
		t.Fatal(err, info.Mode())
	}
	return string(saved), failure
}

func TestSavingChangesOnlyItsKeys(t *testing.T) {
	const frame = "# Ours.\nversion: 1\n\ncameras:\n  z: &z {url: 'rtsp://z/', mgflow: &f {preset: best}}\n\n  é:   # the door\n%s\n\n# The end.\n"
	const url = "      url:   rtsp://h/\n"
	for before, after := range map[string]string{
		url + "      mgflow:\n        # why\n        zones: old:0,0,1,1   # here":                               url + "      mgflow:\n        # why\n        zones: NEW   # here",
		url + "      mgflow: {ignore: 'ü:0,0,1,1', zones: 'it''s:0,0,1,1' }":                                    url + "      mgflow: {ignore: 'ü:0,0,1,1', zones: NEW }",
		url + "      mgflow:\n        zones: |\n          a:0,0,1,1\n          b:0,0,1,1\n        preset: best": url + "      mgflow:\n        zones: NEW\n        preset: best",
		url + "      mgflow:\n        zones:\n        preset: best":                                             url + "      mgflow:\n        zones: NEW\n        preset: best",
		url + "      mgflow: # tuned\n         # slow\n         preset: best":                                   url + "      mgflow: # tuned\n         zones: NEW\n         # slow\n         preset: best",
		url + "      mgflow: {preset: best}":                                                                    url + "      mgflow: {zones: NEW, preset: best}",
		url + "      mgflow: {}":                                                                                url + "      mgflow: {zones: NEW}",
		url + "      mgflow:  # plain":                                                                          url + "      mgflow: {zones: NEW}  # plain",
		url + "      mgflow: *f":                                                                                url + "      mgflow: {<<: *f, zones: NEW}",
		url:                                                                                                     "      mgflow: {zones: NEW}\n" + url,
		"    <<: *z":                                                                                            "    mgflow: {zones: NEW, preset: \"best\"}\n    <<: *z",
	} {
		for _, asSaved := range []func(string) string{
			strings.Clone,
			strings.NewReplacer("# Ours", "\uFEFF# Ours", "\n", "\r\n").Replace,
			strings.NewReplacer("\n", "\r").Replace,
			strings.NewReplacer("# Ours.", "# Ours.\u2028# Pasted.").Replace,
		} {
			want := asSaved(fmt.Sprintf(frame, strings.Replace(after, "NEW", `"a #\"1\":0,0 1,1"`, 1)))
			if got, err := saveIn(t, asSaved(fmt.Sprintf(frame, before)), 0o640, Properties{"zones": `a #"1":0,0 1,1`}); err != nil || got != want {
				t.Errorf("got %v:\n%s\nwant:\n%s", err, got, want)
			}
		}
	}
}

func TestJSONStaysJSON(t *testing.T) {
	got, err := saveIn(t, `{"version": 1, "cameras": {"\u00e9": {"url": "rtsp://h/"}}}`, 0o600, Properties{"lines": "", "sensitivity": "0.7"})
	if want := `{"version": 1, "cameras": {"\u00e9": {"mgflow": {"lines": "", "sensitivity": 0.7}, "url": "rtsp://h/"}}}`; err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAKeyKeepsItsUnderscores(t *testing.T) {
	const content = "version: 1\ncameras: {é: {url: 'rtsp://h/', mgflow: {zone_sensitivity: %q}}}"
	got, err := saveIn(t, fmt.Sprintf(content, "all:0.1"), 0o600, Properties{"zone-sensitivity": "all:0.9"})
	if err != nil || got != fmt.Sprintf(content, "all:0.9") {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestWhatCannotBeSavedIsLeftAsItIs(t *testing.T) {
	const start = "version: 1\ncameras:\n  é: {url: 'rtsp://h/', mgflow: &f {}}\n"
	for want, c := range map[string]struct {
		content string
		mode    os.FileMode
	}{
		"through an anchor": {start + "  b: {url: 'rtsp://h/', mgflow: *f}", 0o600},
		"does not list":     {strings.Replace(start, "é", "e", 1), 0o600},
		"line 4":            {start + "  b: 1", 0o600},
		"":                  {start, 0o400},
	} {
		if got, err := saveIn(t, c.content, c.mode, Properties{"zones": ""}); err == nil || !strings.Contains(err.Error(), want) || got != c.content {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

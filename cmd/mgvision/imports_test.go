package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestImportsFollowTheArchitecture(t *testing.T) {
	const module = "github.com/mgvision/mgvision/"
	project := os.DirFS("../..")
	page, err := fs.ReadFile(project, "docs/architecture.md")
	must(t, err)
	_, table, _ := strings.Cut(string(page), "| Package | Job |")
	table, _, _ = strings.Cut(table, "\n\n")
	var order []string
	for _, cell := range regexp.MustCompile("(?m)^\\| `([^|]*)` \\|").FindAllStringSubmatch(table, -1) {
		order = append(order, strings.Split(cell[1], "`, `")...)
	}
	lastWithGStreamer := slices.Index(order, "internal/gst/gstbridge")
	// What serves only tests, or shows how to use the rest, needs no place in the table.
	aside := regexp.MustCompile(`^(internal/.*test|cuda/emulator|pipelines/examples.*)$`)

	placeOf := func(folder string) int {
		return slices.IndexFunc(order, func(pattern string) bool { return pattern == folder || pattern == path.Dir(folder)+"/*" })
	}

	seen := map[int]bool{}
	must(t, fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		folder := path.Dir(name)
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (name == "build" || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || aside.MatchString(folder):
			return nil
		}
		place := placeOf(folder)
		if seen[place] = true; place < 0 {
			t.Errorf("%s: its package is not in the table of docs/architecture.md", name)
		}
		source, err := fs.ReadFile(project, name)
		must(t, err)
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		must(t, err)
		for _, spec := range file.Imports {
			if imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module); ours && placeOf(imported) < place {
				t.Errorf("%s imports %s, which does not follow it in the table of docs/architecture.md", name, imported)
			}
		}
		if place > lastWithGStreamer && regexp.MustCompile(`"github.com/go-gst/|#include <gst/`).Match(source) {
			t.Errorf("%s uses GStreamer", name)
		}
		return nil
	}))
	for place, folder := range order {
		if !seen[place] {
			t.Errorf("docs/architecture.md lists %s, which is no package", folder)
		}
	}
}

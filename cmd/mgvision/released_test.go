package main

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

var release = flag.Bool("release", false, "add what is new to testdata/released.txt")

// TestWhatWasReleasedIsStillOffered holds the build to the list of what users' programs may rely on.
func TestWhatWasReleasedIsStillOffered(t *testing.T) {
	const list = "testdata/released.txt"
	content, err := os.ReadFile(list)
	must(t, err)
	released := strings.Split(strings.TrimSpace(string(content)), "\n")
	offered := slices.Concat(offeredFlags(t), offeredProperties(t), offeredNames(t, "elements"), offeredNames(t, "pipelines"))
	for _, line := range released {
		if !slices.Contains(offered, line) {
			t.Errorf("%s was released, and is gone", line)
		}
	}
	added := slices.DeleteFunc(offered, func(line string) bool { return slices.Contains(released, line) })
	if *release {
		must(t, os.WriteFile(list, []byte(strings.Join(slices.Sorted(slices.Values(append(released, added...))), "\n")+"\n"), 0o666))
	} else if len(added) > 0 {
		t.Errorf("these are new; once they are final, run this test with -release:\n%s", strings.Join(added, "\n"))
	}
}

func offeredFlags(t *testing.T) (lines []string) {
	app, err := newApp(io.Discard, io.Discard)
	must(t, err)
	for _, command := range app.VisibleCommands() {
		lines = append(lines, "command "+command.Name)
		for _, f := range command.Flags {
			for _, name := range f.Names() {
				lines = append(lines, fmt.Sprint("flag ", command.Name, " ", name))
			}
		}
	}
	return lines
}

func offeredProperties(t *testing.T) (lines []string) {
	for _, factory := range []string{"mgdenoise", "mgflow", "eigenmatch"} {
		properties, err := gstbridge.DescribeProperties(factory)
		must(t, err)
		for _, p := range properties {
			name := fmt.Sprint("property ", factory, " ", p.Name)
			if p.Kind != gstbridge.ValueChoice {
				lines = append(lines, name+": "+p.Values())
			}
			for i, choice := range p.Choices {
				lines = append(lines, fmt.Sprintf("%s: choice %d is %s", name, i, choice))
			}
		}
	}
	return lines
}

// offeredNames lists a package's exported functions, types, fields, constants and variables.
func offeredNames(t *testing.T, folder string) (lines []string) {
	paths, err := filepath.Glob(filepath.Join("../..", folder, "*.go"))
	must(t, err)
	add := func(parts ...string) { lines = append(lines, "go "+folder+"."+strings.Join(parts, "")) }
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		must(t, err)
		ast.FileExports(file)
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				if node.Recv == nil {
					add(node.Name.Name, signature(node.Type))
				} else if receiver := strings.TrimPrefix(types.ExprString(node.Recv.List[0].Type), "*"); token.IsExported(receiver) {
					add(receiver, ".", node.Name.Name, signature(node.Type))
				}
				return false
			case *ast.ValueSpec:
				for _, name := range node.Names {
					add(name.Name)
				}
			case *ast.TypeSpec:
				add(node.Name.Name)
				if fields, ok := node.Type.(*ast.StructType); ok {
					for _, field := range fields.Fields.List {
						for _, name := range field.Names {
							add(node.Name.Name, ".", name.Name, " ", types.ExprString(field.Type))
						}
						if field.Names == nil {
							add(node.Name.Name, " embeds ", types.ExprString(field.Type))
						}
					}
				}
			}
			return true
		})
	}
	return lines
}

// signature leaves out the parameters' names, which may change.
func signature(f *ast.FuncType) string {
	list := func(fields *ast.FieldList) string {
		var all []string
		for i := 0; fields != nil && i < len(fields.List); i++ {
			all = append(all, slices.Repeat([]string{types.ExprString(fields.List[i].Type)}, max(len(fields.List[i].Names), 1))...)
		}
		return "(" + strings.Join(all, ", ") + ")"
	}
	return list(f.Params) + " " + list(f.Results)
}

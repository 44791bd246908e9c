package main

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
)

// contract is what package compute declares.
type contract struct {
	operations []operation
	mirrored   []types.Object // the constants and further structs that C needs
}

// operation is a method of compute.Device that takes a job.
type operation struct {
	name string
	job  *types.Named
}

func readContract(folder string) (*contract, error) {
	listing, err := build.ImportDir(folder, 0)
	if err != nil {
		return nil, err
	}
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range listing.GoFiles {
		file, err := parser.ParseFile(positions, filepath.Join(folder, name), nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	checked, err := (&types.Config{Importer: importer.ForCompiler(positions, "source", nil)}).Check("compute", positions, files, nil)
	if err != nil {
		return nil, err
	}
	c := &contract{}
	for method := range checked.Scope().Lookup("Device").Type().Underlying().(*types.Interface).Methods() {
		if parameters := method.Signature().Params(); parameters.Len() == 1 {
			if _, isJob := parameters.At(0).Type().Underlying().(*types.Struct); isJob {
				c.operations = append(c.operations, operation{method.Name(), parameters.At(0).Type().(*types.Named)})
			}
		}
	}
	for _, file := range files {
		for _, name := range marked(file) {
			c.mirrored = append(c.mirrored, checked.Scope().Lookup(name.Name))
		}
	}
	return c, nil
}

// marked returns the names of the declarations that have the directive compute:mirror.
func marked(file *ast.File) (names []*ast.Ident) {
	for _, declaration := range file.Decls {
		d, ok := declaration.(*ast.GenDecl)
		if !ok || d.Doc == nil || !slices.ContainsFunc(d.Doc.List, func(c *ast.Comment) bool { return c.Text == "//compute:mirror" }) {
			continue
		}
		for _, spec := range d.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name)
			case *ast.ValueSpec:
				names = append(names, spec.Names...)
			}
		}
	}
	return names
}

// find returns the operation that a directive names.
func (c *contract) find(name, where string) (operation, error) {
	i := slices.IndexFunc(c.operations, func(op operation) bool { return op.name == name })
	if i < 0 {
		return operation{}, fmt.Errorf("%s: compute.Device has no operation %s", where, name)
	}
	return c.operations[i], nil
}

// writeJobs writes the C structs and constants, and the list of operations.
func writeJobs(out output, c *contract) error {
	m := mirror{line: out.file("internal/compute/formula/jobs_gen.h"), written: map[*types.Named]bool{}}
	m.line("// The jobs of package compute, field for field; each is documented there.\n#pragma once\n#include <stdint.h>\n#ifndef __cplusplus\n#include <assert.h>\n#endif\n")
	for _, object := range c.mirrored {
		if constant, ok := object.(*types.Const); ok {
			name := snake(constant.Name())
			if kind, ok := constant.Type().(*types.Named); ok {
				name = snake(kind.Obj().Name()) + "_" + strings.ReplaceAll(name, "16_", "16")
			}
			m.line("enum { %s = %s };", strings.ToUpper(name), constant.Val())
		}
	}
	for _, object := range c.mirrored {
		if _, ok := object.(*types.TypeName); ok {
			m.declare(object.Type(), "")
		}
	}
	line := out.file("internal/compute/operations_gen.go")
	line("package compute\n\n// Operations names the methods of a Device that take a job.\nvar Operations = []string{")
	for _, op := range c.operations {
		m.declare(op.job, "")
		line("%q,", op.name)
	}
	line("}")
	return m.err
}

// mirror writes C structs with the layout of Go's.
type mirror struct {
	line    func(string, ...any)
	written map[*types.Named]bool
	err     error
}

// declare returns the C declaration of a field, after writing the structs that it needs.
func (m *mirror) declare(t types.Type, name string) string {
	switch under := t.Underlying().(type) {
	case *types.Array:
		return m.declare(under.Elem(), fmt.Sprintf("%s[%d]", name, under.Len()))
	case *types.Struct:
		if named, ok := t.(*types.Named); ok {
			m.writeStruct(named, under)
			return named.Obj().Name() + " " + name
		}
	case *types.Basic:
		if c, ok := map[types.BasicKind]string{types.Int: "long", types.Uintptr: "uintptr_t", types.Float32: "float"}[under.Kind()]; ok {
			return c + " " + name
		}
	}
	m.err = fmt.Errorf("the field %s is a %s; a job holds int, Addr, float32, and arrays and named structs of them", name, t)
	return ""
}

func (m *mirror) writeStruct(named *types.Named, fields *types.Struct) {
	if m.written[named] {
		return
	}
	m.written[named] = true
	var body strings.Builder
	for field := range fields.Fields() {
		fmt.Fprintf(&body, "  %s;\n", m.declare(field.Type(), snake(field.Name())))
	}
	name, size := named.Obj().Name(), types.SizesFor("gc", "amd64").Sizeof(named) // as on arm64
	m.line("\ntypedef struct {\n%s} %s;", &body, name)
	m.line("static_assert(sizeof(%s) == %d && %[2]d <= MAX_JOB_BYTES, \"%[1]s is as in Go, and fits\");", name, size)
}

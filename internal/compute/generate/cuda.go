package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	// kernel matches an entry point, and the directive that may stand before it.
	kernel = regexp.MustCompile(`(?m)^(?:// @op (\w+): (.*)\n)?KERNEL\((\w+), (\w+), ([^)]*)\)`)
	// step matches a function that a program runs, with its directive. The program is that of its windows.
	step     = regexp.MustCompile(`(?m)^// @step (\w+)(?:: (.*))?\nFORMULA void (\w+)\(const \w+ &\w+, Tile ?\w*,\s+(\w+)Windows &\w*\)`)
	constant = regexp.MustCompile(`\b[A-Z][A-Z_]+\b`)
)

// launch is how a GPU runs an operation: as a kernel of its own, as a step of a program, or as whichever suits
// its size.
type launch struct{ kernel, program, tiles string }

func (l launch) body(op operation) string {
	kind := "C.STEP_" + strings.ToUpper(snake(op.name))
	switch {
	case l.tiles == "":
		return ""
	case l.program == "":
		return fmt.Sprintf("launch(d, %s, job, %s)", goKernel(l.kernel), l.tiles)
	case l.kernel == "":
		return fmt.Sprintf("collect(d, %s, %s, job, %s)", goKernel(l.program), kind, l.tiles)
	}
	return fmt.Sprintf("collectOrLaunch(d, %s, %s, %s, job, %s)", goKernel(l.program), kind, goKernel(l.kernel), l.tiles)
}

// goKernel turns smooth_tv into kernelSmoothTv.
func goKernel(name string) string {
	words := []string{"kernel"}
	for word := range strings.SplitSeq(name, "_") {
		words = append(words, strings.ToUpper(word[:1])+word[1:])
	}
	return strings.Join(words, "")
}

// gpuCode is what the kernels' headers declare.
type gpuCode struct {
	includes []string
	kernels  []string            // Go declarations
	steps    []string            // the names of their kinds
	cases    map[string][]string // by the programs' windows
	launches map[string]launch   // by operation
}

func (g *gpuCode) addKernel(name, threads string) {
	g.kernels = append(g.kernels, fmt.Sprintf("%s = declare(%q, %s)", goKernel(name), name, constant.ReplaceAllString(threads, "C.$0")))
}

func (g *gpuCode) read(h header, c *contract) error {
	kernels, steps := kernel.FindAllStringSubmatch(h.text, -1), step.FindAllStringSubmatch(h.text, -1)
	if len(kernels)+len(steps) > 0 {
		g.includes = append(g.includes, fmt.Sprintf("#include %q", h.name))
	}
	for _, found := range kernels {
		name, job := found[3], found[4]
		if g.addKernel(name, found[5]); found[1] == "" {
			continue
		}
		op, err := c.find(found[1], h.name)
		if err != nil {
			return err
		}
		if job != op.job.Obj().Name() || g.launches[op.name].kernel != "" {
			return fmt.Errorf("%s: %s needs one kernel, which takes a %s", h.name, op.name, op.job.Obj().Name())
		}
		g.launches[op.name] = launch{name, g.launches[op.name].program, found[2]}
	}
	for _, found := range steps {
		op, err := c.find(found[1], h.name)
		if err != nil {
			return err
		}
		l, windows, kind := g.launches[op.name], found[4], "STEP_"+strings.ToUpper(snake(op.name))
		if l.program = snake(windows) + "_program"; found[2] != "" {
			l.tiles = found[2]
		}
		g.launches[op.name], g.steps = l, append(g.steps, kind)
		g.cases[windows] = append(g.cases[windows],
			fmt.Sprintf("    case %s:\n      return %s(*(const %s *)step, tile, windows);", kind, found[3], op.job.Obj().Name()))
	}
	return nil
}

// writeCUDA writes the programs' kernels, and the methods that launch the operations.
func writeCUDA(out output, c *contract, folder string) error {
	headers, err := readHeaders(folder)
	if err != nil {
		return err
	}
	g := gpuCode{cases: map[string][]string{}, launches: map[string]launch{}}
	for _, h := range headers {
		if err := g.read(h, c); err != nil {
			return err
		}
	}
	out.file("cuda/kernels/steps_gen.h")("#pragma once\n\nenum {\n  %s,\n};", strings.Join(g.steps, ",\n  "))

	line := out.file("cuda/kernels/kernels_gen.cu")
	line("// Every kernel, in one module. scripts/ptx compiles it to kernels.ptx.\n#include \"program.h\"\n%s", strings.Join(g.includes, "\n"))
	for _, windows := range slices.Sorted(maps.Keys(g.cases)) {
		g.addKernel(snake(windows)+"_program", "THREADS")
		line(`
KERNEL(%s_program, Program, THREADS) {
  __shared__ %sWindows windows;
  run_program(job, [](int kind, const void *step, Tile tile) __attribute__((always_inline)) {
    switch (kind) {
%s
    }
  });
}`, snake(windows), windows, strings.Join(g.cases[windows], "\n"))
	}

	line = out.file("cuda/operations_gen.go")
	line("//go:build cuda\n\npackage cuda\n\n// #include \"kernels/geometry.h\"\nimport \"C\"\n\nimport \"github.com/mgvision/mgvision/internal/compute\"")
	line("\nvar (\n%s\n)", strings.Join(g.kernels, "\n"))
	for _, op := range c.operations {
		writeMethod(line, "device", op, g.launches[op.name].body(op))
	}
	return nil
}

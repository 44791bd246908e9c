package main

import (
	"fmt"
	"regexp"
	"strings"
)

// loop matches a loop, and the directive that may stand before it.
var loop = regexp.MustCompile(`(?m)^(?:// @op (\w+): (.*)\n)?(?:static void (\w+)_tile\(const void \*\w+, Tile tile\)|POINT_KERNEL\((\w+),)`)

// writeCPU writes the table of the loops, and the methods that run them.
func writeCPU(out output, c *contract, folder string) error {
	headers, err := readHeaders(folder)
	if err != nil {
		return err
	}
	var includes, fields, entries strings.Builder
	bodies := map[string]string{}
	for _, h := range headers {
		loops := loop.FindAllStringSubmatch(h.text, -1)
		if len(loops) > 0 {
			fmt.Fprintf(&includes, "#include %q\n", h.name)
		}
		for _, found := range loops {
			op, tiling, name := found[1], found[2], found[3]+found[4]
			fmt.Fprintf(&fields, "  Kernel *%s_tile;\n", name)
			fmt.Fprintf(&entries, "    .%s_tile = %[1]s_tile,\n", name)
			if op == "" {
				continue
			}
			if _, err := c.find(op, h.name); err != nil {
				return err
			}
			if bodies[op] != "" {
				return fmt.Errorf("%s: a second loop for %s", h.name, op)
			}
			bodies[op] = fmt.Sprintf("run(d, d.kernels.%s_tile, job, %s)", name, tiling)
		}
	}
	out.file("internal/compute/cpu/kernels_gen.h")("#pragma once\n\ntypedef struct {\n%s} Kernels;", &fields)
	out.file("internal/compute/cpu/loops_gen.h")("// Every loop, compiled once for each instruction set.\n%s\nconst Kernels KERNELS = {\n%s};", &includes, &entries)
	line := out.file("internal/compute/cpu/operations_gen.go")
	line("package cpu\n\nimport \"github.com/mgvision/mgvision/internal/compute\"")
	for _, op := range c.operations {
		writeMethod(line, "Device", op, bodies[op.name])
	}
	return nil
}

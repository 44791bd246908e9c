package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestBenchPoissonPrintsARowAMethod(t *testing.T) {
	status, stdout, stderr := tool(t, "bench", "poisson", "--sizes", "24")
	if status != 0 {
		t.Fatalf("status %d: %s", status, stderr)
	}
	for method, speedUp := range map[string]string{
		"sequential": `1\.00`, "sliding-window": `[\d.]+`, "tiled-window": `[\d.]+`, "asynchronous": `[\d.]+`,
		"red-black": `[\d.]+`, "jacobi": "given up", "multigrid": `[\d.]+`,
	} {
		if !regexp.MustCompile(`(?m)^ +24 +` + method + ` +\d+ +\S+ +[\d.]+ +` + speedUp + `$`).MatchString(stdout) {
			t.Errorf("no row for %s in\n%s", method, stdout)
		}
	}
}

func TestBenchPoissonNamesAMistake(t *testing.T) {
	for args, want := range map[string]string{
		"laplace":                  "poisson",
		"poisson --sizes 64,4":     "cannot be 4",
		"poisson --sizes wide":     "wide",
		"poisson --backend abacus": "cpu or cuda",
	} {
		status, stdout, stderr := tool(t, strings.Fields("bench "+args)...)
		if status != exitUsage || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%s: status %d, %q, %q", args, status, stdout, stderr)
		}
	}
}

package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestBenchPrintsARowAPreset(t *testing.T) {
	status, stdout, stderr := tool(t, strings.Fields("bench --backend cpu --size 65x63 --format v210 --n-threads 1 --duration 0")...)
	if status != 0 || !regexp.MustCompile(`^65x63 v210 on the CPU \(\w+, 1 thread\)\n`).MatchString(stdout) {
		t.Fatalf("status %d: %s%s", status, stdout, stderr)
	}
	for element, want := range map[string]int{"mgdenoise": 6, "mgflow": 3, "eigenmatch": 3} {
		if got := len(regexp.MustCompile(`(?m)^ +[\d.]+ +[\d.]+  `+element).FindAllString(stdout, -1)); got != want {
			t.Errorf("%d rows for %s in\n%s", got, element, stdout)
		}
	}
}

func TestBenchPoissonPrintsARowAMethod(t *testing.T) {
	status, stdout, stderr := tool(t, "bench", "poisson", "--sizes", "24", "--backend", "cpu")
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

func TestBenchNamesAMistake(t *testing.T) {
	for args, want := range map[string]string{
		"laplace":                  "poisson",
		"poisson --sizes 64,4":     "cannot be 4",
		"poisson --sizes wide":     "wide",
		"poisson --backend abacus": "cpu or cuda",
		"poisson --format RGB":     "does not apply to bench poisson",
		"--sizes 64":               "--sizes does not apply",
		"--size 64":                "a width and a height",
		"--size 20000x8":           "16384",
		"--format JPEG":            "JPEG",
		"--n-threads -1":           "n-threads",
		"--duration -1s":           "negative",
	} {
		status, stdout, stderr := tool(t, strings.Fields("bench "+args)...)
		if status != exitUsage || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%s: status %d, %q, %q", args, status, stdout, stderr)
		}
	}
}

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestLimitsOnMemoryGiveOneLine(t *testing.T) {
	folder := t.TempDir()
	for i := range 24 {
		path := filepath.Join(folder, "set", fmt.Sprint(i%2), fmt.Sprint(i, ".pgm"))
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, fmt.Appendf(nil, "P2 2 2 255 %d 200 90 %d", i, 250-9*i), 0o600))
	}
	self, err := os.Executable()
	must(t, err)
	for limit, want := range map[string]string{"-v 600000": "ulimit -v is 600000", "-d 300000": "out of memory", "-d 400000": "out of memory"} {
		command := exec.CommandContext(t.Context(), "sh", "-c", "ulimit "+limit+`; exec "$0" train --size 2048x2048 set -o model`, self)
		command.Dir, command.Env = folder, append(os.Environ(), asTool+"=1")
		output, _ := command.CombinedOutput() // the status is checked below
		if command.ProcessState.ExitCode() != exitFailure || strings.Count(string(output), "\n") != 1 || !strings.Contains(string(output), want) {
			t.Errorf("ulimit %s: %v: %.500s", limit, command.ProcessState, output)
		}
	}
}

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const root = "../../.."

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := generate(root)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if got, err := os.ReadFile(filepath.Join(root, name)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is stale (%v); run scripts/go generate ./internal/compute", name, err)
		}
	}
}

func TestMistakesInDirectivesAreCaught(t *testing.T) {
	c, err := readContract(filepath.Join(root, "internal/compute"))
	if err != nil {
		t.Fatal(err)
	}
	const loop = "static void a_tile(const void *arg, Tile tile) {}\n"
	for _, test := range []struct {
		write      func(output, *contract, string) error
		text, want string
	}{
		{writeCPU, "// @op Sharpen: once\n" + loop, "no operation Sharpen"},
		{writeCPU, strings.Repeat("// @op Blur: once\n"+loop, 2), "a second loop for Blur"},
		{writeCUDA, "// @op Blur: oneBlock\nKERNEL(blur, Halving, THREADS) {}\n", "takes a Blurring"},
		{writeCUDA, "// @step Sharpen\nFORMULA void sharpen(const Mix &job, Tile tile, FlowWindows &) {}\n", "no operation Sharpen"},
	} {
		folder := t.TempDir()
		if err := os.WriteFile(filepath.Join(folder, "new.h"), []byte(test.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := test.write(output{}, c, folder); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %s", err, test.want)
		}
	}
	// An operation that has no loop calls a method that nobody wrote.
	out := output{}
	if err := writeCPU(out, c, t.TempDir()); err != nil || !strings.Contains(out["internal/compute/cpu/operations_gen.go"].String(), "d.blur(job)") {
		t.Errorf("a missing loop is passed over (%v)", err)
	}
}

package atomicfile

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// replacing starts to write "new" over a file that holds "old".
func replacing(t *testing.T) *File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out")
	must(t, os.WriteFile(path, []byte("old"), 0o600))
	f, err := Create(path)
	must(t, err)
	_, err = f.Write([]byte("new"))
	must(t, err)
	return f
}

func wantAlone(t *testing.T, path, content string) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	entries, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	if string(got) != content || len(entries) != 1 {
		t.Errorf("the file holds %q among %d entries; want %q alone", got, len(entries), content)
	}
}

func TestCommitReplacesAndKeepsPermissions(t *testing.T) {
	f := replacing(t)
	if filepath.Dir(f.Name()) != filepath.Dir(f.Path()) {
		t.Errorf("%s is not beside %s", f.Name(), f.Path())
	}
	must(t, f.Commit(t.Context()))
	f.Discard()
	wantAlone(t, f.Path(), "new")
	info, err := os.Stat(f.Path())
	must(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v, want 0600", info.Mode())
	}
}

func TestCanceledCommitLeavesTheOldFile(t *testing.T) {
	f := replacing(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := f.Commit(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("Commit gave %v", err)
	}
	f.Discard()
	wantAlone(t, f.Path(), "old")
}

func TestLeftoversGoAndRunningOutputsStay(t *testing.T) {
	path := filepath.Join(t.TempDir(), strings.Repeat("é", 127))
	killed, err := Create(path)
	must(t, err)
	running, err := Create(path)
	must(t, err)
	killedBatch, err := NewBatch(path)
	must(t, err)
	must(t, errors.Join(killed.Close(), killedBatch.hidden.Close()))

	later, err := Create(path)
	must(t, err)
	must(t, later.Commit(t.Context()))
	_, err = running.WriteString("new")
	must(t, err)
	must(t, running.Commit(t.Context()))
	wantAlone(t, path, "new")
}

func TestRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("in", nil, 0o600))
	must(t, os.Link("in", "hard"))
	must(t, os.Symlink("in", "soft"))
	must(t, os.Mkdir("dir", 0o700))
	for path, want := range map[string]string{
		"in": "would replace the input", "hard": "would replace the input", "soft": "would replace the input",
		"dir/../in": "would replace the input", "dir": "name a file", "absent/out": "create its folder",
	} {
		if _, err := Create(path, "in"); err == nil || !strings.HasPrefix(err.Error(), path+": ") || !strings.Contains(err.Error(), want) {
			t.Errorf("Create(%q) gave %v; want %q", path, err, want)
		}
	}
}

func TestFileOnStandardInputIsNotReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "in")
	file, err := os.Create(path)
	must(t, err)
	defer file.Close()
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	os.Stdin = file
	if _, err := Create(path, "-"); err == nil || !strings.Contains(err.Error(), "would replace the input") {
		t.Errorf("got %v", err)
	}
}

func TestExplainNamesTheOutput(t *testing.T) {
	err := Explain("out.png", &os.PathError{Op: "write", Path: ".out.png123", Err: syscall.ENOSPC})
	if want := "out.png: no space left on device; free some space or write to another disk"; err.Error() != want || !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %q, want %q", err, want)
	}
}

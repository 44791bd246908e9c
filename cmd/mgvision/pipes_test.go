package main

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestPipesCarryOnlyTheData(t *testing.T) {
	workIn(t)
	cmd, stderr := process(t, ":", "denoise", "--strength", "0", "-", "-")
	cmd.Stdin = bytes.NewReader(y4m)
	got, err := cmd.Output()
	if _, frames, _ := bytes.Cut(got, []byte("\n")); err != nil || !bytes.Equal(frames, y4m[len(y4mHeader):]) {
		t.Errorf("%v: %d bytes for %d, errors %q", err, len(got), len(y4m), stderr)
	}

	long := "out/" + strings.Repeat("é", 120) + ".pgm"
	cmd, stderr = process(t, ":", "denoise", "--strength", "0", "-", long)
	cmd.Stdin = bytes.NewReader(pgm)
	err = cmd.Run()
	if got, _ := os.ReadFile(long); err != nil || !bytes.HasSuffix(got, pgm[len(pgm)/2:]) {
		t.Errorf("%v: a picture of %d bytes, errors %q", err, len(got), stderr)
	}
}

// stalled returns the tool once it has begun its output and waits for more of its input.
func stalled(t *testing.T) *exec.Cmd {
	t.Helper()
	cmd, _ := process(t, ":", "denoise", "-", "out/a.mkv")
	video, err := cmd.StdinPipe()
	must(t, err)
	must(t, cmd.Start())
	_, err = video.Write(y4m)
	must(t, err)
	for len(outputs()) == 0 {
		time.Sleep(10 * time.Millisecond)
	}
	return cmd
}

func TestStalledPipeHeedsCtrlC(t *testing.T) {
	workIn(t)
	cmd := stalled(t)
	must(t, cmd.Process.Signal(syscall.SIGINT))
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 || len(outputs()) > 0 {
		t.Errorf("%v, files %q", err, outputs())
	}
}

func TestNextRunClearsWhatAKilledOneLeft(t *testing.T) {
	workIn(t)
	cmd := stalled(t)
	must(t, cmd.Process.Kill())
	if err := cmd.Wait(); err == nil || len(outputs()) != 1 {
		t.Fatalf("%v, files %q", err, outputs())
	}
	if status, _, stderr := tool(t, "denoise", "in.y4m", "out/a.mkv"); status != 0 || strings.Join(outputs(), " ") != "out/a.mkv" {
		t.Errorf("status %d, errors %q, files %q", status, stderr, outputs())
	}
}

func TestLineBreakStaysInItsCell(t *testing.T) {
	if got := cell("off\nair") + cell("é b"); got != `"off\nair"é b` {
		t.Errorf("got %s", got)
	}
}

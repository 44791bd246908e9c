// The examples run as a user's would: in a process of their own, with the plugin that make has built.
package examples

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-gst/go-gst/gst"
)

func TestMain(m *testing.M) {
	gst.Init(nil) // for the other ends of the examples' pipelines
	m.Run()
}

// command returns a program that ends, with its children, when the test does or when it has hung.
func command(t *testing.T, program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	c := exec.CommandContext(ctx, program, args...)
	c.Env = append(os.Environ(), "G_DEBUG=fatal-criticals", "PYTHONDONTWRITEBYTECODE=1")
	c.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	c.Cancel = func() error { return syscall.Kill(-c.Process.Pid, syscall.SIGKILL) }
	return c
}

// run returns what a program prints.
func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := command(t, program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return string(output)
}

// start leaves a program running. Its result returns the next line that has all those parts.
func start(t *testing.T, program string, args ...string) (await func(parts ...string) string) {
	t.Helper()
	c := command(t, program, args...)
	c.Stderr = t.Output()
	output, err := c.StdoutPipe()
	if err == nil {
		err = c.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Wait() }) // it has been killed
	lines := bufio.NewScanner(output)
	return func(parts ...string) string {
		t.Helper()
		for lines.Scan() {
			if !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(lines.Text(), part) }) {
				return lines.Text()
			}
			t.Log(lines.Text())
		}
		t.Fatalf("%s printed no line with %q", program, parts)
		return ""
	}
}

func usePlugin(t *testing.T) {
	plugin, err := filepath.Abs("../../build/libgstmgvision.so")
	if err == nil {
		_, err = os.Stat(plugin)
	}
	if err != nil {
		t.Fatalf("%v; run make", err)
	}
	folder := t.TempDir() // the build has other libraries, which GStreamer would try to load
	if err := os.Symlink(plugin, filepath.Join(folder, filepath.Base(plugin))); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GST_PLUGIN_PATH", folder)
}

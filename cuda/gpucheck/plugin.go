package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mgvision/mgvision/internal/bench"
)

// plugin runs each workload's element in the bundled GStreamer. Between cudaupload and cudadownload it must give
// the very bytes and messages that it gives on frames that it uploads itself.
func (c *checker) plugin() error {
	folder, err := os.MkdirTemp("", "gpucheck-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	for _, w := range c.workloads() {
		c.verdict(w.Name, "the same in CUDA memory as in system memory", c.bothWays(w, folder))
	}
	return nil
}

func (c *checker) bothWays(w bench.Workload, folder string) error {
	element, err := w.Element(folder)
	if err != nil {
		return err
	}
	element = append(element, "backend=cuda", fmt.Sprint("cuda-device-id=", c.gpu))
	const onGPU = " ! video/x-raw(memory:CUDAMemory) ! "
	want, err := c.launch(folder, element)
	got, failure := c.launch(folder, slices.Concat(
		strings.Fields(fmt.Sprint("cudaupload cuda-device-id=", c.gpu, onGPU)), element, strings.Fields(onGPU+"cudadownload ! video/x-raw")))
	if err = cmp.Or(err, failure); err == nil && !bytes.Equal(got, want) {
		err = fmt.Errorf("the bytes differ, by %.3g on average", meanDifference(got, want))
	}
	return err
}

var elementMessage = regexp.MustCompile(`\(element\): .*`)

// launch returns the frames that come out of a chain, and then its messages.
func (c *checker) launch(folder string, chain []string) ([]byte, error) {
	size, file := c.sizes()[0], filepath.Join(folder, "frames")
	// The source's snow is random, but the same in each run. videoconvert drops the padding of a GPU's rows.
	source := fmt.Sprintf("-m videotestsrc num-buffers=5 horizontal-speed=3 ! video/x-raw,format=NV12,width=%d,height=%d !", size.Width, size.Height)
	sink := append(strings.Fields("! videoconvert ! video/x-raw,format=I420 ! filesink"), "location="+file)
	command := exec.CommandContext(context.Background(), filepath.Join(c.gstreamer, "ld.so"),
		slices.Concat([]string{filepath.Join(c.gstreamer, "gst-launch-1.0")}, strings.Fields(source), chain, sink)...)
	command.Env = append(os.Environ(),
		"LD_LIBRARY_PATH="+filepath.Join(c.gstreamer, "lib")+":"+os.Getenv("LD_LIBRARY_PATH"), "GST_REGISTRY="+filepath.Join(folder, "registry"),
		"GST_PLUGIN_SYSTEM_PATH_1_0="+filepath.Join(c.gstreamer, "plugins"), "GST_PLUGIN_PATH_1_0=", "GST_REGISTRY_FORK=no")
	var complaints strings.Builder
	command.Stderr = &complaints
	said, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("gst-launch-1.0: %w: %.600s", err, &complaints)
	}
	frames, err := os.ReadFile(file)
	if err == nil && len(frames) == 0 {
		err = errors.New("no frame came out")
	}
	return slices.Concat(frames, bytes.Join(elementMessage.FindAll(said, -1), nil)), err
}

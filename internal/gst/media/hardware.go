package media

// #include "hardware.h"
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"github.com/go-gst/go-gst/gst"

	"github.com/mgvision/mgvision/cuda"
	"github.com/mgvision/mgvision/internal/files/pipe"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

// cudaVideo is the caps of frames on a GPU, which NVIDIA's decoders prefer.
const cudaVideo = "video/x-raw(memory:CUDAMemory)"

// download brings frames to system memory, and passes those that are there.
var download = element("cudadownload")

// toHost returns the elements that must come before one that reads such video on the CPU.
func (v VideoInfo) toHost() []Element {
	if !v.onGPU {
		return nil
	}
	return []Element{download, capsFilter("video/x-raw")}
}

// takesCUDA reports whether an element may get frames in CUDA memory.
func (e Element) takesCUDA() bool {
	made, err := e.create()
	if err != nil {
		return false
	}
	defer runtime.KeepAlive(made)
	return fits(made.GetStaticPad("sink").QueryCaps(nil), cudaVideo)
}

// nvenc returns NVIDIA's encoder in place of a codec, if it has one that takes such frames where they lie.
func nvenc(codec videoCodec, info VideoInfo, quality int) (Element, bool) {
	encoder := element("nvh264enc", "rc-mode", "constqp", "qp-const", scale(cmp.Or(quality, DefaultQuality), 44, 30), "bframes", "0")
	suits := info.onGPU && codec.name == "H.264" && info.Format == "NV12" && !info.interlaced && info.Width%2+info.Height%2 == 0
	return encoder, suits && encoder.Check() == nil
}

// GPUs returns the number of cards on which pipelines can hold frames.
var GPUs = sync.OnceValue(func() int {
	cards, err := cuda.GPUs()
	if err != nil || gstbridge.LoadCUDA() != nil || download.Check() != nil {
		return 0
	}
	C.mg_rank_cards_alike()
	return len(cards)
})

// hardwareError is a failure that a hardware codec may have caused.
type hardwareError struct{ error }

func (h hardwareError) Unwrap() error { return h.error }

// IsHardwareError reports whether a hardware codec has failed.
func IsHardwareError(err error) bool { return errors.As(err, new(hardwareError)) }

func fromHardware(message *gst.Message) bool {
	defer runtime.KeepAlive(message)
	return C.mg_is_hardware(nativeMessage(message).src) != 0
}

// UsesHardware reports whether a hardware codec is in the pipeline.
func (p *pipeline) UsesHardware() bool {
	defer runtime.KeepAlive(p)
	return C.mg_has_hardware((*C.GstBin)(p.bin.Unsafe())) != 0
}

// suspectHardware marks an error that names no culprit. A codec that cannot take a stream, or has no session
// left, may only stop it or give no frame.
func (p *pipeline) suspectHardware(err error) error {
	if err != nil && (errors.Is(err, errNoFrames) || strings.Contains(err.Error(), "streaming stopped")) && p.UsesHardware() {
		return hardwareError{err}
	}
	return err
}

// withFallback runs a job, and after a hardwareError runs it again in software, if its input can be read twice.
func withFallback(input string, observer Observer, job func(software bool) error) error {
	err := job(false)
	if !IsHardwareError(err) {
		return err
	}
	if path, _ := LocalPath(input); pipe.Is(path) {
		return fmt.Errorf("%w; save the video as a file, which is tried again in software", err)
	}
	if again := job(true); again != nil {
		return again
	}
	if observer.Notice != nil {
		observer.Notice(fmt.Sprintf("done in software, because a hardware codec failed: %v", err))
	}
	return nil
}

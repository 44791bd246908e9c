package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"

	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/scene"
)

// minGain is the decibels that a working element clears by far on the trial pictures.
const minGain = 2

// tryGain judges a trial that returns two pictures to compare without the element, and two with it.
func tryGain(e media.Element, format string, trial func(*scene.Scene) ([4]*picture.Picture, error)) Check {
	truth, err := scene.New(320, 180)
	if err != nil {
		return Check{e.Factory, Failed, err.Error()}
	}
	p, err := trial(truth)
	if err != nil {
		return Check{e.Factory, Failed, err.Error()}
	}
	before, badBefore := scene.PSNR(p[0], p[1])
	after, badAfter := scene.PSNR(p[2], p[3])
	if err := cmp.Or(badBefore, badAfter); err != nil {
		return Check{e.Factory, Failed, err.Error()}
	}
	detail := fmt.Sprintf(format, before, after)
	if after < before+minGain {
		return Check{e.Factory, Failed, detail + ", which is too little"}
	}
	return Check{e.Factory, OK, detail}
}

func tryDenoise(ctx context.Context) Check {
	return tryDenoiser(ctx, media.Element{Factory: "mgdenoise"})
}

// tryDenoiser runs an element on a small noisy picture, and judges the result.
func tryDenoiser(ctx context.Context, e media.Element) Check {
	return tryGain(e, "takes a noisy picture from %.1f to %.1f dB", func(truth *scene.Scene) (pictures [4]*picture.Picture, err error) {
		clean, noisy := truth.Frame(0), truth.Frame(0)
		scene.AddNoise(noisy, 25, 0)
		filter, err := media.NewFilter(ctx, "", e)
		if err != nil {
			return pictures, err
		}
		defer filter.Close()
		denoised, err := filter.Apply(ctx, noisy)
		return [4]*picture.Picture{noisy, clean, denoised, clean}, err
	})
}

// maxMiss is the share of the trial's motion that a working mgflow misses far less than.
const maxMiss = 0.5

func tryFlow(ctx context.Context) Check {
	return tryFlowFinder(ctx, media.Element{Factory: "mgflow"})
}

// tryFlowFinder runs an element on two small frames whose motion is known, and judges the result.
func tryFlowFinder(ctx context.Context, e media.Element) Check {
	motion, miss, err := flowTrial(ctx, e)
	if err != nil {
		return Check{e.Factory, Failed, err.Error()}
	}
	detail := fmt.Sprintf("follows a motion of %.2f px to within %.2f px", motion, miss)
	if miss <= maxMiss*motion {
		return Check{e.Factory, OK, detail}
	}
	return Check{e.Factory, Failed, detail + ", which is too far off"}
}

func flowTrial(ctx context.Context, e media.Element) (motion, miss float64, err error) {
	const n = 50 // where the camera is fastest
	truth, err := scene.New(320, 180)
	if err != nil {
		return 0, 0, err
	}
	filter, err := media.NewFilter(ctx, "", e)
	if err != nil {
		return 0, 0, err
	}
	defer filter.Close()
	err = filter.VisitLast(ctx, []*picture.Picture{truth.Frame(n - 1), truth.Frame(n)}, func(frame media.Frame) error {
		flow, err := elements.ReadFlow(frame.Buffer)
		if err != nil {
			return err
		}
		if miss, err = truth.EndpointError(n, flow.Vectors); err != nil {
			return err
		}
		motion, err = truth.EndpointError(n, make([]float32, len(flow.Vectors)))
		return err
	})
	return motion, miss, err
}

// installedPlugin asks another process which plugin GStreamer finds, because
// in this one the built-in elements hide it.
func installedPlugin(ctx context.Context) Check {
	const name = "installed plugin"
	inspect := exec.CommandContext(ctx, "gst-inspect-1.0", "--plugin", "mgvision")
	inspect.Env = append(os.Environ(), "LC_ALL=C", "GST_INSPECT_NO_COLORS=1")
	output, err := inspect.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return Check{name, Missing, "no gst-inspect-1.0 to look with; apt install gstreamer1.0-tools"}
	}
	file, version := inspected(output, "Filename"), inspected(output, "Version")
	switch {
	case file == "":
		return Check{name, Missing, "gst-launch-1.0 needs it, this tool does not; run sudo make install, or add its folder to GST_PLUGIN_PATH"}
	case version != elements.Version:
		return Check{name, Missing, fmt.Sprintf("%s is version %s, not %s; install it again", file, version, elements.Version)}
	}
	return Check{name, OK, file}
}

// inspected returns one of the details that gst-inspect-1.0 prints, or "".
func inspected(output []byte, detail string) string {
	if match := regexp.MustCompile(`(?m)^ +` + detail + ` +(.+)$`).FindSubmatch(output); match != nil {
		return string(match[1])
	}
	return ""
}

package pipelines

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/files/flowfile"
	"github.com/mgvision/mgvision/internal/gst/media"
)

// FlowOptions tunes Flow. The zero value asks for the defaults. Its functions
// are called on the goroutine that called Flow.
type FlowOptions struct {
	// Properties are mgflow's, as text: {"preset": "best", "output": "arrows"}.
	// Here the default of output is color.
	Properties map[string]string

	// Truth, if set, names a .flo file with the true flow between two pictures.
	Truth string

	// Progress, if set, is called as the work advances.
	Progress func(Progress)

	// Notice, if set, gets one line for each thing that the output cannot keep,
	// and for scene cuts, across which the vectors are zero.
	Notice func(string)

	_ struct{} // keeps literals keyed, so that fields can be added
}

// FlowResult is what Flow made and measured.
type FlowResult struct {
	// Files are the paths that were written, in order.
	Files []string

	// KnownPixels counts the truth's vectors that are neither NaN nor above 1e9
	// in size. Without a truth it is zero, and so are the errors.
	KnownPixels int

	// EndpointError, in pixels, and AngularError, in degrees, are means over
	// the known pixels.
	EndpointError, AngularError float64

	_ struct{}
}

// Flow finds the motion from the picture a to the picture b or, if b is empty,
// from each frame of the video a to the next. Inputs are recognized by their
// content, and a video may be a URI. The extension of out picks the format:
//
//   - .flo is Middlebury's. A video gives a file for each pair of frames. Its
//     number, from 0, replaces a %d or %04d in the name, or else ends the name.
//   - .npy is a NumPy array of H×W×2 float32, or N×H×W×2 for N+1 frames.
//   - A picture for two pictures, or a video for a video, shows the motion.
//
// With a truth, out may be empty. If ctx ends first, the unfinished files are
// removed and the error wraps ctx's.
func Flow(ctx context.Context, a, b, out string, options FlowOptions) (FlowResult, error) {
	j, err := newJob("mgflow", options.Properties, options.Progress, options.Notice)
	switch {
	case err != nil:
		return FlowResult{}, err
	case a == "" || out == "" && options.Truth == "":
		return FlowResult{}, errors.New("the input and the output each need a name")
	case b == "" && options.Truth != "":
		return FlowResult{}, fmt.Errorf("%s: a truth belongs to two pictures; give both", options.Truth)
	}
	f := flowJob{job: j, out: out, format: strings.ToLower(filepath.Ext(out))}
	f.filter.Properties = map[string]string{"output": "color"}
	maps.Copy(f.filter.Properties, options.Properties)
	if !f.draws() {
		f.filter.Properties["output"] = "video"
	}
	if b != "" {
		return f.pair(ctx, a, b, options.Truth)
	}
	files, err := f.video(ctx, a)
	return FlowResult{Files: files}, err
}

// The extensions of the outputs that hold vectors.
const (
	floFormat = ".flo"
	npyFormat = ".npy"
)

// flowJob is one call of Flow.
type flowJob struct {
	job
	out    string // empty if only the errors are wanted
	format string // out's extension, in lower case
}

func (f flowJob) draws() bool { return f.out != "" && f.format != floFormat && f.format != npyFormat }

// flowOf returns the flow that a frame carries, and its vectors as a field.
func flowOf(frame media.Frame) (*elements.Flow, flowfile.Field, error) {
	flow, err := elements.ReadFlow(frame.Buffer)
	if err != nil {
		return nil, flowfile.Field{}, err
	}
	return flow, flowfile.Field{Width: flow.Width, Height: flow.Height, Vectors: flow.Vectors}, nil
}

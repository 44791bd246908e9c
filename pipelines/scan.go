package pipelines

import (
	"context"
	"errors"
	"fmt"

	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/watch"
	"github.com/mgvision/mgvision/internal/watch/event"
)

// ScanOptions tunes Scan. The zero value finds motion anywhere in the frame.
type ScanOptions struct {
	// Elements is as in WatchOptions. Or else Config is a configuration file, and Camera the one whose
	// settings are taken; an only camera needs no name.
	Elements       map[string]map[string]string
	Config, Camera string
	// Out is a video to write: the only input, with its zones, lines and objects drawn.
	Out string
	// Progress and Notice are called on the goroutine that called Scan. Either may be nil.
	Progress func(Progress)
	Notice   func(string)

	_ struct{}
}

// Scan gives emit the events that Watch would raise for some recordings, as fast as they decode. Each has the field
// "file". A bad file does not stop the others, and its error is among those returned; an error from emit does.
func Scan(ctx context.Context, inputs []string, options ScanOptions, emit func(WatchEvent) error) error {
	if err := elements.Register(); err != nil {
		return err
	}
	scanner, err := watch.NewScanner(ctx, options.Config, options.Camera, options.Elements)
	if err == nil && options.Out != "" {
		err = checkDrawing(inputs, options.Out)
	}
	if err != nil {
		return err
	}
	observer := newReporter(options.Progress, options.Notice).observer()
	var failures []error
	for _, input := range inputs {
		var stopped error
		path, kind, err := examine(input)
		if err == nil && (kind == folderInput || kind == fileInput && isStill(path)) {
			err = fmt.Errorf("%s: a folder or a picture; give videos", input)
		}
		if err == nil {
			err = scanner.Scan(ctx, input, observer, func(e event.Event) error {
				stopped = emit(WatchEvent{Time: e.Time, Camera: e.Camera, Type: e.Type, Fields: e.Fields})
				return stopped
			})
		}
		if failures = append(failures, err); stopped != nil || ctx.Err() != nil {
			break
		}
	}
	if err := errors.Join(failures...); err != nil || options.Out == "" {
		return err
	}
	return scanner.Draw(ctx, inputs[0], options.Out, observer)
}

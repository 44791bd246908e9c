package pipelines

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/mgvision/mgvision/internal/files/atomicfile"
	"github.com/mgvision/mgvision/internal/files/flowfile"
	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/media"
)

// pair finds the flow between two pictures. truthPath may be empty.
func (f flowJob) pair(ctx context.Context, a, b, truthPath string) (FlowResult, error) {
	if f.draws() && !picture.CanWrite(f.out) {
		return FlowResult{}, fmt.Errorf("%s: the extension names no format for two pictures; end the name in .flo, .npy, .png, .tif, .jpg or .ppm", f.out)
	}
	paths, pictures, err := readPair(ctx, a, b, f.draws())
	if err != nil {
		return FlowResult{}, err
	}
	var truth flowfile.Field
	if truthPath != "" {
		if truth, err = flowfile.ReadFlo(truthPath, pictures[0].Width, pictures[0].Height); err != nil {
			return FlowResult{}, err
		}
	}
	var file *atomicfile.File
	if f.out != "" {
		if file, err = atomicfile.Create(f.out, paths[0], paths[1], truthPath); err != nil {
			return FlowResult{}, err
		}
		defer file.Discard()
	}

	var result FlowResult
	err = f.visitSecond(ctx, paths[0], pictures, func(frame media.Frame) error {
		flow, field, err := flowOf(frame)
		if err != nil {
			return err
		}
		if flow.SceneCut {
			f.notice(fmt.Sprintf("%s and %s seem to show different scenes, so the vectors are zero", paths[0], paths[1]))
		}
		if truthPath != "" {
			e := flowfile.Compare(field, flow.GridSize, truth)
			if e.Known == 0 {
				return fmt.Errorf("%s: every vector is NaN or above 1e9, so there is nothing to compare with", truthPath)
			}
			result = FlowResult{KnownPixels: e.Known, EndpointError: e.Endpoint, AngularError: e.Angular}
		}
		if file == nil {
			return nil
		}
		result.Files = []string{f.out}
		if err := f.writePair(file.File, frame, field); err != nil {
			return atomicfile.Explain(f.out, err)
		}
		return file.Commit(ctx)
	})
	if err != nil {
		return FlowResult{}, err
	}
	f.progress(len(pictures), 1)
	return result, nil
}

// readPair returns two pictures of one size and one format, since a change of
// either would start a new stream.
func readPair(ctx context.Context, a, b string, color bool) (paths [2]string, pictures [2]*picture.Picture, err error) {
	for i, in := range [2]string{a, b} {
		path, kind, err := examine(in)
		if err != nil {
			return paths, pictures, err
		}
		if kind == folderInput || path == "" {
			return paths, pictures, fmt.Errorf("input %d of 2 is a folder or a URI; give two picture files, or a video on its own", i+1)
		}
		paths[i] = path
		if pictures[i], err = picture.Read(ctx, path); errors.Is(err, picture.ErrNotPicture) && !picture.HasExtension(path) {
			return paths, pictures, fmt.Errorf("%w; if it is a video, give it on its own", err)
		} else if err != nil {
			return paths, pictures, err
		}
	}
	first, second := pictures[0], pictures[1]
	if first.Width != second.Width || first.Height != second.Height {
		return paths, pictures, fmt.Errorf("%s is %dx%d and %s is %dx%d; crop or scale them to one size",
			paths[0], first.Width, first.Height, paths[1], second.Width, second.Height)
	}
	format := first.Format
	if format != second.Format || color {
		format = picture.RGB
		if max(first.Format.Depth(), second.Format.Depth()) > 8 {
			format = picture.ARGB64
		}
	}
	return paths, [2]*picture.Picture{first.Convert(format), second.Convert(format)}, nil
}

// visitSecond sends both pictures through the element, and shows visit what comes out for the second.
func (f flowJob) visitSecond(ctx context.Context, name string, pictures [2]*picture.Picture, visit func(media.Frame) error) error {
	filter, err := media.NewFilter(ctx, name, f.filter)
	if err != nil {
		return err
	}
	defer filter.Close()
	return filter.VisitLast(ctx, pictures[:], visit)
}

func (f flowJob) writePair(w *os.File, frame media.Frame, field flowfile.Field) error {
	switch f.format {
	case floFormat:
		return flowfile.WriteFlo(w, field)
	case npyFormat:
		return flowfile.WriteNpy(w, field)
	}
	drawn, err := frame.Picture()
	if err != nil {
		return err
	}
	return picture.Encode(w, f.out, drawn.Convert(picture.RGB))
}

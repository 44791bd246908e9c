package pipelines

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/mgvision/mgvision/internal/files/atomicfile"
	"github.com/mgvision/mgvision/internal/files/flowfile"
	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/media"
)

// video finds the flow all through a video, and returns the files that it wrote.
func (f flowJob) video(ctx context.Context, in string) ([]string, error) {
	path, kind, err := examine(in)
	switch {
	case err != nil:
		return nil, err
	case kind == folderInput:
		return nil, fmt.Errorf("%s: a folder; give two pictures or a video", path)
	case kind == fileInput && isPicture(path):
		return nil, fmt.Errorf("%s: one picture file, and motion takes two; give the next picture too, or a video", path)
	case f.format == floFormat:
		return f.numberedFiles(ctx, in, path)
	case f.format == npyFormat:
		err = f.array(ctx, in, path)
	case media.CanWrite(f.out):
		err = media.Transcode(ctx, in, f.out, media.Transcoding{Filters: []media.Element{f.filter}, Color: true}, f.observer())
	default:
		err = fmt.Errorf("%s: the extension names no format for a video; end the name in .flo, .npy, %s", f.out, media.Extensions)
	}
	if err != nil {
		return nil, err
	}
	return []string{f.out}, nil
}

// isPicture reports whether path holds one or more still pictures.
func isPicture(path string) bool {
	reader, err := picture.Open(path)
	if err != nil {
		return false
	}
	defer reader.Close()
	return !reader.Animated()
}

// isAnimated reports whether path is a GIF of several frames, which is a video too.
func isAnimated(path string) bool { return picture.IsGIF(path) && !isPicture(path) }

// isStill reports whether path holds still pictures, or is damaged and named as if it did.
func isStill(path string) bool {
	return isPicture(path) || picture.HasExtension(path) && !isAnimated(path)
}

func (f flowJob) array(ctx context.Context, in, path string) error {
	file, err := atomicfile.Create(f.out, path)
	if err != nil {
		return err
	}
	defer file.Discard()
	stack := flowfile.NewStack(file)
	err = f.eachField(ctx, in, func(_ int, field flowfile.Field) error { return atomicfile.Explain(f.out, stack.Add(field)) })
	if err != nil {
		return err
	}
	return file.Commit(ctx)
}

func (f flowJob) numberedFiles(ctx context.Context, in, path string) ([]string, error) {
	batch, err := atomicfile.NewBatch(f.out, path)
	if err != nil {
		return nil, err
	}
	defer batch.Discard()
	err = f.eachField(ctx, in, func(n int, field flowfile.Field) error {
		return batch.Add(numbered(f.out, n), func(w io.Writer) error { return flowfile.WriteFlo(w, field) })
	})
	if err != nil {
		return nil, err
	}
	files, err := batch.Commit(ctx)
	if err != nil {
		return nil, err
	}
	next := numbered(f.out, len(files))
	if _, err := os.Lstat(next); err == nil {
		f.notice(next + " and any after it were already there, and are not from this video")
	}
	return files, nil
}

var numberPlace = regexp.MustCompile(`%(0\d)?d`)

// numbered puts n in place of the first %d or %04d in path's last element, or
// else before its extension.
func numbered(path string, n int) string {
	dir, name := filepath.Split(path)
	if place := numberPlace.FindStringIndex(name); place != nil {
		return dir + name[:place[0]] + fmt.Sprintf(name[place[0]:place[1]], n) + name[place[1]:]
	}
	extension := filepath.Ext(path)
	return fmt.Sprintf("%s-%06d%s", path[:len(path)-len(extension)], n, extension)
}

// eachField calls visit with the flow from each frame n to frame n+1.
func (f flowJob) eachField(ctx context.Context, in string, visit func(n int, field flowfile.Field) error) error {
	frames, cuts, firstCut := 0, 0, 0
	branch := media.Branch{Elements: []media.Element{f.filter}}
	err := media.EachFrame(ctx, in, []media.Branch{branch}, f.observer(), func(frame []media.Frame) error {
		n := frames - 1
		if frames++; n < 0 {
			return nil
		}
		flow, field, err := flowOf(frame[0])
		if err != nil {
			return err
		}
		if flow.SceneCut {
			if cuts++; cuts == 1 {
				firstCut = n
			}
		}
		return visit(n, field)
	})
	switch {
	case err != nil:
		return err
	case frames < 2:
		return fmt.Errorf("%s: the video has one frame, and motion takes two", media.Name(in))
	case cuts > 0:
		f.notice(fmt.Sprintf("%s: scene cuts leave %d of the %d fields zero; the first is number %d", f.out, cuts, frames-1, firstCut))
	}
	f.progress(frames, 1)
	return nil
}

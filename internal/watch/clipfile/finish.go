package clipfile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/abema/go-mp4"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/fmp4"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/pmp4"
)

// ErrEmpty says that a clip has no whole frame. Nothing is left of it.
var ErrEmpty = errors.New("the clip is empty")

// Finish gives a clip its name, with as much as is whole of it, and returns its length. That is 0 if it
// was finished before. Where there is no room for a plain copy, it stays in fragments.
func Finish(path string) (time.Duration, error) {
	file, err := os.OpenFile(path+Unfinished, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err = os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			err = ErrEmpty
		}
	}
	if file == nil {
		return 0, err
	}
	defer file.Close()
	r := reader{file: file}
	if err := r.read(); err != nil {
		return 0, err
	}
	if r.whole == 0 {
		return 0, cmp.Or(os.Remove(file.Name()), ErrEmpty)
	}
	length := time.Duration(r.ends[0]) * time.Second / videoRate
	plain := pmp4.Presentation{Tracks: slices.DeleteFunc(r.tracks, func(t *pmp4.Track) bool { return len(t.Samples) == 0 })}
	if WriteWhole(path, plain.Marshal) == nil {
		return length, os.Remove(file.Name())
	}
	if err := cmp.Or(file.Truncate(r.whole), file.Sync()); err != nil {
		return 0, err
	}
	return length, os.Rename(file.Name(), path)
}

// Temporary ends the name under which WriteWhole writes. It is fixed, so that what a crash leaves can be found.
const Temporary = ".tmp"

// WriteWhole writes a file that appears whole or not at all.
func WriteWhole(path string, write func(io.Writer) error) error {
	file, err := os.Create(path + Temporary)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err = cmp.Or(write(buffered), buffered.Flush(), file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // the first failure is the one to report
	}
	return err
}

// reader lists the samples of a file that Writer wrote.
type reader struct {
	file   *os.File
	tracks []*pmp4.Track
	ends   [2]int64 // of the tracks, in their ticks
	whole  int64    // the bytes up to the end of the last whole fragment
}

// read goes as far as the file is sound. It fails only if the disk does.
func (r *reader) read() error {
	info, err := r.file.Stat()
	for start := int64(0); err == nil; {
		// The header and each fragment are two boxes.
		rest, end := io.NewSectionReader(r.file, start, info.Size()-start), int64(0)
		for range 2 {
			box, failure := mp4.ReadBoxInfo(rest)
			if _, onDisk := errors.AsType[*fs.PathError](failure); onDisk {
				return failure
			}
			if failure != nil || box.ExtendToEOF || box.Size < box.HeaderSize || box.Size > uint64(rest.Size()-end) {
				return nil //nolint:nilerr // the file is sound up to here
			}
			end, _ = box.SeekToEnd(rest) // it lies within the section
		}
		content := make([]byte, end)
		if _, err = r.file.ReadAt(content, start); err == nil && !r.take(content, start+end) {
			return nil
		}
		start += end
	}
	return err
}

// take adds the header or a fragment, which ends at that offset, and reports whether it is one.
func (r *reader) take(content []byte, end int64) bool {
	if r.tracks == nil {
		var header fmp4.Init
		if header.Unmarshal(bytes.NewReader(content)) != nil || len(header.Tracks) > len(r.ends) {
			return false
		}
		for _, t := range header.Tracks {
			r.tracks = append(r.tracks, &pmp4.Track{ID: t.ID, TimeScale: t.TimeScale, Codec: t.Codec})
		}
		return true
	}
	var parts fmp4.Parts
	if parts.Unmarshal(content) != nil || len(parts) != 1 ||
		slices.ContainsFunc(parts[0].Tracks, func(t *fmp4.PartTrack) bool { return t.ID < 1 || t.ID > len(r.tracks) }) {
		return false
	}
	r.whole = end
	offset := end // the samples lie in order at the fragment's end
	for _, part := range parts[0].Tracks {
		for _, s := range part.Samples {
			offset -= int64(len(s.Payload))
		}
	}
	for _, part := range parts[0].Tracks {
		track, trackEnd := r.tracks[part.ID-1], &r.ends[part.ID-1]
		if gap := int64(part.BaseTime) - *trackEnd; len(track.Samples) == 0 {
			track.TimeOffset = int32(gap)
		} else {
			track.Samples[len(track.Samples)-1].Duration += uint32(gap) // it was a guess
		}
		*trackEnd = int64(part.BaseTime)
		for _, s := range part.Samples {
			at, size := offset, len(s.Payload)
			track.Samples = append(track.Samples, &pmp4.Sample{
				Duration: s.Duration, PTSOffset: s.PTSOffset, IsNonSyncSample: s.IsNonSyncSample, PayloadSize: uint32(size),
				GetPayload: func() ([]byte, error) {
					payload := make([]byte, size)
					_, err := r.file.ReadAt(payload, at)
					return payload, err
				},
			})
			offset, *trackEnd = offset+int64(size), *trackEnd+int64(s.Duration)
		}
	}
	return true
}

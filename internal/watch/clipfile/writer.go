// Package clipfile writes a clip as an MP4 in fragments, which plays however it is cut short, and then makes a plain
// MP4 of it, in which every player can seek.
package clipfile

import (
	"os"
	"slices"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/formats/fmp4"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/fmp4/seekablebuffer"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/mp4/codecs"
)

// Unfinished ends the name of a clip until Finish.
const Unfinished = ".part"

const (
	videoTrack, soundTrack = 1, 2
	videoRate              = 90000 // ticks a second
)

// Sample is a frame of video, with a length before each of its units, or a frame of AAC.
type Sample struct {
	Data []byte
	Time time.Duration // when it is shown
	Key  bool
}

// Writer writes one clip.
type Writer struct {
	file      *os.File
	header    []byte // until it is written
	start     time.Duration
	fragments uint32
	videoEnd  int64 // in ticks: after the last frame's start
	frameTime int64
	sound     *codecs.MPEG4Audio
	soundEnd  int64 // in samples
}

// Create starts the clip of that path, whose first frame is shown at start. Sound may be nil.
func Create(path string, video codecs.Codec, sound *codecs.MPEG4Audio, start time.Duration) (*Writer, error) {
	header := fmp4.Init{Tracks: []*fmp4.InitTrack{{ID: videoTrack, TimeScale: videoRate, Codec: video}}}
	if sound != nil {
		header.Tracks = append(header.Tracks, &fmp4.InitTrack{ID: soundTrack, TimeScale: uint32(sound.Config.SampleRate), Codec: sound})
	}
	var encoded seekablebuffer.Buffer
	if err := header.Marshal(&encoded); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path+Unfinished, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return &Writer{file: file, header: encoded.Bytes(), start: start, frameTime: videoRate / 25, sound: sound}, nil
}

func (w *Writer) ticks(at time.Duration, rate int) int64 {
	return ((at-w.start).Microseconds()*int64(rate) + 5e5) / 1e6
}

// Write adds a fragment. Its frames are in the order of decoding, and all are shown before those of the next.
func (w *Writer) Write(video, sound []Sample) error {
	w.fragments++
	part := fmp4.Part{SequenceNumber: w.fragments, Tracks: []*fmp4.PartTrack{w.videoPart(video)}}
	if track := w.soundPart(sound); len(track.Samples) > 0 {
		part.Tracks = append(part.Tracks, track)
	}
	var encoded seekablebuffer.Buffer
	if err := part.Marshal(&encoded); err != nil {
		return err
	}
	_, err := w.file.Write(append(w.header, encoded.Bytes()...))
	w.header = nil
	return err
}

// videoPart takes the times of showing, in rising order, for those of decoding, which RTP does not carry.
func (w *Writer) videoPart(frames []Sample) *fmp4.PartTrack {
	times := make([]int64, len(frames))
	for i, f := range frames {
		times[i] = w.ticks(f.Time, videoRate)
	}
	order := make([]int, len(frames))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return int(times[a] - times[b]) })
	for _, i := range order { // no two may be alike
		times[i] = max(times[i], w.videoEnd)
		w.videoEnd = times[i] + 1
	}
	track := &fmp4.PartTrack{ID: videoTrack, BaseTime: uint64(times[order[0]])}
	for i, f := range frames {
		if i+1 < len(frames) {
			w.frameTime = times[order[i+1]] - times[order[i]]
		}
		track.Samples = append(track.Samples, &fmp4.Sample{
			Duration: uint32(w.frameTime), PTSOffset: int32(times[i] - times[order[i]]), IsNonSyncSample: !f.Key, Payload: f.Data,
		})
	}
	return track
}

// soundPart lays frames end to end, as long as that keeps them within a tenth of a second of their times.
func (w *Writer) soundPart(frames []Sample) *fmp4.PartTrack {
	track := &fmp4.PartTrack{ID: soundTrack}
	if w.sound == nil {
		return track
	}
	rate, length := w.sound.Config.SampleRate, int64(1024)
	if w.sound.Config.FrameLengthFlag {
		length = 960
	}
	for _, f := range frames {
		at := w.ticks(f.Time, rate)
		if at < max(w.soundEnd-int64(rate/10), 0) {
			continue
		}
		if gap := at - w.soundEnd; gap > int64(rate/10) || w.soundEnd == 0 {
			if w.soundEnd = at; len(track.Samples) > 0 {
				track.Samples[len(track.Samples)-1].Duration += uint32(gap)
			}
		}
		if len(track.Samples) == 0 {
			track.BaseTime = uint64(w.soundEnd)
		}
		track.Samples, w.soundEnd = append(track.Samples, &fmp4.Sample{Duration: uint32(length), Payload: f.Data}), w.soundEnd+length
	}
	return track
}

// Close leaves the clip for Finish.
func (w *Writer) Close() error { return w.file.Close() }

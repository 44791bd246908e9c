package clipfile

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/codecs/mpeg4audio"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/mp4/codecs"
	"github.com/bluenviron/mediacommon/v2/pkg/formats/pmp4"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shown is when the frames of two fragments are, in tenths of a second, in the order of decoding.
var shown = [][]int{{0, 3, 1, 2}, {7, 5, 6, 8}}

// write leaves an unfinished clip, whose sound starts late and has a gap.
func write(t *testing.T) (path string) {
	const start = time.Hour
	path = filepath.Join(t.TempDir(), "clip.mp4")
	sound := &codecs.MPEG4Audio{Config: mpeg4audio.AudioSpecificConfig{Type: mpeg4audio.ObjectTypeAACLC, SampleRate: 8000, ChannelConfig: 1}}
	w, err := Create(path, &codecs.MJPEG{Width: 16, Height: 16}, sound, start)
	must(t, err)
	for i, fragment := range shown {
		var frames []Sample
		for _, n := range fragment {
			frames = append(frames, Sample{bytes.Repeat([]byte{byte(n)}, 10+n), start + time.Duration(n)*time.Second/10, n == 0})
		}
		at := start + time.Duration(50+600*i)*time.Millisecond
		must(t, w.Write(frames, []Sample{{Data: []byte("a"), Time: at}, {Data: []byte("b"), Time: at + 130*time.Millisecond}}))
	}
	must(t, w.Close())
	return path
}

func tracksOf(t *testing.T, path string) []*pmp4.Track {
	content, err := os.ReadFile(path)
	must(t, err)
	var p pmp4.Presentation
	must(t, p.Unmarshal(bytes.NewReader(content)))
	return p.Tracks
}

func TestAFinishedClipKeepsEachFramesBytesAndTime(t *testing.T) {
	path := write(t)
	length, err := Finish(path)
	if must(t, err); length != 900*time.Millisecond {
		t.Errorf("it lasts %v", length)
	}
	tracks, at := tracksOf(t, path), 0
	for i, n := range slices.Concat(shown...) {
		s := tracks[0].Samples[i]
		payload, err := s.GetPayload()
		if must(t, err); !bytes.Equal(payload, bytes.Repeat([]byte{byte(n)}, 10+n)) || at+int(s.PTSOffset) != n*videoRate/10 || s.IsNonSyncSample == (n == 0) {
			t.Errorf("frame %d is %v, at %d", n, payload, at+int(s.PTSOffset))
		}
		at += int(s.Duration)
	}
	if sound := tracks[1].Samples; len(sound) != 4 || sound[0].Duration != 1024 || sound[0].Duration+sound[1].Duration != 8000*6/10 {
		t.Errorf("the sound is %+v, %+v", sound[0], sound[1])
	}
	if again, err := Finish(path); again != 0 || err != nil {
		t.Errorf("a second time: %v, %v", again, err)
	}
}

func TestAClipThatIsCutAnywhereKeepsItsWholeFragments(t *testing.T) {
	path := write(t)
	content, err := os.ReadFile(path + Unfinished)
	must(t, err)
	var counts []int
	for cut := len(content) % 23; cut <= len(content); cut += 23 {
		_ = os.Remove(path)
		must(t, os.WriteFile(path+Unfinished, content[:cut], 0o600))
		frames := 0
		if _, err := Finish(path); !errors.Is(err, ErrEmpty) {
			must(t, err)
			frames = len(tracksOf(t, path)[0].Samples)
		}
		if left, _ := filepath.Glob(path + "*"); len(left) != min(frames, 1) {
			t.Fatalf("cut at %d: %v are left", cut, left)
		}
		counts = append(counts, frames)
	}
	if counts = slices.Compact(counts); !slices.Equal(counts, []int{0, 4, 8}) {
		t.Errorf("got %v frames", counts)
	}
}

func TestWithNoRoomForACopyAClipStaysInFragments(t *testing.T) {
	path := write(t)
	whole, err := os.ReadFile(path + Unfinished)
	must(t, err)
	must(t, os.WriteFile(path+Unfinished, append(slices.Clone(whole), "\x00\x00\x10\x00moof"...), 0o600))
	must(t, os.Symlink("/dev/full", path+Temporary))
	_, err = Finish(path)
	must(t, err)
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, whole) {
		t.Errorf("got %d bytes of %d, %v", len(got), len(whole), err)
	}
}

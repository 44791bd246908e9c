package media

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-gst/go-gst/gst"
)

func TestEveryContainerKeepsFramesAndSound(t *testing.T) {
	// The video outlasts the encoders' look-ahead, and one track ends early.
	input := film(t, `matroskamux name=mux ! filesink name=file
		videotestsrc num-buffers=60 ! video/x-raw,framerate=25/1,`+small+` ! avenc_ffv1 ! queue ! mux.
		audiotestsrc num-buffers=100 ! audioconvert ! vorbisenc ! queue ! mux.
		audiotestsrc num-buffers=20 ! audioconvert ! avenc_aac ! queue ! mux.`)
	const mpeg, raw = "audio/mpeg", "audio/x-raw"
	for extension, sounds := range map[string][]string{
		".mp4": {mpeg, mpeg}, ".MOV": {mpeg, mpeg}, ".avi": {raw, raw}, ".ts": {mpeg, mpeg},
		".mkv": {mpeg, "audio/x-vorbis"}, ".webm": {"audio/x-opus", "audio/x-vorbis"}, ".y4m": nil,
	} {
		t.Run(extension, func(t *testing.T) {
			output, notices := convert(t, input, extension)
			got := inspect(t, output)
			slices.Sort(got.sounds)
			if len(got.pictures) != 60 || got.info.Format != "I420" || !slices.Equal(got.sounds, sounds) {
				t.Errorf("%d frames of %s with %v; want 60 of I420 with %v", len(got.pictures), got.info.Format, got.sounds, sounds)
			}
			undated, copied := extension == ".avi" || extension == ".ts", extension == ".mkv" || extension == ".avi" || sounds == nil
			if strings.Contains(notices, "date") != undated || strings.Contains(notices, "encoded again") == copied {
				t.Errorf("notices %q", notices)
			}
		})
	}
}

func TestFormatIsKeptOrTheLossIsSaid(t *testing.T) {
	for _, c := range []struct {
		fields, extension, format string
		width                     int
		notice                    string
	}{
		{"format=I420_10LE,width=64,height=48", ".mp4", "I420_10LE", 64, ""},
		{"format=Y444_12LE,width=64,height=48", ".mp4", "I420_10LE", 64, "holds 10 of the video's 12 bits"},
		{"format=Y444_12LE,width=65,height=47", ".mkv", "Y444_12LE", 65, ""},
		{"format=GRAY16_LE,width=64,height=48", ".mkv", "GRAY16_LE", 64, ""},
		{"format=BGRx,width=64,height=48", ".mp4", "I420", 64, "4:2:0"},
		{"format=I420,width=65,height=47", ".mp4", "I420", 64, "cropped to 64x46"},
	} {
		output, notices := convert(t, filmFrames(t, c.fields), c.extension)
		got := inspect(t, output).info
		if got.Format != c.format || got.Width != c.width || !strings.Contains(notices, c.notice) || c.notice == "" && notices != "" {
			t.Errorf("%s to %s: %s, %d wide, notices %q; want %s, %d, %q", c.fields, c.extension, got.Format, got.Width, notices, c.format, c.width, c.notice)
		}
	}
}

func TestY4MIsExactAtOddSizes(t *testing.T) {
	input := filmFrames(t, "format=I420,width=67,height=45")
	output, _ := convert(t, input, ".y4m")
	if !reflect.DeepEqual(inspect(t, output).pictures, inspect(t, input).pictures) {
		t.Error("the frames changed")
	}
}

func TestInterlacedStaysInterlaced(t *testing.T) {
	input := film(t, "videotestsrc num-buffers=4 ! video/x-raw,"+small+",interlace-mode=interleaved,field-order=top-field-first ! y4menc ! filesink name=file")
	for _, extension := range []string{".mp4", ".y4m"} {
		if output, _ := convert(t, input, extension); !inspect(t, output).info.interlaced {
			t.Errorf("%s is progressive", extension)
		}
	}
}

func TestRotationIsAppliedOnce(t *testing.T) {
	// The top 16 rows are white, so a clockwise turn puts white on the right.
	input := film(t, `videotestsrc num-buffers=3 pattern=black ! video/x-raw,format=I420,width=64,height=32 !
		videobox top=-16 fill=white ! x264enc ! mp4mux ! filesink name=file`)
	// The track's matrix, 44 bytes after the name of its header, says how to turn it.
	file, err := os.ReadFile(input)
	must(t, err)
	_, err = binary.Encode(file[bytes.Index(file, []byte("tkhd"))+44:], binary.BigEndian, []int32{0, 1 << 16, 0, -1 << 16, 0, 0})
	must(t, err)
	must(t, os.WriteFile(input, file, 0o600))

	for _, extension := range []string{".mp4", ".mkv"} {
		output, _ := convert(t, input, extension)
		got := inspect(t, output)
		if row := got.pictures[0].Row(32); got.info.Width != 48 || got.orientation != "" || row[4] > 50 || row[44] < 200 {
			t.Errorf("%s: %d wide, tagged %q, with a middle row of %v", extension, got.info.Width, got.orientation, row)
		}
	}
}

func TestStuckTimestampsAdvance(t *testing.T) {
	p, err := newPipeline("", nil)
	must(t, err)
	defer p.close()
	c, err := p.add(element("videotestsrc", "num-buffers", "3"), capsFilter("video/x-raw,%s", small), frameSink)
	must(t, err)
	c[0].GetStaticPad("src").AddProbe(gst.PadProbeTypeBuffer, func(_ *gst.Pad, info *gst.PadProbeInfo) gst.PadProbeReturn {
		info.GetBuffer().SetPresentationTimestamp(0)
		info.GetBuffer().SetDuration(gst.ClockTimeNone)
		return gst.PadProbeOK
	})
	advanceTimestamps(c.last().GetStaticPad("sink"), Ratio{10, 1})
	must(t, p.play(t.Context()))
	for i := range gst.ClockTime(3) {
		frame, release, err := p.pull(t.Context(), c.last())
		must(t, err)
		if got := frame.Buffer.PresentationTimestamp(); got != i*1e8 {
			t.Errorf("frame %d is at %v", i, got)
		}
		release()
	}
}

func TestFailuresGiveOneLineAndNoFile(t *testing.T) {
	video := filmFrames(t, small)
	garbage := filepath.Join(t.TempDir(), "garbage")
	must(t, os.WriteFile(garbage, bytes.Repeat([]byte{0x01, 0xfe, 0x07}, 999), 0o600))
	animation := filepath.Join(t.TempDir(), "animation")
	must(t, os.WriteFile(animation, []byte("GIF89a\x01\x00\x01\x00"), 0o600))
	identity := element("identity")
	for _, c := range []struct {
		input, output string
		filter        Element
		want          string
	}{
		{"absent.mp4", "out.mkv", identity, "absent.mp4: no such file"},
		{"file://absent.mp4", "out.mkv", identity, "file://absent.mp4: no such file"},
		{video, "out.xyz", identity, Extensions},
		{animation, "out.mkv", identity, "animation: "},
		{garbage, "out.mkv", identity, "garbage: neither a picture nor a video"},
		{film(t, "audiotestsrc num-buffers=5 ! wavenc ! filesink name=file"), "out.mkv", identity, "no video stream"},
		{"nonsense://localhost/a?passphrase=secret&b=c", "out.mkv", identity, "nonsense://localhost/a?passphrase=xxxxx&b=c: GStreamer has no"},
		{"nonsense://name:secret@localhost/a", "out.mkv", identity, "nonsense://name:xxxxx@localhost/a: GStreamer has no"},
		{video, "out.y4m", element("identity", "error-after", "5"), "identity: Failed after iterations"},
		{video, "out.y4m", element("absent"), "element absent is missing"},
		{filmFrames(t, "format=I420,width=1,height=1"), "out.webm", identity, "too small"},
	} {
		dir := t.TempDir()
		wantError(t, Transcode(t.Context(), c.input, filepath.Join(dir, c.output), through(c.filter), Observer{}), c.want)
		wantNoFiles(t, dir)
	}
}

func TestMissingDecoderNamesItsPackage(t *testing.T) {
	input := filmFrames(t, small)
	decoder, err := gst.GetRegistry().LookupFeature("avdec_ffv1")
	must(t, err)
	defer decoder.SetPluginRank(gst.Rank(decoder.GetPluginRank()))
	decoder.SetPluginRank(gst.RankNone)
	err = Transcode(t.Context(), input, filepath.Join(t.TempDir(), "out.y4m"), through(element("identity")), Observer{})
	wantError(t, err, "decoder; install gstreamer1.0-libav")
}

func TestEveryFactoryHasAPackage(t *testing.T) {
	for _, c := range containers[:len(containers)-1] {
		for _, factory := range c.factories() {
			wantError(t, missingElement(factory), "; install gstreamer1.0-")
		}
	}
}

func TestFullDisk(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no /dev/full")
	}
	p, err := newPipeline("in.mp4", nil)
	must(t, err)
	defer p.close()
	p.output = "out.mp4"
	_, err = p.add(element("videotestsrc", "num-buffers", "3"), element("filesink", "name", outputName, "location", "/dev/full"))
	must(t, err)
	for err = p.play(t.Context()); err == nil && !p.ended; {
		err = p.poll(t.Context(), tick)
	}
	wantError(t, err, "out.mp4: no space left on device; free some space")
}

func TestCancellationLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := Transcode(ctx, filmFrames(t, small), filepath.Join(dir, "out.webm"), through(element("identity")), Observer{Progress: func(int, float64) { cancel() }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantNoFiles(t, dir)
}

package pipelines_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mgvision/mgvision/pipelines"
)

var fileSeeds = flag.Int("files", 24, "how many random files TestOnlyThePicturesChange makes")

// unchanged sends a file through mgdenoise at no strength, and returns the notices.
func unchanged(t *testing.T, in, out, codec string) (notices string) {
	t.Helper()
	check(t, pipelines.Denoise(t.Context(), in, out, pipelines.DenoiseOptions{
		Properties: map[string]string{"strength": "0"}, Codec: codec, Notice: func(line string) { notices += line + "\n" },
	}))
	return notices
}

// chart is a source of six patches whose corner flashes at 1.2 s, and hum one of sound with a beep then.
const (
	chart = "color=0x0a0a0a:s=96x64:d=2:r=%s,format=rgb24,drawbox=32:0:32:32:0x808080:t=fill,drawbox=64:0:32:32:0xf5f5f5:t=fill," +
		"drawbox=0:32:32:32:0xc03020:t=fill,drawbox=32:32:32:32:0x30b040:t=fill,drawbox=64:32:32:32:0x2040c0:t=fill," +
		"drawbox=0:0:8:8:white:t=fill:enable='gte(t,1.2)'"
	hum = "aevalsrc='sin(3000*t)*(0.1+0.7*between(t,1.2,1.3))':d=2:s=%s"
)

type videoKind struct {
	encoder         string
	pixels, formats []string
}

var videoKinds = []videoKind{
	{"libx264 -g 250 -sc_threshold 0", []string{"yuv420p", "yuvj420p", "yuv420p10le", "yuv422p", "yuv444p"}, []string{".mp4", ".mov", ".mkv", ".ts"}},
	{"libx265 -x265-params log-level=none", []string{"yuv420p", "yuv420p10le", "yuv422p10le", "gray"}, []string{".mp4", ".mkv", ".ts"}},
	{"libvpx-vp9 -cpu-used 8", []string{"yuv420p", "yuv420p10le"}, []string{".webm", ".mkv"}},
	{"ffv1", []string{"gray", "gray16le", "yuv420p", "yuv422p10le", "yuv444p12le", "bgr0", "gbrp10le"}, []string{".mkv", ".avi"}},
	{"prores_ks", []string{"yuv422p10le"}, []string{".mov"}},
	{"mjpeg -q:v 2", []string{"yuvj420p", "yuvj422p"}, []string{".avi", ".mov"}},
	{"png", []string{"gray", "rgb24"}, []string{".mov"}},
	{"rawvideo", []string{"bgr24", "gray", "yuv420p"}, []string{".avi"}},
	{"mpeg2video -q:v 2", []string{"yuv420p"}, []string{".ts", ".mkv"}},
}

var (
	soundsOf = map[string][]string{
		".mp4": {"aac", "ac3", "libmp3lame"}, ".mov": {"aac", "pcm_s16le", "pcm_s24le"}, ".mkv": {"aac", "flac", "libopus", "ac3", "pcm_s16le"},
		".webm": {"libopus", "libvorbis"}, ".avi": {"pcm_s16le", "libmp3lame"}, ".ts": {"aac", "mp2", "ac3"},
	}
	outputs = []string{
		".mp4", ".mp4", ".mp4 h265", ".mp4 av1", ".mp4 vp9", ".mov", ".mov prores", ".mkv", ".mkv", ".mkv ffv1", ".mkv prores", ".mkv av1",
		".webm", ".avi", ".avi", ".ts", ".ts h265", ".y4m",
	}
)

// randomVideo makes a file, and returns its path and how it was made.
func randomVideo(t *testing.T, random *rand.Rand) (path, recipe string) {
	t.Helper()
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	kind := videoKinds[max(random.IntN(len(videoKinds)+3)-3, 0)]
	pixels, format := pick(kind.pixels...), pick(kind.formats...)
	filters, tags := "null", ""
	if strings.HasPrefix(pixels, "yuv") && pixels[3] != 'j' && format != ".avi" {
		switch pick("untagged", "709", "full") {
		case "709":
			filters, tags = "scale=out_color_matrix=bt709,setparams=colorspace=bt709", "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv"
		case "full":
			if strings.HasPrefix(kind.encoder, "lib") || kind.encoder == "ffv1" {
				filters, tags = "scale=out_range=pc", "-color_range pc"
			}
		}
	}
	timing, videoDelay, soundDelay := "steady", "0", "0"
	if format != ".avi" {
		timing = pick("steady", "variable", "late sound", "late picture", "trimmed")
	}
	switch timing {
	case "variable":
		filters += ",select='lt(t,0.5)+not(mod(n,6))'"
	case "late sound":
		soundDelay = "0.4"
	case "late picture":
		videoDelay = "0.4"
	}
	path = filepath.Join(t.TempDir(), "in"+format)
	rate, sound := pick("25", "30000/1001", "24", "50"), pick(soundsOf[format]...)
	soundRate := pick("44100", "48000")
	ffmpeg(t, fmt.Sprintf("-itsoffset %s -f lavfi -i "+chart+" -itsoffset %s -f lavfi -i "+hum+" -fps_mode passthrough -vf %s -pix_fmt %s %s -c:v %s -c:a %s %s",
		videoDelay, rate, soundDelay, soundRate, filters, pixels, tags, kind.encoder, sound, path))
	if timing == "trimmed" && (format == ".mp4" || format == ".mov") {
		whole := path
		path = filepath.Join(filepath.Dir(whole), "trimmed"+format)
		ffmpeg(t, "-ss 0.7 -i "+whole+" -c copy "+path)
	}
	return path, fmt.Sprintf("%s, %s %s %s at %s, %s at %s, %s", format, kind.encoder, pixels, tags, rate, sound, soundRate, timing)
}

func TestOnlyThePicturesChange(t *testing.T) {
	for seed := range *fileSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			in, recipe := randomVideo(t, random)
			format, codec, _ := strings.Cut(outputs[seed%len(outputs)], " ")
			out := filepath.Join(filepath.Dir(in), "out"+format)
			t.Logf("%s, to %s %s", recipe, format, codec)
			notices := unchanged(t, in, out, codec)
			want, got := play(t, in, true), play(t, out, format != ".y4m")
			if !strings.Contains(notices, "the colors are") {
				wantSameColors(t, got, want)
			}
			wantSameFrames(t, got, want, format == ".avi" || format == ".y4m")
			if format != ".y4m" {
				wantSameSound(t, got, want, format == ".avi", strings.HasSuffix(recipe, "trimmed"))
			}
		})
	}
}

func wantSameColors(t *testing.T, got, want played) {
	t.Helper()
	if !slices.EqualFunc(got.patches(), want.patches(), func(a, b byte) bool { return max(a, b)-min(a, b) <= 4 }) {
		t.Errorf("the colors are %v; want %v", got.patches(), want.patches())
	}
}

func wantSameFrames(t *testing.T, got, want played, fixedRate bool) {
	t.Helper()
	if fixedRate {
		// Frames are repeated to fill the gaps, so only the times at which the picture changes compare.
		if left, wanted := got.times[len(got.times)-1]-got.flash(), want.times[len(want.times)-1]-want.flash(); !(math.Abs(left-wanted) < 0.13) {
			t.Errorf("the last frame comes %.3f s after the flash; want %.3f", left, wanted)
		}
		return
	}
	if !slices.EqualFunc(got.times[1:], want.times[1:], func(a, b float64) bool { return math.Abs(a-got.flash()-b+want.flash()) < 0.003 }) {
		t.Errorf("%d frames at %v; want %d at %v", len(got.times), got.times, len(want.times), want.times)
	}
}

func wantSameSound(t *testing.T, got, want played, fixedRate, trimmed bool) {
	t.Helper()
	marks := func(p played) []float64 {
		start, end := p.heard(1500)
		beep, _ := p.heard(12000)
		return []float64{start - p.flash(), beep - p.flash(), end - p.flash()}
	}
	have, wanted, slack := marks(got), marks(want), 0.035
	if fixedRate {
		slack += 0.02 // the flash moves to the nearest frame
	}
	if trimmed && have[0] > wanted[0] {
		have[0] = max(have[0]-0.1, wanted[0]) // the first packets lack those before the cut
	}
	if !slices.EqualFunc(have, wanted, func(a, b float64) bool { return math.Abs(a-b) < slack }) {
		t.Errorf("the sound starts, beeps and ends at %.3f s from the flash; want %.3f", have, wanted)
	}
}

func TestATrimmedFileFromAServerGetsANotice(t *testing.T) {
	t.Chdir(t.TempDir())
	server := httptest.NewServer(http.FileServer(http.Dir(".")))
	defer server.Close()
	ffmpeg(t, fmt.Sprintf("-f lavfi -i "+chart+" -f lavfi -i "+hum+" -pix_fmt yuv420p -sc_threshold 0 whole.mp4", "25", "48000"))
	for start, warned := range map[string]bool{"0": false, "0.6": true} {
		ffmpeg(t, "-ss "+start+" -i whole.mp4 -c copy -movflags +faststart in.mp4")
		if notices := unchanged(t, server.URL+"/in.mp4", "out.mp4", "") + unchanged(t, "in.mp4", "out.mp4", ""); strings.Count(notices, "trimmed") == 1 != warned {
			t.Errorf("from %s s: notices %q", start, notices)
		}
	}
}

func TestTracksChaptersAndTagsAreKept(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("words.srt", []byte("1\n00:00:00,500 --> 00:00:01,000\nTom & Jerry > 1\n\n2\n00:00:01,400 --> 00:00:01,800\nTschüß\n"), 0o600))
	check(t, os.WriteFile("chapters.txt", []byte(";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=10\ntitle=One\n"+
		"[CHAPTER]\nTIMEBASE=1/10\nSTART=10\nEND=20\ntitle=Twö\n"), 0o600))
	outline := func(path string) string {
		p := probe(t, path, "-show_format -show_streams -show_chapters")
		text := fmt.Sprintln(p.Format.Tags["creation_time"], p.Format.Tags["title"]+p.Format.Tags["TITLE"], p.Chapters)
		for _, s := range p.Streams {
			if s.Type == "audio" || s.Type == "subtitle" {
				text += fmt.Sprintln(s.Type, s.Tags["language"], s.Type == "audio" && s.Disposition.Default == 1)
			}
		}
		return text + string(ffmpeg(t, "-i "+path+" -map 0:s? -c:s text -f srt -"))
	}
	for _, c := range [][3]string{
		{"in.mkv", "srt", "out.mkv"}, {"in.mkv", "ass", "out.mkv"}, {"in.mkv", "srt", "out.mp4"}, {"in.mp4", "mov_text", "out.mp4"}, {"in.mov", "mov_text", "out.mkv"},
	} {
		ffmpeg(t, "-f lavfi -i "+fmt.Sprintf(chart, "25")+" -f lavfi -i sine=d=2 -i words.srt -i chapters.txt -map 0 -map 1 -map 1 -map 2 -map_chapters 3 "+
			"-pix_fmt yuv420p -c:a pcm_s16le -c:a ac3 -disposition:a:0 0 -disposition:a:1 default -metadata:s:a:0 language=eng -metadata:s:a:1 language=spa "+
			"-metadata:s:s:0 language=fin -metadata title=Día -metadata creation_time=2021-06-05T04:03:02Z -c:s "+c[1]+" "+c[0])
		if notices := unchanged(t, c[0], c[2], ""); outline(c[2]) != outline(c[0]) || notices != "" {
			t.Errorf("%v: got\n%s%swant\n%s", c, outline(c[2]), notices, outline(c[0]))
		}
	}
}

func TestTagsAreKeptOrGetANotice(t *testing.T) {
	t.Chdir(t.TempDir())
	server := httptest.NewServer(http.FileServer(http.Dir(".")))
	defer server.Close()
	const (
		stale = "-metadata:s:a:1 BPS-eng=7 -metadata:s:a:1 _STATISTICS_WRITING_APP=marker -metadata:s:v handler_name=marker"
		mood  = "-metadata:s:a:1 MOOD=marker"
		name  = "-metadata:s:a:1 title=marker"
		role  = "-disposition:a:1 comment" // which an MP4 holds among the track's tags
	)
	for _, c := range []struct{ in, tags, out, wantTrack, wantNotice string }{
		{"in.mkv", mood, "out.mkv", "MOOD:marker", ""},
		{"in.mkv", mood, "out.webm", "MOOD:marker", ""},
		{"in.mkv", mood, "out.mp4", "", "the tracks' tags"},
		{"in.mkv", mood, "out.ts", "", "the tracks' tags"},
		{"in.mkv", stale, "out.mkv", "", ""},
		{"in.mkv", stale, "out.mp4", "", ""},
		{"in.mp4", stale, "out.mkv", "", ""},
		{"in.mp4", name, "out.mkv", "title:marker", ""},
		{"in.mp4", role, "out.mov", "Comment:1", ""},
		{"in.mp4", role, "out.mkv", "", "the tracks' tags"},
		{"in.mkv", "-metadata artist=A -metadata comment=B", "out.mp4", "", ""},
		{"in.mkv", "-metadata MOOD=A", "out.mp4", "", "the file's tags"},
		{"in.mp4", "-metadata location=+48.2+016.4/", "out.mkv", "", "the file's tags"},
		{"in.mp4", "-metadata title=A", "out.ts", "", "the file's tags"},
		{server.URL + "/in.mkv", mood, "out.mkv", "", "give it as a file"},
	} {
		// The second video is left out, so the tracks change their numbers.
		ffmpeg(t, "-f lavfi -i color=s=32x32:d=0.2 -f lavfi -i sine=d=0.2 -map 0 -map 0 -map 1 -map 1 -c:a ac3 "+c.tags+" "+filepath.Base(c.in))
		notices := unchanged(t, c.in, c.out, "")
		if !strings.Contains(notices, c.wantNotice) || c.wantNotice == "" && strings.Contains(notices, "tags") {
			t.Errorf("%v: notices %q", c, notices)
		}
		for i, s := range probe(t, c.out, "-show_streams").Streams {
			track := fmt.Sprintf("%+v", s)
			if i == 2 && c.wantTrack != "" {
				if !strings.Contains(track, c.wantTrack) {
					t.Errorf("%v: the last track is %s", c, track)
				}
			} else if strings.Contains(track, "marker") {
				t.Errorf("%v: track %d is %s", c, i, track)
			}
		}
	}
}

func TestHDRKeepsItsLightLevels(t *testing.T) {
	t.Chdir(t.TempDir())
	light := func(path string) string {
		p := probe(t, path, "-show_streams -show_frames -read_intervals %+#1")
		levels := map[string]any{}
		for _, side := range p.Frames[0].SideData {
			for _, key := range []string{"max_luminance", "min_luminance", "red_x", "max_content", "max_average"} {
				if value, found := side[key]; found {
					levels[key] = value
				}
			}
		}
		return fmt.Sprint(p.Streams[0].Pixels, p.Streams[0].Transfer, levels)
	}
	for _, c := range [][2]string{{"in.mp4", "out.mp4"}, {"in.mkv", "out.mkv"}, {"in.ts", "out.mov"}, {"in.mov", "out.ts"}} {
		ffmpeg(t, "-f lavfi -i testsrc2=s=96x64:d=0.2 -pix_fmt yuv420p10le -color_primaries bt2020 -color_trc smpte2084 -colorspace bt2020nc -c:v libx265 "+
			"-x265-params log-level=none:max-cll=1000,400:master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50) "+c[0])
		if unchanged(t, c[0], c[1], ""); light(c[1]) != light(c[0]) {
			t.Errorf("%v: got %s; want %s", c, light(c[1]), light(c[0]))
		}
	}
}

func TestPixelsThatGStreamerLacksAreReadOrRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, options := range []string{"ffv1 -pix_fmt gbrp16le", "ffv1 -pix_fmt gray10le", "libx265 -x265-params log-level=none -pix_fmt gray12le"} {
		ffmpeg(t, "-f lavfi -i "+fmt.Sprintf(chart, "5")+" -c:v "+options+" in.mkv")
		err := pipelines.Denoise(t.Context(), "in.mkv", "out.mkv", pipelines.DenoiseOptions{Properties: map[string]string{"strength": "0"}})
		if err == nil {
			wantSameColors(t, play(t, "out.mkv", false), play(t, "in.mkv", false))
		} else if name := options[strings.LastIndex(options, " ")+1:]; !strings.Contains(err.Error(), name) {
			t.Errorf("got %v; want a refusal that names %s", err, name)
		}
	}
}

func TestY4MIsExactAtEveryDepth(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, pixels := range strings.Fields(`gray gray10le gray12le gray16le yuv420p yuvj420p yuv422p yuv444p yuv420p9le yuv420p10le
		yuv422p10le yuv444p12le yuv420p14le yuv420p16le yuv422p16le yuv444p16le`) {
		ffmpeg(t, "-f lavfi -i testsrc2=s=68x46:d=0.12 -strict -1 -pix_fmt "+pixels+" in.y4m")
		if notices := unchanged(t, "in.y4m", "out.y4m", ""); !slices.Equal(ffmpeg(t, "-i in.y4m -f framecrc -"), ffmpeg(t, "-i out.y4m -f framecrc -")) || notices != "" {
			t.Errorf("%s changed; notices %q", pixels, notices)
		}
	}
}

func TestCodecsAndQualities(t *testing.T) {
	t.Chdir(t.TempDir())
	ffmpeg(t, "-f lavfi -i testsrc2=s=96x64:d=0.2,noise=alls=20:allf=t -strict -1 -pix_fmt yuv422p10le in.y4m")
	for codec, want := range map[string]string{
		"h264": "h264 yuv420p", "h265": "hevc yuv420p10le", "av1": "av1 yuv420p", "vp9": "vp9 yuv420p", "prores": "prores yuv422p10le", "ffv1": "ffv1 yuv422p10le",
	} {
		var sizes []int64
		for _, quality := range []int{10, 95} {
			check(t, pipelines.Denoise(t.Context(), "in.y4m", "out.mkv", pipelines.DenoiseOptions{
				Properties: map[string]string{"strength": "0"}, Codec: codec, Quality: quality,
			}))
			sizes = append(sizes, must(os.Stat("out.mkv")).Size())
		}
		if s := probe(t, "out.mkv", "-show_streams").Streams[0]; !strings.HasPrefix(s.Codec+" "+s.Pixels, want) || sizes[0] < sizes[1] != (codec != "ffv1") {
			t.Errorf("%s: got %s %s in %v bytes; want %s", codec, s.Codec, s.Pixels, sizes, want)
		}
	}
}

func TestRareFormatsKeepTheirLook(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range [][3]string{
		{"", "in.gif", "out.gif"}, {"-pix_fmt yuv411p", "in.y4m", "out.y4m"}, {"", "in.gif", "out.mkv"}, {"-frames:v 1 -quality 100", "in.webp", "out.png"},
		{"-c:v rawvideo -pix_fmt bgr24 -aspect 3", "in.avi", "out.mp4"},
	} {
		filters := map[string]string{"in.gif": ",split[a][b];[a]palettegen[p];[b][p]paletteuse"}[c[1]]
		ffmpeg(t, "-f lavfi -i "+fmt.Sprintf(chart, "10")+filters+" "+c[0]+" "+c[1])
		unchanged(t, c[1], c[2], "")
		got, want := play(t, c[2], false), play(t, c[1], false)
		if wantSameColors(t, got, want); !slices.Equal(got.times, want.times) {
			t.Errorf("%v: frames at %v; want %v", c, got.times, want.times)
		}
	}
}

package pipelines_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func run(t *testing.T, program, arguments string) []byte {
	t.Helper()
	var complaints bytes.Buffer
	command := exec.CommandContext(t.Context(), program, append([]string{"-v", "error"}, strings.Fields(arguments)...)...)
	command.Stderr = &complaints
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s %s: %v: %s", program, arguments, err, &complaints)
	}
	return out
}

func ffmpeg(t *testing.T, arguments string) []byte {
	t.Helper()
	return run(t, "ffmpeg", "-nostdin -y "+arguments)
}

// probed is what ffprobe says of a file.
type probed struct {
	Format   struct{ Tags map[string]string }
	Chapters []struct {
		Start string `json:"start_time"`
		Tags  map[string]string
	}
	Streams []struct {
		Type        string `json:"codec_type"`
		Codec       string `json:"codec_name"`
		Pixels      string `json:"pix_fmt"`
		Transfer    string `json:"color_transfer"`
		Disposition struct{ Default, Forced, Comment int }
		Tags        map[string]string
	}
	Frames []struct {
		SideData []map[string]any `json:"side_data_list"`
	}
}

func probe(t *testing.T, path, what string) (p probed) {
	t.Helper()
	check(t, json.Unmarshal(run(t, "ffprobe", "-of json "+what+" "+path), &p))
	return p
}

// played is what a player shows and plays of a file.
type played struct {
	times  []float64 // of the frames, in seconds from the start
	frames [][]byte  // RGB, of playedWidth by playedHeight
	sound  []int16   // at playedRate, from the start
}

const playedWidth, playedHeight, playedRate = 96, 64, 8000

func play(t *testing.T, path string, withSound bool) (p played) {
	t.Helper()
	const exact = " -fps_mode passthrough -enc_time_base 1/1000 -vf scale=96:64:flags=area+accurate_rnd+full_chroma_int -pix_fmt rgb24 "
	arguments := "-i " + path + " -map 0:v:0" + exact + "-f framecrc - -map 0:v:0" + exact + "-f rawvideo " + path + ".rgb"
	if withSound {
		arguments += " -map 0:a:0 -af aresample=8000:async=1:min_hard_comp=0.01:first_pts=0 -ac 1 -f s16le " + path + ".pcm"
	}
	for line := range strings.Lines(string(ffmpeg(t, arguments))) {
		if !strings.HasPrefix(line, "#") {
			p.times = append(p.times, must(strconv.ParseFloat(strings.TrimSpace(strings.Split(line, ",")[2]), 64))/1000)
		}
	}
	p.frames = slices.Collect(slices.Chunk(must(os.ReadFile(path+".rgb")), 3*playedWidth*playedHeight))
	if withSound {
		data := must(os.ReadFile(path + ".pcm"))
		p.sound = make([]int16, len(data)/2)
		must(binary.Decode(data, binary.LittleEndian, p.sound))
	}
	return p
}

// flash returns when the picture's top left corner turns white.
func (p played) flash() float64 {
	if i := slices.IndexFunc(p.frames, func(frame []byte) bool { return frame[1] > 128 }); i >= 0 {
		return p.times[i]
	}
	return math.NaN()
}

// heard returns when the sound first and last exceeds a level.
func (p played) heard(level int16) (first, last float64) {
	first = math.NaN()
	for i, sample := range p.sound {
		if sample > level {
			if last = float64(i) / playedRate; math.IsNaN(first) {
				first = last
			}
		}
	}
	return first, last
}

// patches returns the color at the middle of each of the first frame's patches of 32 by 32.
func (p played) patches() (colors []byte) {
	for y := 16; y < playedHeight; y += 32 {
		for x := 16; x < playedWidth; x += 32 {
			colors = append(colors, p.frames[0][3*(y*playedWidth+x):][:3]...)
		}
	}
	return colors
}

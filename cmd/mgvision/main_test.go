package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/urfave/cli/v2"

	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/files/picture"
	"github.com/mgvision/mgvision/internal/gst/gstbridge"
)

// asTool makes the test binary act as the tool, for tests that need a process.
const asTool = "MGVISION_TEST_AS_TOOL"

func TestMain(m *testing.M) {
	if err := setUpNVIDIA(); err != nil {
		log.Fatal(err)
	}
	if os.Getenv(asTool) != "" {
		main()
	}
	m.Run()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tool(t *testing.T, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	status = run(t.Context(), append([]string{"mgvision"}, args...), &out, &errs)
	return status, out.String(), errs.String()
}

// process returns the tool as a command of its own, run after a line of shell.
func process(t *testing.T, shell string, args ...string) (*exec.Cmd, *strings.Builder) {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-c", shell + `; exec "$0" "$@"`, self}, args...)...)
	cmd.Env = append(os.Environ(), asTool+"=1")
	stderr := new(strings.Builder)
	cmd.Stderr = stderr
	return cmd, stderr
}

// grain returns bytes that look like noise.
func grain(count int) []byte {
	pix := make([]byte, count)
	for i := range pix {
		pix[i] = byte(100 + uint32(i*i)*2654435761>>27)
	}
	return pix
}

var (
	pgm       = append([]byte("P5\n256 256\n255\n"), grain(256*256)...)
	y4mHeader = []byte("YUV4MPEG2 W128 H96 F25:1 Ip A1:1 C420\n")
	y4mFrame  = append([]byte("FRAME\n"), grain(128*96*3/2)...)
	y4m       = slices.Concat(y4mHeader, bytes.Repeat(y4mFrame, 5))
)

// workIn moves to a new folder that holds in.pgm, in.y4m and the empty folder out.
func workIn(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("in.pgm", pgm, 0o600))
	must(t, os.WriteFile("in.y4m", y4m, 0o600))
	must(t, os.Mkdir("out", 0o700))
}

func outputs() []string {
	names, _ := filepath.Glob("out/*") // the pattern is valid
	return names
}

func TestFlagsFirst(t *testing.T) {
	app := &cli.App{Commands: []*cli.Command{{
		Name:  "do",
		Flags: []cli.Flag{&cli.StringFlag{Name: "sigma", Aliases: []string{"s"}}, &cli.BoolFlag{Name: "temporal"}},
	}}}
	for line, want := range map[string]string{
		"do a --sigma -1 b":       "do --sigma=-1 -- a b",
		"do a b -s=2 --temporal":  "do -s=2 --temporal -- a b",
		"do --temporal a b":       "do --temporal -- a b",
		"do --temporal false a b": "do --temporal=false -- a b",
		"do a -- --sigma b":       "do -- a --sigma b",
		"do a b --sigma":          "do --sigma",
		"do a b --help":           "do --help",
		"other a --sigma 1":       "other a --sigma 1",
	} {
		if got := strings.Join(flagsFirst(app, strings.Fields("tool "+line))[1:], " "); got != want {
			t.Errorf("%q became %q, want %q", line, got, want)
		}
	}
}

func TestVersion(t *testing.T) {
	if status, stdout, _ := tool(t, "--version"); status != 0 || !strings.Contains(stdout, elements.Version) {
		t.Errorf("status %d, output %q", status, stdout)
	}
}

func TestEveryPropertyIsAFlagThatTakesItsDefault(t *testing.T) {
	workIn(t)
	for factory, line := range map[string]string{"mgdenoise": "denoise in.pgm out/a.png", "mgflow": "flow in.pgm in.pgm -o out/a.png"} {
		args := strings.Fields(line)
		_, help, _ := tool(t, args[0], "--help")
		properties, err := gstbridge.DescribeProperties(factory)
		must(t, err)
		for _, p := range properties {
			if !strings.Contains(help, "--"+p.Name+" ") {
				t.Errorf("the help of %s lacks --%s", args[0], p.Name)
			}
			args = append(args, "--"+p.Name, p.Default)
		}
		if status, stdout, stderr := tool(t, args...); status != 0 || stdout != "out/a.png\n" || stderr != "" {
			t.Errorf("%q: status %d, output %q, errors %q", args, status, stdout, stderr)
		}
	}
}

func TestFlowPrintsItsFilesAndErrors(t *testing.T) {
	workIn(t)
	for _, c := range [][2]string{
		{"flow -o out/a.flo in.pgm in.pgm", "out/a.flo\n"},
		{"flow in.pgm in.pgm --truth out/a.flo", "endpoint error  0.000 px\nangular error   0.000 degrees\nknown pixels    65536\n"},
		{"flow in.y4m -o out/%d.flo --grid-size 4", "out/0.flo\nout/1.flo\nout/2.flo\nout/3.flo\n"},
	} {
		if status, stdout, stderr := tool(t, strings.Fields(c[0])...); status != 0 || stdout != c[1] || stderr != "" {
			t.Errorf("%s: status %d, output %q, errors %q", c[0], status, stdout, stderr)
		}
	}
}

func TestTrainAndMatchPrintTheirResults(t *testing.T) {
	workIn(t)
	for path, content := range map[string][]byte{"d/grain/1.pgm": pgm, "d/clip/1.y4m": y4m} {
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, content, 0o600))
	}
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"train d -o m.eigen --size 64X48 --components 0 --preview out/p.png", 0,
			`^model +m.eigen \(2 labels, from 6 pictures\)\npreview +out/p.png\nheld out +of 5 pictures, 5 \(100.0%\).*\nclosest .*\n$`},
		{"match in.pgm --model m.eigen", 0, `^FILE +LABEL +ERROR.*\nin.pgm +grain +0.000 .* grain/1.pgm\n$`},
		{"match absent in.y4m --model m.eigen --hold-time 1.5s", exitFailure, `^FILE +START +END .*\nin.y4m +0:00:00.000 +0:00:00.200 +clip .*\n$`},
		{"match in.pgm --model m.eigen --region 0,0,0.1,0.1 --threshold 0", 0, `in.pgm +\(unknown\) `},
		{"match --json in.pgm in.y4m --model m.eigen", 0,
			`^{"file":"in.pgm","label":"grain","nearest":"grain","error":.*,"view":"grain/1.pgm","coefficients":\[\],"fresh":true}\n` +
				`{"file":"in.y4m","start":0,"end":0.2,"label":"clip",.*}\n$`},
	} {
		if status, stdout, stderr := tool(t, strings.Fields(c.line)...); status != c.status || !regexp.MustCompile(c.want).MatchString(stdout) {
			t.Errorf("%s: status %d, output %q, errors %q", c.line, status, stdout, stderr)
		}
	}
}

func TestSearchModelsPrintRatesAndBoxes(t *testing.T) {
	workIn(t)
	for _, folder := range []string{"d/grain", "b"} {
		must(t, os.MkdirAll(folder, 0o700))
	}
	for _, path := range []string{"d/grain/1.pgm", "in.pgm"} {
		must(t, os.WriteFile(path, append([]byte("P5 32 32 255\n"), grain(32*32)...), 0o600))
	}
	must(t, os.WriteFile("b/flat.pgm", append([]byte("P5 200 200 255\n"), make([]byte, 200*200)...), 0o600))
	for _, c := range [][2]string{
		{"train d -o m.eigen", `\nfound +"grain": not measured.*\nfalse +"grain" in 0 .* of synthetic clutter\n.*--background`},
		{"train d -o m.eigen --search --background b", `\nfalse +"grain" in 0 .* of 1 background picture; most like it is b/flat.pgm\n$`},
		{"match in.pgm --model m.eigen -o out/boxes.png", `^FILE +LABEL +BOX .*\nin.pgm +grain +\d+x\d+\+\d\+\d `},
		{"match --json in.pgm --model m.eigen", `"box":{"x":\d,"y":\d,"width":\d+,"height":\d+},"id":1,"regions":\[{"label":"grain"`},
	} {
		if status, stdout, stderr := tool(t, strings.Fields(c[0])...); status != 0 || !regexp.MustCompile(c[1]).MatchString(stdout) {
			t.Errorf("%s: status %d, output %q, errors %q", c[0], status, stdout, stderr)
		}
	}
}

func TestFlagsReachTheElement(t *testing.T) {
	workIn(t)
	for line, unchanged := range map[string]bool{
		"--strength=0 in.pgm out/a.pgm": true, "in.pgm out/a.pgm --strength 0": true, "in.pgm --temporal=false out/a.pgm": false,
	} {
		status, _, stderr := tool(t, strings.Fields("denoise "+line)...)
		got, err := os.ReadFile("out/a.pgm")
		if status != 0 || err != nil || bytes.Equal(got, pgm) != unchanged {
			t.Errorf("%s: status %d, %q, %v; want unchanged to be %v", line, status, stderr, err, unchanged)
		}
	}
}

func TestMistakesGetOneLine(t *testing.T) {
	workIn(t)
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"denoice", exitUsage, `no command "denoice"`},
		{"--color", exitUsage, "no flag --color"},
		{"denoise in.pgm", exitUsage, "two arguments"},
		{"denoise in.pgm out/a.png --strong 2", exitUsage, "no flag --strong; see mgvision denoise --help"},
		{"denoise in.pgm out/a.png --preset slow", exitUsage, "one of fast, balanced, best"},
		{"denoise in.pgm out/a.png --strength -3", exitUsage, "a number from 0"},
		{"denoise in.pgm out/a.png --strength", exitUsage, "needs an argument"},
		{"denoise in.y4m out/a.mkv --codec h266", exitUsage, `codec cannot be "h266"`},
		{"denoise absent.png out/a.png", exitFailure, "absent.png: no such file"},
		{"flow in.pgm in.pgm", exitUsage, "needs -o OUT"},
		{"flow -o out/a.flo", exitUsage, "two pictures or one video"},
		{"flow in.y4m --output out/a.mp4", exitUsage, "name the file with -o out/a.mp4"},
		{"flow in.y4m -o out/a.mp4 --output wheel", exitUsage, "one of video, color, arrows"},
		{"flow in.pgm in.pgm --truth in.y4m", exitFailure, "in.y4m: not a .flo file"},
		{"flow in.y4m -o out/a.mp4 --zone a:0,0,1,1", exitUsage, "no flag --zone"},
		{"train out", exitUsage, "needs -o MODEL"},
		{"train -o out/m.eigen", exitUsage, "one argument"},
		{"train . -o out/m.eigen --size 64", exitUsage, "such as 64x36"},
		{"train . -o out/m.eigen --size 0x0", exitUsage, "0x0"},
		{"train . -o out/m.eigen --components 256", exitUsage, "from 0 to 255"},
		{"train . -o out/m.eigen --region 0,0,640,480", exitUsage, "fractions"},
		{"train out -o out/m.eigen", exitFailure, "a folder for each label"},
		{"match in.pgm", exitUsage, "needs --model"},
		{"match --model in.y4m", exitUsage, "a picture or a video"},
		{"match --model in.y4m in.pgm --region 1", exitUsage, "lacks its y"},
		{"match --model in.y4m in.pgm in.pgm", exitFailure, "model in.y4m: not an mgvision model"},
		{"match --model in.y4m in.pgm --hold-time 2", exitUsage, "such as 1.5s"},
		{"demo a b", exitUsage, "at most one"},
		{"demo absent.mp4 -o out/demo", exitFailure, "absent.mp4: no such file"},
	} {
		status, stdout, stderr := tool(t, strings.Fields(c.line)...)
		if status != c.status || stdout != "" || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, c.want) {
			t.Errorf("%s: status %d, output %q, errors %q; want %d and %q", c.line, status, stdout, stderr, c.status, c.want)
		}
	}
	if len(outputs()) > 0 {
		t.Errorf("left behind: %q", outputs())
	}
}

func TestFailedWriteLeavesNoFile(t *testing.T) {
	workIn(t)
	for _, c := range [][2]string{
		{"denoise --strength=0 in.pgm", "out/a.pgm"}, {"denoise --strength=0 in.y4m", "out/a.y4m"}, {"denoise --strength=0 in.y4m", "out/a.mkv"},
		{"flow in.pgm in.pgm -o", "out/a.flo"}, {"flow in.y4m -o", "out/a.npy"}, {"flow in.y4m -o", "out/%d.flo"},
	} {
		must(t, elements.Register()) // writes GStreamer's registry, which the limit would stop
		cmd, stderr := process(t, "ulimit -f 2", append(strings.Fields(c[0]), c[1])...)
		err := cmd.Run()
		if cmd.ProcessState.ExitCode() != exitFailure || strings.Count(stderr.String(), "\n") != 1 ||
			!strings.HasPrefix(stderr.String(), "mgvision: "+strings.Replace(c[1], "%d", "0", 1)+": ") || len(outputs()) > 0 {
			t.Errorf("%s: %v, errors %q, files %q", c[1], err, stderr, outputs())
		}
	}
}

func TestSignalLeavesNoFile(t *testing.T) {
	workIn(t)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		cmd, stderr := process(t, ":", "denoise", "/dev/stdin", "out/a.y4m")
		video, err := cmd.StdinPipe()
		must(t, err)
		must(t, cmd.Start())
		// The video has no end. The signal goes once the output has grown.
		signalled := false
		for _, err = video.Write(y4mHeader); err == nil; _, err = video.Write(y4mFrame) {
			for _, name := range outputs() {
				if info, err := os.Stat(name); err == nil && info.Size() > 0 && !signalled {
					must(t, cmd.Process.Signal(signal))
					signalled = true
				}
			}
		}
		err = cmd.Wait()
		if cmd.ProcessState.ExitCode() != exitSignal+int(signal) || len(outputs()) > 0 {
			t.Errorf("%v: %v, errors %q, files %q", signal, err, stderr, outputs())
		}
	}
}

func TestDemoOnTheScene(t *testing.T) {
	workIn(t)
	status, stdout, stderr := tool(t, "demo", "--frames", "3", "-o", "out")
	scores := regexp.MustCompile(`PSNR +([\d.]+) dB`).FindAllStringSubmatch(stdout, -1)
	if status != 0 || stderr != "" || len(scores) != 2 || !strings.Contains(stdout, "px endpoint error") || len(outputs()) != 2 {
		t.Fatalf("status %d, output %q, errors %q, files %q", status, stdout, stderr, outputs())
	}
	before, _ := strconv.ParseFloat(scores[0][1], 64)
	if after, _ := strconv.ParseFloat(scores[1][1], 64); after < before+3 {
		t.Errorf("from %.1f to %.1f dB", before, after)
	}
	for _, name := range outputs() {
		if !strings.Contains(stdout, name) {
			t.Errorf("%s is not in the output %q", name, stdout)
		}
	}
	still, err := picture.Read(t.Context(), "out/side-by-side.png")
	must(t, err)
	if still.Width < 2*640 {
		t.Errorf("the picture is %d wide, too narrow for two panels", still.Width)
	}
}

func TestDemoOnAVideo(t *testing.T) {
	workIn(t)
	for limit, frames := range map[int]int{2: 2, 9: 5} {
		status, stdout, stderr := tool(t, "demo", "in.y4m", "--out", "out", "--frames", strconv.Itoa(limit))
		if status != 0 || !strings.Contains(stdout, fmt.Sprintf("(%d frames)", frames)) || strings.Contains(stdout, "PSNR") ||
			strings.Contains(stderr, "stops after") != (limit == frames) {
			t.Errorf("limit %d: status %d, output %q, errors %q", limit, status, stdout, stderr)
		}
	}
}

func TestDoctor(t *testing.T) {
	status, stdout, stderr := tool(t, "doctor")
	if status != 0 || !regexp.MustCompile(`(?s)GStreamer: 1\..*cores.*ok +mgdenoise: .* dB.*ok +mgflow: .* px.*ok +eigenmatch: .*installed plugin.*write \.mp4`).MatchString(stdout) {
		t.Errorf("status %d, output %q, errors %q", status, stdout, stderr)
	}
}

func TestBarIsWipedBeforeANotice(t *testing.T) {
	var screen strings.Builder
	d := &display{stderr: &screen, terminal: true}
	d.progress(1, -1)
	d.progress(7, 0.5)
	d.notice("something")
	if text := screen.String(); !strings.Contains(text, "7 done") || !strings.HasSuffix(text, "\rmgvision: something\n") {
		t.Errorf("the terminal got %q", text)
	}
}

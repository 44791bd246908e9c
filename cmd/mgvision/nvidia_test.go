//go:build cuda

package main

import (
	"fmt"
	"image/jpeg"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mgvision/mgvision/cuda/emulator"
	"github.com/mgvision/mgvision/elements"
	"github.com/mgvision/mgvision/internal/gst/gsttest"
	"github.com/mgvision/mgvision/internal/watch/cameratest"
	"github.com/mgvision/mgvision/pipelines"
)

// nvidia gives the process two emulated cards with their H.264 decoders and, if it is "encoder", an encoder too.
const nvidia = "MGVISION_TEST_NVIDIA"

func setUpNVIDIA() error {
	if os.Getenv(nvidia) == "" {
		return nil
	}
	if err := emulator.Load(); err != nil {
		return err
	}
	if err := elements.Register(); err != nil {
		return err
	}
	return gsttest.RegisterNVIDIACodecs(os.Getenv(nvidia) == "encoder")
}

const clipFrames, clipBytes = 6, 128 * 96 * 3 / 2

// h264Clip returns the path of a pan, and makes its folder the working one.
func h264Clip(t *testing.T, tags string) string {
	t.Helper()
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("set/pan", 0o700))
	_, err := gsttest.Play(fmt.Sprintf("videotestsrc num-buffers=%d horizontal-speed=2 ! video/x-raw,format=I420,width=128,height=96 ! "+
		"x264enc ! %s mp4mux ! filesink location=set/pan/in.mp4", clipFrames, tags))
	must(t, err)
	return "set/pan/in.mp4"
}

// succeeds returns what the tool says.
func succeeds(t *testing.T, args ...string) string {
	t.Helper()
	status, stdout, stderr := tool(t, args...)
	if status != 0 {
		t.Fatalf("%v: status %d, %s", args, status, stderr)
	}
	return stdout + stderr
}

func wantFrames(t *testing.T, video string) {
	t.Helper()
	decoder := "decodebin force-sw-decoders=true"
	if filepath.Ext(video) == ".y4m" {
		decoder = "queue ! y4mdec" // under decodebin, that of 1.28 now and then hangs
	}
	_, err := gsttest.Play(fmt.Sprintf("filesrc location=%s ! %s ! videoconvert ! video/x-raw,format=I420 ! filesink location=raw", video, decoder))
	if err != nil {
		t.Fatalf("%s: %v", video, err)
	}
	if raw, err := os.ReadFile("raw"); len(raw) != clipFrames*clipBytes {
		t.Errorf("%s has %d bytes of frames, want %d (%v)", video, len(raw), clipFrames*clipBytes, err)
	}
}

func TestEveryCommandTakesAGPUsFrames(t *testing.T) {
	if !gsttest.Alone(t, nvidia+"=decoder") {
		return
	}
	for _, tags := range []string{"", "taginject tags=image-orientation=rotate-180 !"} {
		in := h264Clip(t, tags)
		for _, command := range []string{
			"denoise IN out.mp4", "denoise --backend cpu IN cpu.mkv", "denoise IN out.y4m", "flow IN -o flow.mp4", "flow IN -o flow.npy",
			"train set -o model", "match --model model IN", "demo --frames 2 IN",
		} {
			before := emulator.Calls("cuMemAllocPitch")
			said := succeeds(t, strings.Fields(strings.Replace(command, "IN", in, 1))...)
			if emulator.Calls("cuMemAllocPitch") == before || strings.Contains(said, "software") {
				t.Errorf("%s did not decode on the GPU: %s", command, said)
			}
		}
		for _, video := range []string{"out.mp4", "cpu.mkv", "out.y4m", "flow.mp4"} {
			wantFrames(t, video)
		}
	}
}

func TestDenoiseKeepsFramesOnTheGPU(t *testing.T) {
	for _, codecs := range []string{"decoder", "encoder"} {
		t.Run(codecs, func(t *testing.T) {
			if !gsttest.Alone(t, nvidia+"="+codecs) {
				return
			}
			in, before := h264Clip(t, ""), emulator.Read()
			succeeds(t, "denoise", "--temporal=false", "--sigma", "5", in, "out.mp4")
			// The stand-ins themselves take each frame across once.
			if after := emulator.Read(); after.Launches == before.Launches || after.Up.Bytes-before.Up.Bytes > 3*clipFrames*clipBytes/2 {
				t.Errorf("%+v, then %+v", before, after)
			}
			wantFrames(t, "out.mp4")
			content, _ := os.ReadFile("out.mp4") // it was just read
			if standIn := strings.Contains(string(content), "deblock=1:-3:-3"); standIn != (codecs == "encoder") {
				t.Errorf("the GPU's encoder was used: %v", standIn)
			}
		})
	}
}

func TestAFailedGPUCodecIsReplacedBySoftware(t *testing.T) {
	if !gsttest.Alone(t, nvidia+"=encoder") {
		return
	}
	in := h264Clip(t, "")
	for _, fault := range [][2]string{{"nvh264dec", "0"}, {"nvh264dec", "3"}, {"nvh264enc", "0"}} {
		t.Run(fault[0]+fault[1], func(t *testing.T) {
			t.Setenv("MGVISION_TEST_FAIL_"+fault[0], fault[1])
			if said := succeeds(t, "denoise", in, "out.mp4"); strings.Count(said, "no session left") != 1 {
				t.Errorf("it said %q", said)
			}
			wantFrames(t, "out.mp4")
			report, err := pipelines.Train(t.Context(), "set", "model", pipelines.TrainOptions{})
			if err != nil || report.Pictures != clipFrames {
				t.Errorf("training saw %+v, %v", report, err)
			}
		})
	}
}

func TestWatchSharesOneContextOnEachGPU(t *testing.T) {
	if !gsttest.Alone(t, nvidia+"=decoder") {
		return
	}
	camera, address := cameratest.New(t, film(t, 96, 64, true)).Start(), cameratest.FreeAddress(t)
	broker, _ := cameratest.StartBroker(t, address)
	config := configFile(t, t.TempDir(), fmt.Sprintf(`
cameras:
  a: &a {url: "%s", timeout: 1m, mgflow: {}}
  b: *a
  c: {<<: *a, mgdenoise: {backend: cpu}}
  d: {<<: *a, record: {folder: clips, segment: 1s}}
mqtt: {url: "mqtt://%s", snapshots: true}`, camera.URL(), address))
	go run(t.Context(), []string{"mgvision", "watch", config}, new(strings.Builder), os.Stderr)
	for _, name := range []string{"a", "b", "c", "d"} {
		cameratest.Eventually(t, "a snapshot of "+name, func() bool {
			pictures := broker.Heard()["mgvision/"+name+"/snapshot"]
			size, err := jpeg.DecodeConfig(strings.NewReader(strings.Join(pictures, "")))
			return err == nil && size.Width == 96
		})
	}
	cameratest.Eventually(t, "a recording", func() bool {
		files, _ := filepath.Glob(filepath.Join(filepath.Dir(config), "clips", "d", "*.ts"))
		return len(files) > 0
	})
	now := emulator.Read()
	if now.Live.Contexts != 2 || now.Devices[0].Launches == 0 || now.Devices[1].Launches == 0 || emulator.Calls("cuMemAllocPitch") == 0 {
		t.Errorf("the driver has %+v", now)
	}
}

func TestWatchLeavesAFailedGPUDecoderWithOneNotice(t *testing.T) {
	camera := cameratest.New(t, film(t, 96, 64, true)).Start()
	t.Setenv(nvidia, "decoder")
	t.Setenv("MGVISION_TEST_FAIL_nvh264dec", "0")
	w := startWatch(t, camera.URL())
	w.next(fields{"type": "motion", "active": true})
	camera.Kill()
	w.next(fields{"type": "offline"})
	camera.Start()
	w.next(fields{"type": "motion", "active": true})
	if w.stop(); strings.Count(w.stderr.String(), "no session left") != 1 {
		t.Errorf("it said %q", &w.stderr)
	}
}

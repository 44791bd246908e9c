package restream

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v4"
	"github.com/bluenviron/gortsplib/v4/pkg/base"
	"github.com/bluenviron/gortsplib/v4/pkg/format"
	"github.com/pion/rtp"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func serve(t *testing.T) (*Server, *Stream) {
	t.Helper()
	server, err := Listen("127.0.0.1:0", "viewer", "secret")
	must(t, err)
	t.Cleanup(server.Close)
	stream, err := server.Add("front door")
	must(t, err)
	return server, stream
}

// play returns the frames that a player gets from a URL.
func play(t *testing.T, address string) (<-chan [][]byte, error) {
	t.Helper()
	u, err := base.ParseURL(address)
	must(t, err)
	client := &gortsplib.Client{Scheme: u.Scheme, Host: u.Host, Transport: new(gortsplib.TransportTCP)}
	must(t, client.Start2())
	t.Cleanup(client.Close)
	session, _, err := client.Describe(u)
	if err != nil {
		return nil, err
	}
	var h264 *format.H264
	media := session.FindFormat(&h264)
	decoder, err := h264.CreateDecoder()
	must(t, err)
	must(t, client.SetupAll(session.BaseURL, session.Medias))
	units := make(chan [][]byte, 10)
	client.OnPacketRTP(media, h264, func(packet *rtp.Packet) {
		if unit, err := decoder.Decode(packet); err == nil {
			units <- unit
		}
	})
	_, err = client.Play(nil)
	return units, err
}

func TestAPlayerGetsAFrameOfManyPacketsWhole(t *testing.T) {
	server, stream := serve(t)
	units, err := play(t, "rtsp://viewer:secret@"+server.Address+"/front%20door")
	must(t, err)
	frame := [][]byte{append([]byte{0x65}, bytes.Repeat([]byte{1, 2, 3}, 9000)...)}
	must(t, stream.Write(frame, time.Now()))
	select {
	case got := <-units:
		if !reflect.DeepEqual(got, frame) {
			t.Error("the frame changed")
		}
	case <-time.After(time.Minute):
		t.Error("no frame came")
	}
}

func TestWrongPasswordsAndNamesAreRefused(t *testing.T) {
	server, _ := serve(t)
	for address, want := range map[string]string{"HOST/front%20door": "401", "viewer:guess@HOST/front%20door": "401", "viewer:secret@HOST/yard": "404"} {
		if _, err := play(t, "rtsp://"+strings.Replace(address, "HOST", server.Address, 1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", address, err, want)
		}
	}
	if _, err := Listen(server.Address, "", ""); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Errorf("a second server on the address: %v", err)
	}
}

package cameratest

import (
	"cmp"
	"crypto/tls"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bluenviron/gortsplib/v4"
	"github.com/bluenviron/gortsplib/v4/pkg/auth"
	"github.com/bluenviron/gortsplib/v4/pkg/base"
	"github.com/bluenviron/gortsplib/v4/pkg/description"
	"github.com/bluenviron/gortsplib/v4/pkg/format"
	"github.com/bluenviron/gortsplib/v4/pkg/liberrors"
	"github.com/pion/rtp"
)

// FreeAddress returns a loopback address that nothing listens on.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// Camera is an RTSP server that plays a clip.
type Camera struct {
	Address string
	// Start reads these. Sound is a tone in G.711.
	User, Password string
	OnlySHA256     bool
	Sound          bool
	TLS            *tls.Config

	// Stalled stops the frames, and leaves the connections open.
	Stalled atomic.Bool
	// Sent counts the frames, and Refused the wrong passwords.
	Sent, Refused atomic.Int64

	t      testing.TB
	clip   atomic.Pointer[Clip]
	stream *gortsplib.ServerStream
	kill   func()
}

// New returns a camera that is yet to start. It is killed when the test ends.
func New(t testing.TB, clip Clip) *Camera {
	c := &Camera{Address: FreeAddress(t), t: t, kill: func() {}}
	c.Show(clip)
	t.Cleanup(c.Kill)
	return c
}

// URL returns where the stream is.
func (c *Camera) URL() string {
	if c.TLS != nil {
		return "rtsps://" + c.Address + "/live"
	}
	return "rtsp://" + c.Address + "/live"
}

// Show changes the clip at the next key frame.
func (c *Camera) Show(clip Clip) { c.clip.Store(&clip) }

// Start starts the server, and returns the camera.
func (c *Camera) Start() *Camera {
	ready := make(chan struct{})
	defer close(ready)
	server := &gortsplib.Server{Handler: handler{c, ready}, RTSPAddress: c.Address, WriteQueueSize: 1024}
	if c.OnlySHA256 {
		server.AuthMethods = []auth.VerifyMethod{auth.VerifyMethodDigestSHA256}
	}
	if c.TLS != nil {
		server.Listen = func(network, address string) (net.Listener, error) { return tls.Listen(network, address, c.TLS) }
	}
	must(c.t, server.Start())
	medias := []*description.Media{{Type: description.MediaTypeVideo, Formats: []format.Format{&format.H264{PayloadTyp: 96, PacketizationMode: 1}}}}
	if c.Sound {
		medias = append(medias, &description.Media{
			Type: description.MediaTypeAudio, Formats: []format.Format{&format.G711{PayloadTyp: 8, SampleRate: soundRate, ChannelCount: 1}},
		})
	}
	c.stream = &gortsplib.ServerStream{Server: server, Desc: &description.Session{Medias: medias}}
	must(c.t, c.stream.Initialize())
	stop := make(chan struct{})
	var playing sync.WaitGroup
	playing.Go(func() { c.play(stop) })
	c.kill = sync.OnceFunc(func() {
		close(stop)
		playing.Wait()
		server.Close()
		c.stream.Close()
	})
	return c
}

const soundRate = 8000

func (c *Camera) play(stop chan struct{}) {
	medias := c.stream.Desc.Medias
	packer, _ := medias[0].Formats[0].(*format.H264).CreateEncoder() // its settings are valid
	tone := make([]byte, soundRate*FrameTime/time.Second)
	for i := range tone {
		tone[i] = []byte{0xb5, 0x35}[i/10%2]
	}
	var clip Clip
	for n, tick, at := 0, 0, time.Now(); ; tick, at = tick+1, at.Add(FrameTime) {
		select {
		case <-stop:
			return
		case <-time.After(time.Until(at)):
		}
		if c.Stalled.Load() {
			continue
		}
		if n%keyInterval == 0 {
			clip = *c.clip.Load()
		}
		packets, err := packer.Encode(clip[n%clipFrames])
		for _, packet := range packets {
			packet.Timestamp = uint32(tick) * uint32(90000*FrameTime/time.Second)
			err = cmp.Or(err, c.stream.WritePacketRTPWithNTP(medias[0], packet, at))
		}
		if c.Sound {
			header := rtp.Header{Version: 2, PayloadType: 8, SequenceNumber: uint16(n), Timestamp: uint32(tick * len(tone))}
			err = cmp.Or(err, c.stream.WritePacketRTPWithNTP(medias[1], &rtp.Packet{Header: header, Payload: tone}, at))
		}
		if err != nil {
			c.t.Error(err)
		}
		n++
		c.Sent.Add(1)
	}
}

// Kill closes the server and its connections.
func (c *Camera) Kill() { c.kill() }

type handler struct {
	*Camera
	ready chan struct{}
}

func (h handler) admit(conn *gortsplib.ServerConn, request *base.Request) (*base.Response, *gortsplib.ServerStream, error) {
	if <-h.ready; h.User == "" || conn.VerifyCredentials(request, h.User, h.Password) {
		return &base.Response{StatusCode: base.StatusOK}, h.stream, nil
	}
	if request.Header["Authorization"] == nil {
		return &base.Response{StatusCode: base.StatusUnauthorized}, nil, liberrors.ErrServerAuth{}
	}
	h.Refused.Add(1) // and the connection stays open for another try, as a camera's does
	return &base.Response{StatusCode: base.StatusUnauthorized, Header: base.Header{"WWW-Authenticate": {`Digest realm="ipcam", nonce="1"`}}}, nil, nil
}

func (h handler) OnDescribe(ctx *gortsplib.ServerHandlerOnDescribeCtx) (*base.Response, *gortsplib.ServerStream, error) {
	return h.admit(ctx.Conn, ctx.Request)
}

func (h handler) OnSetup(ctx *gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	return h.admit(ctx.Conn, ctx.Request)
}

func (handler) OnPlay(*gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	return &base.Response{StatusCode: base.StatusOK}, nil
}

func (handler) OnStreamWriteError(*gortsplib.ServerHandlerOnStreamWriteErrorCtx) {}
func (handler) OnDecodeError(*gortsplib.ServerHandlerOnDecodeErrorCtx)           {}

// Package restream serves H.264 streams over RTSP, on TCP.
package restream

import (
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bluenviron/gortsplib/v4"
	"github.com/bluenviron/gortsplib/v4/pkg/base"
	"github.com/bluenviron/gortsplib/v4/pkg/description"
	"github.com/bluenviron/gortsplib/v4/pkg/format"
	"github.com/bluenviron/gortsplib/v4/pkg/format/rtph264"
	"github.com/bluenviron/gortsplib/v4/pkg/liberrors"
	"github.com/bluenviron/mediacommon/v2/pkg/codecs/h264"
)

// Server serves each of its streams at rtsp://ADDRESS/NAME.
type Server struct {
	Address string // where it listens

	rtsp    *gortsplib.Server
	login   atomic.Pointer[[2]string] // the user and the password
	streams sync.Map                  // of *Stream, by name
}

// Listen starts a server. Without a user, it asks for no password.
func Listen(address, user, password string) (*Server, error) {
	s := &Server{}
	s.SetLogin(user, password)
	s.rtsp = &gortsplib.Server{
		Handler: handler{s}, RTSPAddress: address,
		WriteQueueSize: 1024, // packets; a key frame of 4K video fits
		Listen: func(network, address string) (net.Listener, error) {
			listener, err := net.Listen(network, address)
			if err == nil {
				s.Address = listener.Addr().String()
			}
			return listener, err
		},
	}
	if err := s.rtsp.Start(); err != nil {
		return nil, fmt.Errorf("cannot serve RTSP: %w", err)
	}
	return s, nil
}

// SetLogin changes what players are asked for from now on.
func (s *Server) SetLogin(user, password string) { s.login.Store(&[2]string{user, password}) }

// Remove withdraws a stream, if there is one of that name. It may not be written to from then on.
func (s *Server) Remove(name string) {
	if stream, found := s.streams.LoadAndDelete(name); found {
		stream.(*Stream).out.Close()
	}
}

// Close disconnects every player. No stream may be written to from then on.
func (s *Server) Close() {
	s.rtsp.Close()
	for _, stream := range s.streams.Range {
		stream.(*Stream).out.Close()
	}
}

// Stream is one picture that players can ask for. It is for one goroutine at a time.
type Stream struct {
	out     *gortsplib.ServerStream
	format  *format.H264
	packer  *rtph264.Encoder
	created time.Time
}

// Add offers a stream, or returns the one of that name.
func (s *Server) Add(name string) (*Stream, error) {
	if stream, found := s.streams.Load(name); found {
		return stream.(*Stream), nil
	}
	f := &format.H264{PayloadTyp: 96, PacketizationMode: 1}
	packer, err := f.CreateEncoder()
	if err != nil {
		return nil, err
	}
	out := &gortsplib.ServerStream{Server: s.rtsp, Desc: &description.Session{
		Medias: []*description.Media{{Type: description.MediaTypeVideo, Formats: []format.Format{f}}},
	}}
	if err := out.Initialize(); err != nil {
		return nil, err
	}
	stream := &Stream{out: out, format: f, packer: packer, created: time.Now()}
	s.streams.Store(name, stream)
	return stream, nil
}

// Write sends a frame to every player, and waits for none.
func (s *Stream) Write(unit [][]byte, at time.Time) error {
	sps, pps := s.format.SafeParams()
	for _, nal := range unit {
		switch h264.NALUType(nal[0] & 0x1f) {
		case h264.NALUTypeSPS:
			sps = nal
		case h264.NALUTypePPS:
			pps = nal
		}
	}
	s.format.SafeSetParams(sps, pps)
	packets, err := s.packer.Encode(unit)
	if err != nil {
		return err
	}
	for _, packet := range packets {
		packet.Timestamp = uint32(at.Sub(s.created).Microseconds() * 9 / 100) // at 90 kHz
		if err := s.out.WritePacketRTPWithNTP(s.out.Desc.Medias[0], packet, at); err != nil {
			return err
		}
	}
	return nil
}

// Pause does nothing: players stay connected while their camera is away.
func (s *Stream) Pause() {}

// handler answers the requests of players. Nobody can publish.
type handler struct{ *Server }

func (h handler) find(conn *gortsplib.ServerConn, request *base.Request, path string) (*base.Response, *gortsplib.ServerStream, error) {
	if login := h.login.Load(); login[0] != "" && !conn.VerifyCredentials(request, login[0], login[1]) {
		return &base.Response{StatusCode: base.StatusUnauthorized}, nil, liberrors.ErrServerAuth{}
	}
	stream, found := h.streams.Load(strings.TrimPrefix(path, "/"))
	if !found {
		return &base.Response{StatusCode: base.StatusNotFound}, nil, nil
	}
	return &base.Response{StatusCode: base.StatusOK}, stream.(*Stream).out, nil
}

func (h handler) OnDescribe(ctx *gortsplib.ServerHandlerOnDescribeCtx) (*base.Response, *gortsplib.ServerStream, error) {
	return h.find(ctx.Conn, ctx.Request, ctx.Path)
}

func (h handler) OnSetup(ctx *gortsplib.ServerHandlerOnSetupCtx) (*base.Response, *gortsplib.ServerStream, error) {
	return h.find(ctx.Conn, ctx.Request, ctx.Path)
}

func (handler) OnPlay(*gortsplib.ServerHandlerOnPlayCtx) (*base.Response, error) {
	return &base.Response{StatusCode: base.StatusOK}, nil
}

// These keep the library from logging a slow or faulty player's every packet.
func (handler) OnStreamWriteError(*gortsplib.ServerHandlerOnStreamWriteErrorCtx) {}
func (handler) OnDecodeError(*gortsplib.ServerHandlerOnDecodeErrorCtx)           {}

// Package web serves the page of mgvision watch and its API, beside the metrics.
package web

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"time"

	"golang.org/x/time/rate"

	"github.com/mgvision/mgvision/internal/gst/media"
	"github.com/mgvision/mgvision/internal/watch/config"
	"github.com/mgvision/mgvision/internal/watch/event"
	"github.com/mgvision/mgvision/internal/watch/index"
)

//go:embed page
var page embed.FS

// Backend is the daemon. Any goroutine may call it.
type Backend interface {
	Cameras() []Camera
	Index() *index.Index // nil without storage
	Snapshot(camera string, maxWidth int) ([]byte, []media.Object, error)
	Arm(camera string, armed bool) error
	// Tune runs mgflow with the saved properties and the changes that are made to them. Save keeps those, and Revert drops them.
	Tune(camera string, changes func(running, saved config.Properties) (config.Properties, error)) error
	Save(camera string) error
	Revert(camera string) error
}

// Camera is one that is watched.
type Camera struct {
	Settings config.Camera
	State    event.State
	Unsaved  config.Properties
}

// ErrNoCamera is a Backend's error for a name that it does not know.
var ErrNoCamera = errors.New("there is no such camera here")

// UnsavedError is a Backend's error for changes that the user must make in a file.
type UnsavedError struct {
	Cause error
	Text  string
}

func (u UnsavedError) Error() string { return u.Cause.Error() }

// Server listens on one address.
type Server struct {
	listener net.Listener
	http     http.Server
	guard    guard
}

// Listen takes the address. Requests wait until Serve.
func Listen(address string) (*Server, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot serve metrics and the page: %w; choose another address to listen on, or an empty one for none", err)
	}
	s := &Server{listener: listener, http: http.Server{ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute}}
	s.guard.loopback, s.guard.failures = listener.Addr().(*net.TCPAddr).IP.IsLoopback(), map[netip.Prefix]*rate.Limiter{}
	return s, nil
}

// SetPassword sets that of the page, or none. It returns what to tell the user, if that is news.
func (s *Server) SetPassword(password string) (news string) {
	before := s.guard.password.Swap(&password)
	switch {
	case before != nil && (*before == "") == (password == ""):
		return ""
	case password == "" && !s.guard.loopback:
		return pageIsOff
	}
	return fmt.Sprintf("the page is at http://%s/", s.listener.Addr())
}

// Serve answers the open routes for anyone, and the page and the API for those who may look. SetPassword comes first.
func (s *Server) Serve(open *http.ServeMux, backend Backend) {
	files, _ := fs.Sub(page, "page") // it is embedded
	routes := api{backend}.routes()
	routes.Handle("GET /", http.FileServerFS(files))
	open.Handle("/", s.guard.protect(routes))
	s.http.Handler = open
	go func() { _ = s.http.Serve(s.listener) }() // it returns when closed
}

// Close drops the connections.
func (s *Server) Close() {
	_ = s.http.Close()
	_ = s.listener.Close() // in case it was never served
}

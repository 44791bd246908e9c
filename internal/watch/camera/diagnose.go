package camera

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/textproto"
	"strings"
	"time"

	"github.com/icholy/digest"

	"github.com/mgvision/mgvision/internal/gst/media"
)

// dial connects to an RTSP server beside GStreamer, whose errors say too little. It trusts any certificate, so no password may follow.
func (l *link) dial(ctx context.Context) (net.Conn, error) {
	dialer, address := &net.Dialer{Timeout: min(l.timeout, 5*time.Second)}, net.JoinHostPort(l.URL.Hostname(), cmp.Or(l.URL.Port(), "554"))
	if l.URL.Scheme != "rtsps" {
		return dialer.DialContext(ctx, "tcp", address)
	}
	return (&tls.Dialer{NetDialer: dialer, Config: &tls.Config{InsecureSkipVerify: true, MinVersion: tls.VersionTLS10}}).DialContext(ctx, "tcp", address)
}

// inspectCertificate returns the fingerprint of the certificate that GStreamer is to accept, or why the server's is not trusted.
func (l *link) inspectCertificate(ctx context.Context) (pin string, distrust error) {
	if l.URL.Scheme != "rtsps" {
		return "", nil
	}
	settings, err := l.Load()
	if err != nil {
		return "", err
	}
	conn, err := l.dial(ctx)
	if err != nil {
		return l.Fingerprint, nil // GStreamer reports that, or has a cipher that suits
	}
	defer conn.Close()
	chain := conn.(*tls.Conn).ConnectionState().PeerCertificates
	shown := fmt.Sprintf("%x", sha256.Sum256(chain[0].Raw))
	if l.Fingerprint == shown {
		return shown, nil
	} else if l.Fingerprint != "" {
		return "", fmt.Errorf("its certificate has the fingerprint %s, not the one that is set; if the camera's was renewed, set the new one", shown)
	}
	options := x509.VerifyOptions{Roots: settings.RootCAs, Intermediates: x509.NewCertPool()}
	for _, issuer := range chain[1:] {
		options.Intermediates.AddCert(issuer)
	}
	// A ca-file that holds the camera's own certificate vouches for it under any name.
	paths, err := chain[0].Verify(options)
	if err == nil && len(paths[0]) > 1 {
		err = chain[0].VerifyHostname(l.URL.Hostname())
	}
	if err == nil {
		return shown, nil
	}
	distrust = fmt.Errorf("its certificate is not trusted (%s); in the configuration, give the camera ca-file, or fingerprint: %s",
		strings.TrimPrefix(err.Error(), "x509: "), shown)
	if errors.As(err, new(x509.UnknownAuthorityError)) {
		distrust = unsignedError{distrust}
	}
	return "", distrust
}

// unsignedError is a distrust that GStreamer must not be left to confirm: GLib would resume, unchecked, the session
// of another camera that has pinned the same server.
type unsignedError struct{ error }

// explainLogin says why a login was refused. To tell, it asks an RTSP server once more, without a password.
func (l *link) explainLogin(ctx context.Context) error {
	if l.User == "" {
		return errors.New("cannot be read: it asks for a login; give the user and the password")
	}
	cause := media.ErrLogin
	for _, challenge := range l.challenges(ctx) {
		scheme, _, _ := strings.Cut(challenge, " ")
		asked, err := digest.ParseChallenge(challenge)
		switch {
		case strings.EqualFold(scheme, "Basic"):
			return media.ErrLogin
		case err != nil:
			cause = fmt.Errorf("it asks for a login by %.20q, which GStreamer lacks; have the camera offer Digest with MD5", scheme)
		case !strings.EqualFold(cmp.Or(asked.Algorithm, "MD5"), "MD5"):
			cause = fmt.Errorf("it asks for a Digest login by %.20q, which GStreamer lacks; have the camera offer MD5", asked.Algorithm)
		case len(asked.QOP) > 0:
			return fmt.Errorf("%w; if they are right, the camera insists on Digest with qop, which GStreamer lacks, so have it offer Basic", media.ErrLogin)
		default:
			return media.ErrLogin
		}
	}
	return cause
}

func (l *link) challenges(ctx context.Context) []string {
	if !strings.HasPrefix(l.URL.Scheme, "rtsp") {
		return nil
	}
	conn, err := l.dial(ctx)
	if err != nil {
		return nil
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(2 * time.Second)) // any failure leaves the header empty
	target := *l.URL
	if target.Scheme != "rtsps" {
		target.Scheme = "rtsp"
	}
	_, _ = fmt.Fprintf(conn, "DESCRIBE %s RTSP/1.0\r\nCSeq: 1\r\nAccept: application/sdp\r\n\r\n", &target)
	answer := textproto.NewReader(bufio.NewReader(io.LimitReader(conn, 1<<16)))
	_, _ = answer.ReadLine()
	header, _ := answer.ReadMIMEHeader()
	return header.Values("WWW-Authenticate")
}

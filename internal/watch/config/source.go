package config

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Source is a server, and what it takes to connect to it.
type Source struct {
	URL *url.URL
	Login
	TLS
}

// TLS says which certificate a server may show besides those that the system trusts, and which one to show it.
type TLS struct {
	CAFile, CertFile, KeyFile string
	Fingerprint               string // SHA-256, in lower-case hexadecimal
}

// Load reads the files anew, so that renewed ones take effect.
func (t TLS) Load() (*tls.Config, error) {
	settings := &tls.Config{}
	if t.CAFile != "" {
		content, err := readText("ca-file", t.CAFile)
		if err != nil {
			return nil, err
		}
		if settings.RootCAs = x509.NewCertPool(); !settings.RootCAs.AppendCertsFromPEM(content) {
			return nil, fmt.Errorf("ca-file %s holds no certificate; give one in PEM, which starts with -----BEGIN CERTIFICATE-----", t.CAFile)
		}
	}
	if t.CertFile != "" {
		certificate, certErr := readText("cert-file", t.CertFile)
		key, keyErr := readText("key-file", t.KeyFile)
		if err := cmp.Or(certErr, keyErr); err != nil {
			return nil, err
		}
		pair, err := tls.X509KeyPair(certificate, key)
		if err != nil {
			return nil, fmt.Errorf("cert-file and key-file: %w", err)
		}
		settings.Certificates = []tls.Certificate{pair}
	}
	return settings, nil
}

// readText returns the file that a key names, without its byte order mark.
func readText(key, path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", key, path, errors.Unwrap(err))
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return content, err
}

// Check reports whether the password and the certificates can be read.
func (s Source) Check() error {
	if _, err := s.Password(); err != nil {
		return err
	}
	_, err := s.Load()
	return err
}

// adoptLogin moves the user and the password out of the URL, where GStreamer takes them apart from it.
func (s *Source) adoptLogin() {
	if strings.HasPrefix(s.URL.Scheme, "rtsp") || strings.HasPrefix(s.URL.Scheme, "http") {
		s.adopt(s.URL)
	}
}

// Login is a user, and where the password is.
type Login struct {
	User               string
	literal, env, file string
}

// Password looks the password up anew, so that a changed file takes effect.
func (l Login) Password() (string, error) {
	switch {
	case l.env != "":
		if password, set := os.LookupEnv(l.env); set {
			return password, nil
		}
		// The name is left out, in case it is the password itself.
		return "", errors.New("the variable that password-env names is not set")
	case l.file != "":
		content, err := readText("password-file", l.file)
		return blankEnd.ReplaceAllString(string(content), ""), err
	}
	return l.literal, nil
}

// blankEnd matches the last line's ending, and any blank lines after it.
var blankEnd = regexp.MustCompile(`[\r\n]\s*$`)

// PasswordWarnings names the password files that hold what may be a password, but more likely is a slip.
func (c *Config) PasswordWarnings() (warnings []string) {
	logins := []Login{c.Web, c.RTSP.Login}
	if c.MQTT != nil {
		logins = append(logins, c.MQTT.Login)
	}
	for _, camera := range c.Cameras {
		logins = append(logins, camera.Login)
	}
	for _, l := range logins {
		switch password, err := l.Password(); {
		case err != nil || l.file == "":
		case password == "":
			warnings = append(warnings, fmt.Sprintf("password-file %s is empty", l.file))
		case password != strings.TrimSpace(password) || strings.ContainsAny(password, "\r\n"):
			warnings = append(warnings, fmt.Sprintf("password-file %s has several lines, or a space at an end; all of that counts as the password", l.file))
		}
	}
	slices.Sort(warnings)
	return slices.Compact(warnings)
}

// adopt moves a URL's user and password into the login, where that has none.
func (l *Login) adopt(u *url.URL) {
	if l.User == "" {
		l.User = u.User.Username()
	}
	l.literal, _ = u.User.Password()
	u.User = nil
}

func parseURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	// An @ past the host is the sign of a password that was cut in two.
	if err != nil || u.Scheme != "file" && (u.Host == "" || u.Scheme == "" || strings.Contains(u.RawQuery+u.Fragment+u.EscapedPath(), "@")) {
		return nil, errors.New("the URL is not of the form scheme://user:password@host/path; percent-encode any / ? # % or @ in its parts")
	}
	if u.Scheme == "file" && (u.Host != "" && u.Host != "localhost" || !path.IsAbs(u.Path)) {
		return nil, errors.New("a file's URL has its whole path, as in file:///videos/night.mp4")
	}
	return u, nil
}

package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

const pageIsOff = "the page and /api are off, since this address is open to others and there is no password; " +
	"set web: {password-env: WEB_PASSWORD} in the configuration file, or listen on 127.0.0.1"

// An address may fail freeLogins times, and then once in loginGap.
const (
	freeLogins = 5
	loginGap   = 5 * time.Second
	// maxAddresses bounds those that are told apart. Further ones share a limit.
	maxAddresses = 10000
)

// guard decides who may look.
type guard struct {
	loopback bool
	password atomic.Pointer[string]

	lock     sync.Mutex
	failures map[netip.Prefix]*rate.Limiter
}

func (g *guard) protect(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		maps.Copy(w.Header(), http.Header{
			"Content-Security-Policy":      {"default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
			"Cross-Origin-Resource-Policy": {"same-origin"}, "X-Content-Type-Options": {"nosniff"}, "Cache-Control": {"private, no-cache"},
		})
		if status, text := g.authorize(r); status != http.StatusOK {
			switch status {
			case http.StatusUnauthorized:
				w.Header().Set("WWW-Authenticate", `Basic realm="mgvision", charset="UTF-8"`)
			case http.StatusTooManyRequests:
				w.Header().Set("Retry-After", strconv.Itoa(int(loginGap.Seconds())))
			}
			http.Error(w, text, status)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (g *guard) authorize(r *http.Request) (status int, text string) {
	password := *g.password.Load()
	switch {
	case password == "" && !g.loopback:
		return http.StatusForbidden, pageIsOff
	case password == "" && !isLocal(r.Host): // another site may have its name lead to this machine
		return http.StatusForbidden, "without a password, the page answers only as localhost; set one under web to use another name"
	case isForeign(r):
		return http.StatusForbidden, "the request comes from another site's page"
	case password == "":
		return http.StatusOK, ""
	}
	if _, given, tried := r.BasicAuth(); tried {
		return g.logIn(r.RemoteAddr, given, password)
	}
	return http.StatusUnauthorized, "give the page's password, with any user name"
}

func isLocal(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, err := netip.ParseAddr(name)
	return err == nil && address.IsLoopback() || strings.EqualFold(name, "localhost")
}

// isForeign takes a browser's own word first, since a proxy may have changed the Host.
func isForeign(r *http.Request) bool {
	if r.Header.Get("Origin") == "" || r.Header.Get("Sec-Fetch-Site") == "same-origin" {
		return false
	}
	origin, err := url.Parse(r.Header.Get("Origin"))
	return err != nil || !strings.EqualFold(origin.Host, r.Host)
}

// logIn does not look at the password of an address that has to wait, or the refusal would still tell.
func (g *guard) logIn(remote, given, password string) (status int, text string) {
	g.lock.Lock()
	defer g.lock.Unlock()
	from := network(remote)
	if len(g.failures) >= maxAddresses && g.failures[from] == nil {
		maps.DeleteFunc(g.failures, func(_ netip.Prefix, l *rate.Limiter) bool { return l.Tokens() >= freeLogins })
		if len(g.failures) >= maxAddresses {
			from = netip.Prefix{}
		}
	}
	limit := g.failures[from]
	if limit != nil && limit.Tokens() < 1 {
		return http.StatusTooManyRequests, "too many wrong passwords; wait a few seconds"
	}
	if a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(password)); subtle.ConstantTimeCompare(a[:], b[:]) == 1 {
		return http.StatusOK, ""
	}
	if limit == nil {
		limit = rate.NewLimiter(rate.Every(loginGap), freeLogins)
		g.failures[from] = limit
	}
	limit.Allow()
	return http.StatusUnauthorized, "the password is wrong"
}

// network returns an address, or with IPv6 the 64 bits that one machine may choose within.
func network(remote string) netip.Prefix {
	from, _ := netip.ParseAddrPort(remote) // any others share the zero value
	address := from.Addr().Unmap()
	prefix, _ := address.Prefix(min(address.BitLen(), 64))
	return prefix
}

package web

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

type noCameras struct{ Backend }

func (noCameras) Cameras() []Camera { return nil }

// serve returns a function that gives a request's status. The server takes itself for one that others can reach, unless loopback.
func serve(t *testing.T, loopback bool, password string) func(path, from, login string, headers ...string) int {
	s, err := Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	s.guard.loopback = loopback
	if news := s.SetPassword(password); (news == pageIsOff) != (!loopback && password == "") {
		t.Errorf("the notice is %q", news)
	}
	open := http.NewServeMux()
	open.HandleFunc("GET /metrics", func(http.ResponseWriter, *http.Request) {})
	s.Serve(open, noCameras{})
	return func(path, from, login string, headers ...string) int {
		request, answer := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
		if request.RemoteAddr = from; login != "" {
			request.SetBasicAuth("anyone", login)
		}
		for i := 0; i < len(headers); i += 2 {
			request.Header.Set(headers[i], headers[i+1])
		}
		s.http.Handler.ServeHTTP(answer, request)
		return answer.Code
	}
}

func TestWhoMayLook(t *testing.T) {
	const local, named, foreign = "http://localhost:9464", "http://cameras.example", "http://elsewhere.example"
	for _, c := range []struct {
		loopback              bool
		password, host, login string
		headers               []string
		want                  int
	}{
		{true, "", local, "", nil, 200},
		{true, "", "http://[::1]", "", nil, 200},
		{true, "", local, "", []string{"Origin", local}, 200},
		{true, "", "http://127.0.0.1.example", "", nil, 403},
		{true, "", local, "", []string{"Origin", "http://localhost:8080"}, 403},
		{true, "", local, "", []string{"Origin", "null"}, 403},
		{true, "pä:ss", local, "", nil, 401},
		{false, "", local, "", nil, 403},
		{false, "pä:ss", named, "", nil, 401},
		{false, "pä:ss", named, "pä", nil, 401},
		{false, "pä:ss", named, "pä:ss", nil, 200},
		{false, "pä:ss", named, "pä:ss", []string{"Origin", foreign}, 403},
		{true, "pä:ss", local, "pä:ss", []string{"Origin", named, "Sec-Fetch-Site", "same-origin"}, 200},
	} {
		ask := serve(t, c.loopback, c.password)
		for _, path := range []string{"/", "/app.js", "/api/cameras"} {
			if got := ask(c.host+path, "192.0.2.1:1", c.login, c.headers...); got != c.want {
				t.Errorf("%+v: %s gave %d", c, path, got)
			}
		}
		if got := ask(foreign+"/metrics", "192.0.2.1:1", "", "Origin", named); got != 200 {
			t.Errorf("%+v: the metrics gave %d", c, got)
		}
	}
}

func TestFailedLoginsAreSlowedForTheirAddressAlone(t *testing.T) {
	ask := serve(t, false, "right")
	for range freeLogins {
		if got := ask("/", "[2001:db8::1]:1", "wrong"); got != 401 {
			t.Fatalf("got %d", got)
		}
	}
	for from, want := range map[string]int{"[2001:db8::1]:2": 429, "[2001:db8::2]:1": 429, "[2001:db8:1::1]:1": 200, "192.0.2.1:1": 200} {
		if got := ask("/", from, "right"); got != want {
			t.Errorf("%s: got %d", from, got)
		}
	}
}

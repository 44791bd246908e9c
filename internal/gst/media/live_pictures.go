package media

// #include <gst/app/app.h>
import "C"

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"sync"
	"time"
	"unsafe"

	"github.com/go-gst/go-gst/gst"
	"github.com/icholy/digest"
)

const (
	// pictureGap gives five frames a second, which is enough to follow a walker and as much as most cameras serve.
	pictureGap = 200 * time.Millisecond
	maxPicture = 32 << 20
)

var pictureFeed = element("appsrc", "is-live", "true", "do-timestamp", "true", "format", "time", "caps", "image/jpeg,framerate=0/1")

// fetchPictures asks the URL for JPEGs and pushes them into an appsrc, until Close.
func (l *Live) fetchPictures(ctx context.Context, feed *gst.Element) {
	ctx, cancel := context.WithCancel(ctx)
	var fetching sync.WaitGroup
	l.stopFetching = func() { cancel(); fetching.Wait() }
	fetching.Go(func() {
		defer runtime.KeepAlive(feed)
		source, transport := (*C.GstAppSrc)(feed.Unsafe()), &http.Transport{Proxy: http.ProxyFromEnvironment}
		defer transport.CloseIdleConnections()
		f := fetcher{options: &l.options, client: http.Client{Transport: transport}}
		if l.options.User != "" {
			f.client.Transport = &digest.Transport{Username: l.options.User, Password: l.options.Password, Transport: transport}
		}
		for ticks := time.Tick(pictureGap); ; {
			picture, err := f.fetch(ctx)
			if err != nil {
				l.failures.report(err)
				return
			}
			if C.gst_app_src_get_current_level_bytes(source) == 0 { // else the decoder is behind
				C.gst_app_src_push_buffer(source, C.gst_buffer_new_memdup(C.gconstpointer(unsafe.Pointer(&picture[0])), C.gsize(len(picture))))
			}
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
		}
	})
}

type fetcher struct {
	options *LiveOptions
	client  http.Client
	basic   bool // the server takes no digest
}

func (f *fetcher) fetch(ctx context.Context) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, f.options.URL.String(), nil)
	if err != nil {
		return nil, err
	}
	if f.basic {
		request.SetBasicAuth(f.options.User, f.options.Password)
	}
	response, err := f.client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("cannot be read: %w", errors.Unwrap(err))
	}
	defer response.Body.Close()
	_, noDigest := digest.FindChallenge(response.Header)
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized && f.options.User != "" && !f.basic && noDigest != nil:
		f.basic = true
		return f.fetch(ctx)
	case status == http.StatusUnauthorized:
		return nil, ErrLogin
	case status == http.StatusForbidden:
		return nil, ErrForbidden
	case status != http.StatusOK:
		return nil, fmt.Errorf("cannot be read: %s", response.Status)
	}
	picture, err := io.ReadAll(io.LimitReader(response.Body, maxPicture+1))
	if err == nil && (len(picture) > maxPicture || !bytes.HasPrefix(picture, []byte("\xff\xd8"))) {
		err = fmt.Errorf("it no longer gives a JPEG of up to %d MiB", maxPicture>>20)
	}
	return picture, err
}

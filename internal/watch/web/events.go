package web

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/mgvision/mgvision/internal/watch/event"
	"github.com/mgvision/mgvision/internal/watch/index"
)

var (
	errNoStorage = errors.New("nothing is stored; start watch with --clips DIR, or set storage and a camera's clips in the configuration file")
	errNoFile    = errors.New("there is no such file; it may have expired")
)

// instant reads a parameter that may be absent. A date is the start of that day, where the server is.
func instant(r *http.Request, name string) (time.Time, error) {
	text := strings.ReplaceAll(r.URL.Query().Get(name), " ", "+") // as an unescaped offset comes
	if day, err := time.ParseInLocation(time.DateOnly, text, time.Local); err == nil || text == "" {
		return day, nil
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return at, badRequest{fmt.Errorf("%s is a time such as 2026-03-01T21:04:05Z, or a date", name)}
	}
	return at, nil
}

func (a api) events(kind string) func(http.ResponseWriter, *http.Request) error {
	subject := index.Subjects[kind]
	return func(w http.ResponseWriter, r *http.Request) error {
		q := index.Query{Type: kind, Camera: r.URL.Query().Get("camera"), Name: r.URL.Query().Get(subject)}
		var faults [3]error
		q.After, faults[0] = instant(r, "after")
		q.Before, faults[1] = instant(r, "before")
		q.Limit, faults[2] = number(r, "limit", 100, 1, 1000)
		x := a.Index()
		if err := cmp.Or(faults[:]...); err != nil || x == nil {
			return cmp.Or(err, errNoStorage)
		}
		entries, err := x.List(q)
		if err != nil {
			return err
		}
		list := []map[string]any{}
		for _, e := range entries {
			item := map[string]any{"id": e.ID, "camera": e.Camera, subject: e.Name, "start": e.Start, "end": e.End, "fields": e.Fields}
			if kind == event.Motion {
				item["snapshot"], item["clips"] = e.HasPicture, e.Parts
			}
			list = append(list, item)
		}
		return reply(w, list)
	}
}

func (a api) picture(w http.ResponseWriter, r *http.Request) error {
	return a.sendFile(w, r, "image/jpeg", r.PathValue("id")+".jpg", func(x *index.Index) (*os.File, error) { return x.OpenPicture(r.PathValue("id")) })
}

func (a api) clip(w http.ResponseWriter, r *http.Request) error {
	part, err := number(r, "part", -1, 0, 1<<30)
	if err != nil {
		return err
	}
	name := r.PathValue("id")
	if part > 0 {
		name += fmt.Sprint("-", part)
	}
	return a.sendFile(w, r, "video/mp4", name+".mp4", func(x *index.Index) (*os.File, error) { return x.OpenClip(r.PathValue("id"), part) })
}

func (a api) sendFile(w http.ResponseWriter, r *http.Request, kind, name string, open func(*index.Index) (*os.File, error)) error {
	x := a.Index()
	if x == nil {
		return errNoStorage
	}
	file, err := open(x)
	if errors.Is(err, fs.ErrNotExist) {
		return errNoFile
	} else if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(time.Hour)) // a player reads as it plays
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("inline", map[string]string{"filename": name}))
	w.Header().Set("ETag", fmt.Sprintf(`"%x-%x"`, info.ModTime().UnixNano(), info.Size())) // it may change within a second
	http.ServeContent(w, r, "", time.Time{}, file)
	return nil
}

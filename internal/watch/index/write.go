package index

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/mgvision/mgvision/internal/watch/clipfile"
	"github.com/mgvision/mgvision/internal/watch/event"
)

// Subjects are the types of event that the index holds, each with the field that names it.
var Subjects = map[string]string{event.Motion: "zone", event.Crossing: "line", event.Match: "label", event.Alarm: "alarm"}

// rowBytes is about what an event takes in the database, besides its fields.
const rowBytes = 300

// Row is an event that was added.
type Row struct {
	ID      string
	Picture string // relative; only a visit has one
	n       int64
}

func fileName(camera string, at time.Time, name string) string {
	return filepath.Join(at.UTC().Format(time.DateOnly), event.Escape(camera), name)
}

// Add lists an event as open, and stores its picture. A crossing has ended at once. A row that comes with an error lacks its picture.
func (x *Index) Add(e event.Event) (*Row, error) {
	fields, err := json.Marshal(e.Fields)
	if err != nil {
		return nil, err
	}
	r, end := &Row{ID: event.NewID(e.Time)}, sql.NullInt64{Int64: e.Time.UnixNano(), Valid: e.Type == event.Crossing}
	if e.Type == event.Motion {
		r.ID = e.Text("id")
		r.Picture = fileName(e.Camera, e.Time, r.ID+".jpg")
	}
	x.inUse.Store(r.ID, true)
	result, err := x.writer.Exec(`INSERT INTO events (id, type, camera, name, start, end, fields, picture, bytes) VALUES (?, ?, ?, ?, ?, ?, ?, nullif(?, ''), ?)`,
		r.ID, e.Type, e.Camera, e.Text(Subjects[e.Type]), e.Time.UnixNano(), end, string(fields), r.Picture, rowBytes+len(fields))
	if err != nil || end.Valid {
		x.inUse.Delete(r.ID)
	}
	if err != nil {
		return nil, err
	}
	r.n, _ = result.LastInsertId() // the driver has it at hand
	return r, x.savePicture(r, e.Picture)
}

func (x *Index) savePicture(r *Row, picture []byte) error {
	if r.Picture == "" || picture == nil {
		return nil
	}
	if err := x.makeFolder(r.Picture); err != nil {
		return err
	}
	return clipfile.WriteWhole(x.Path(r.Picture), func(w io.Writer) error {
		_, err := w.Write(picture)
		return err
	})
}

func (x *Index) makeFolder(file string) error { return os.MkdirAll(filepath.Dir(x.Path(file)), 0o777) }

// End closes an event, and gives it a better picture unless that is nil. If it fails, Tidy closes it later.
func (x *Index) End(r *Row, at time.Time, picture []byte) error {
	defer x.inUse.Delete(r.ID)
	return cmp.Or(x.savePicture(r, picture), x.closeEvent(r, at.UnixNano()))
}

func (x *Index) closeEvent(r *Row, end int64) error {
	size := x.sizeOf(r.Picture)
	_, err := x.writer.Exec(`UPDATE events SET end = max(start, ?), bytes = bytes + ?2, picture = iif(?2, picture, NULL) WHERE n = ? AND end IS NULL`, end, size, r.n)
	return err
}

// sizeOf returns 0 for a file that is missing.
func (x *Index) sizeOf(file string) int64 {
	if info, err := os.Stat(x.Path(file)); err == nil && info.Mode().IsRegular() {
		return info.Size()
	}
	return 0
}

// Clip is one that was added.
type Clip struct {
	Path  string // relative
	n     int64
	start int64
}

// AddClip lists a clip as open, and makes its folder. The caller writes it with clipfile.
func (x *Index) AddClip(camera string, start time.Time) (*Clip, error) {
	c := &Clip{Path: fileName(camera, start, event.NewID(start)+".mp4"), start: start.UnixNano()}
	x.inUse.Store(c.Path, true)
	result, err := x.writer.Exec(`INSERT INTO clips (path, start) VALUES (?, ?)`, c.Path, c.start)
	if err == nil {
		c.n, _ = result.LastInsertId() // the driver has it at hand
		err = x.makeFolder(c.Path)
	}
	if err != nil {
		x.inUse.Delete(c.Path)
		return nil, err
	}
	return c, nil
}

// Link says that a clip is that part of a visit, unless the visit has been removed.
func (x *Index) Link(visit *Row, c *Clip, part int) error {
	_, err := x.writer.Exec(`INSERT INTO parts SELECT n, ?, ? FROM events WHERE id = ?`, c.n, part, visit.ID)
	return err
}

// FinishClip makes a clip whole and closes it, or removes it with clipfile.ErrEmpty. If it fails otherwise, Tidy tries again.
func (x *Index) FinishClip(c *Clip) error {
	defer x.inUse.Delete(c.Path)
	_ = os.Remove(x.Path(c.Path) + clipfile.Temporary) // a crash may have left one
	length, err := clipfile.Finish(x.Path(c.Path))
	if errors.Is(err, clipfile.ErrEmpty) {
		_, failure := x.writer.Exec(`DELETE FROM clips WHERE n = ?`, c.n)
		return cmp.Or(failure, err)
	} else if err != nil {
		return err
	}
	_, err = x.writer.Exec(`UPDATE clips SET end = ?, bytes = ? WHERE n = ? AND end IS NULL`, c.start+int64(length), x.sizeOf(c.Path), c.n)
	return err
}

package index

import (
	"database/sql"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"os"
	"time"

	"github.com/mgvision/mgvision/internal/watch/clipfile"
)

// Query asks for events of one type. What is zero does not narrow it.
type Query struct {
	Type, Camera, Name string
	After, Before      time.Time // of the start; After is included
	Limit              int
}

// Entry is an event that is listed.
type Entry struct {
	ID, Camera, Name string
	Start            time.Time
	End              *time.Time // nil while it lasts
	Fields           json.RawMessage
	HasPicture       bool
	Parts            []Part
}

// Part is a clip that shows a visit.
type Part struct {
	Number int       `json:"part"`
	Start  time.Time `json:"start"`
	Whole  bool      `json:"whole"` // it is no longer being written
}

func instant(nanoseconds int64) time.Time { return time.Unix(0, nanoseconds).UTC() }

// bound returns a time as the index has it, where any year is within range.
func bound(at time.Time, none int64) int64 {
	if at.IsZero() {
		return none
	}
	return int64(at.Sub(instant(0)))
}

// sql names its index, since the planner has no statistics.
func (q Query) sql() (string, []any) {
	where, args := "type = ? AND start >= ? AND start < ?", []any{q.Type, bound(q.After, math.MinInt64), bound(q.Before, math.MaxInt64)}
	by := "type"
	if q.Camera != "" {
		by, where, args = "camera", where+" AND camera = ?", append(args, q.Camera)
	}
	if q.Name != "" {
		by, where, args = map[string]string{"type": "name", "camera": "both"}[by], where+" AND name = ?", append(args, q.Name)
	}
	return `SELECT id, camera, name, start, end, fields, picture NOT NULL,
		(SELECT json_group_array(json_array(number, c.start, c.end NOT NULL)) FROM parts JOIN clips c ON c.n = clip WHERE event = events.n)
		FROM events INDEXED BY events_by_` + by + ` WHERE ` + where + ` ORDER BY start DESC LIMIT ?`, append(args, q.Limit)
}

// List returns events, the newest first.
func (x *Index) List(q Query) (entries []Entry, err error) {
	query, args := q.sql()
	err = each(x.reader, query, args, func(rows *sql.Rows) error {
		var e Entry
		var start int64
		var end sql.NullInt64
		var encoded []byte
		if err := rows.Scan(&e.ID, &e.Camera, &e.Name, &start, &end, (*[]byte)(&e.Fields), &e.HasPicture, &encoded); err != nil {
			return err
		}
		if e.Start, e.Parts = instant(start), []Part{}; end.Valid {
			e.End = new(instant(end.Int64))
		}
		var parts [][3]int64
		err := json.Unmarshal(encoded, &parts)
		for _, p := range parts {
			e.Parts = append(e.Parts, Part{int(p[0]), instant(p[1]), p[2] != 0})
		}
		entries = append(entries, e)
		return err
	})
	return entries, err
}

// OpenPicture opens a visit's picture, or fails with fs.ErrNotExist.
func (x *Index) OpenPicture(id string) (*os.File, error) {
	return x.openFile(x.reader.QueryRow(`SELECT picture FROM events WHERE id = ? AND picture NOT NULL`, id))
}

// OpenClip opens a part of a visit, whole or not; with a negative one, the first that is left.
func (x *Index) OpenClip(id string, part int) (*os.File, error) {
	return x.openFile(x.reader.QueryRow(`SELECT path FROM events JOIN parts ON event = events.n JOIN clips c ON c.n = clip
		WHERE id = ? AND (number = ?2 OR ?2 < 0) ORDER BY number LIMIT 1`, id, part))
}

func (x *Index) openFile(row *sql.Row) (file *os.File, err error) {
	var path string
	if err = row.Scan(&path); errors.Is(err, sql.ErrNoRows) {
		return nil, fs.ErrNotExist
	} else if err != nil {
		return nil, err
	}
	if file, err = os.Open(x.Path(path) + clipfile.Unfinished); errors.Is(err, fs.ErrNotExist) {
		return os.Open(x.Path(path))
	}
	return file, err
}

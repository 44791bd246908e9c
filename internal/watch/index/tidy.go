package index

import (
	"cmp"
	"database/sql"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/mgvision/mgvision/internal/watch/clipfile"
)

// batch is the most rows that one step removes, so that cameras can write between the steps.
const batch = 200

// Tidy closes what a crash or a full disk has left open. It then removes some of what ended longer ago than keep, or of
// the oldest while all is larger than maxSize, and reports whether it did. A limit of 0 is none.
func (x *Index) Tidy(now time.Time, keep time.Duration, maxSize int64) (removed bool, err error) {
	recoveryErr := cmp.Or(x.recoverClips(), x.recoverEvents())
	horizon, err := x.sizeHorizon(maxSize)
	if keep > 0 {
		horizon = max(horizon, now.UnixNano()-int64(keep))
	}
	// A visit stays for as long as one of its clips does.
	clips, clipErr := x.remove(`SELECT n, path FROM clips WHERE end <= ? ORDER BY end LIMIT ?`, `DELETE FROM clips WHERE n = ?`, horizon)
	events, eventErr := x.remove(`SELECT n, coalesce(picture, '') FROM events WHERE end <= ? AND `+clipless+` ORDER BY end LIMIT ?`, `DELETE FROM events WHERE n = ?`, horizon)
	return clips+events > 0, cmp.Or(err, clipErr, eventErr, recoveryErr)
}

const clipless = `NOT EXISTS (SELECT 1 FROM parts WHERE event = events.n)`

func (x *Index) recoverClips() error {
	var open []*Clip
	err := each(x.reader, `SELECT n, path, start FROM clips WHERE end IS NULL`, nil, func(rows *sql.Rows) error {
		open = append(open, &Clip{})
		c := open[len(open)-1]
		return rows.Scan(&c.n, &c.Path, &c.start)
	})
	for _, c := range open {
		if _, inUse := x.inUse.Load(c.Path); !inUse && filepath.IsLocal(c.Path) {
			if failure := x.FinishClip(c); !errors.Is(failure, clipfile.ErrEmpty) {
				err = cmp.Or(err, failure)
			}
		}
	}
	return err
}

// recoverEvents ends each where its last clip does.
func (x *Index) recoverEvents() error {
	ends := map[*Row]int64{}
	err := each(x.reader, `SELECT n, id, coalesce(picture, ''), (SELECT coalesce(max(c.end), 0) FROM parts JOIN clips c ON c.n = clip WHERE event = events.n)
		FROM events WHERE end IS NULL`, nil, func(rows *sql.Rows) error {
		r, end := &Row{}, int64(0)
		err := rows.Scan(&r.n, &r.ID, &r.Picture, &end)
		ends[r] = end
		return err
	})
	for r, end := range ends {
		if _, inUse := x.inUse.Load(r.ID); !inUse {
			if filepath.IsLocal(r.Picture) {
				_ = os.Remove(x.Path(r.Picture) + clipfile.Temporary) // a crash may have left one
			}
			err = cmp.Or(err, x.closeEvent(r, end))
		}
	}
	return err
}

// sizeHorizon returns the time up to which the next batch must go.
func (x *Index) sizeHorizon(maxSize int64) (horizon int64, err error) {
	horizon = math.MinInt64
	var excess int64
	if err := x.reader.QueryRow(`SELECT bytes - ? FROM usage`, maxSize).Scan(&excess); err != nil || maxSize == 0 || excess <= 0 {
		return horizon, err
	}
	err = each(x.reader, `SELECT end, bytes FROM clips WHERE end NOT NULL UNION ALL SELECT end, bytes FROM events WHERE end NOT NULL AND `+clipless+
		` ORDER BY end LIMIT ?`, []any{batch}, func(rows *sql.Rows) error {
		var end, bytes int64
		err := rows.Scan(&end, &bytes)
		if err == nil && excess > 0 {
			horizon, excess = end, excess-bytes
		}
		return err
	})
	return horizon, err
}

// remove takes away the files that a query lists, and then their rows. Folders go once they are empty.
func (x *Index) remove(list, deletion string, horizon int64) (count int, err error) {
	var gone []int64
	var stuck error
	err = each(x.reader, list, []any{horizon, batch}, func(rows *sql.Rows) error {
		var n int64
		var file string
		if err := rows.Scan(&n, &file); err != nil {
			return err
		}
		if filepath.IsLocal(file) {
			if err := os.Remove(x.Path(file)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				stuck = err
				return nil
			}
			if day := filepath.Dir(filepath.Dir(file)); day != "." && day < time.Now().UTC().Format(time.DateOnly) { // today's are being written to
				_, _ = os.Remove(x.Path(filepath.Dir(file))), os.Remove(x.Path(day))
			}
		}
		gone = append(gone, n)
		return nil
	})
	if err != nil || len(gone) == 0 {
		return 0, cmp.Or(err, stuck)
	}
	err = x.transact(func(tx *sql.Tx) error {
		for _, n := range gone {
			if _, err := tx.Exec(deletion, n); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return len(gone), stuck
}

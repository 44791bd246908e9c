package index

import (
	"cmp"
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bluenviron/mediacommon/v2/pkg/formats/mp4/codecs"

	"github.com/mgvision/mgvision/internal/watch/clipfile"
	"github.com/mgvision/mgvision/internal/watch/event"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, folder string) *Index {
	t.Helper()
	x, err := Open(folder)
	must(t, err)
	t.Cleanup(x.Close)
	return x
}

func day(n int) time.Time { return time.Date(2020, 1, n, 12, 0, 0, 0, time.UTC) }

const awkward = `../a'; DROP TABLE events; --`

// begin opens the visit of a day, with a picture of 1 kB and a clip of a second and 100 kB.
func begin(t *testing.T, x *Index, n int, camera, zone string) (*Row, *Clip) {
	row, err := x.Add(event.Event{
		Time: day(n), Camera: camera, Type: event.Motion, Fields: map[string]any{"id": fmt.Sprint("v", n), "zone": zone}, Picture: make([]byte, 1000),
	})
	must(t, err)
	clip, err := x.AddClip(camera, day(n))
	must(t, err)
	w, err := clipfile.Create(x.Path(clip.Path), &codecs.MJPEG{Width: 16, Height: 16}, nil, 0)
	must(t, err)
	must(t, w.Write([]clipfile.Sample{{Data: make([]byte, 1e5), Key: true}, {Data: []byte{1}, Time: time.Second / 2}}, nil))
	must(t, w.Close())
	must(t, x.Link(row, clip, 0))
	return row, clip
}

func fill(t *testing.T, x *Index) {
	for n := 1; n <= 6; n++ {
		row, clip := begin(t, x, n, []string{"porch", awkward}[n%2], []string{"door", "yard", awkward}[n%3])
		must(t, x.End(row, day(n).Add(time.Second/2), nil))
		must(t, x.FinishClip(clip))
	}
}

func ids(t *testing.T, x *Index, q Query) (all string) {
	q.Type, q.Limit = event.Motion, cmp.Or(q.Limit, 100)
	entries, err := x.List(q)
	must(t, err)
	for _, e := range entries {
		all += e.ID
	}
	return all
}

// wantAgreement fails unless the files are those of the rows, and others.
func wantAgreement(t *testing.T, x *Index, others ...string) {
	t.Helper()
	var found []string
	must(t, fs.WalkDir(os.DirFS(x.Folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(path, FileName) {
			found = append(found, path)
		}
		return err
	}))
	must(t, each(x.reader, `SELECT path FROM clips UNION ALL SELECT picture FROM events WHERE picture NOT NULL`, nil, func(rows *sql.Rows) error {
		others = append(others, "")
		return rows.Scan(&others[len(others)-1])
	}))
	var drift int
	must(t, x.reader.QueryRow(`SELECT bytes - (SELECT total(bytes) FROM clips) - (SELECT total(bytes) FROM events) != 0 FROM usage`).Scan(&drift))
	if slices.Sort(others); !slices.Equal(slices.Sorted(slices.Values(found)), others) || drift != 0 {
		t.Errorf("the files are %q, and the rows have %q; the sum is wrong: %d", found, others, drift)
	}
}

func TestQueries(t *testing.T) {
	x := open(t, filepath.Join(t.TempDir(), "a ?#% b"))
	fill(t, x)
	for q, want := range map[Query]string{
		{}: "v6v5v4v3v2v1", {Limit: 2}: "v6v5", {Camera: awkward}: "v5v3v1", {Name: awkward}: "v5v2", {Camera: "porch", Name: "door"}: "v6",
		{After: day(2), Before: day(4)}: "v3v2", {Before: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC), Limit: 1}: "v6", {Camera: "%"}: "",
	} {
		if got := ids(t, x, q); got != want {
			t.Errorf("%+v: got %s, want %s", q, got, want)
		}
		query, args := q.sql()
		must(t, each(x.reader, "EXPLAIN QUERY PLAN "+query, args, func(rows *sql.Rows) error {
			var step string
			err := rows.Scan(new(int), new(int), new(int), &step)
			if strings.HasPrefix(step, "SCAN") || strings.Contains(step, "TEMP") {
				t.Errorf("%+v takes longer as the index grows: %s", q, step)
			}
			return err
		}))
	}
	wantAgreement(t, x)
}

func TestLimitsRemoveTheOldestAndOnlyOurOwn(t *testing.T) {
	x := open(t, t.TempDir())
	fill(t, x)
	begin(t, x, 0, "porch", "still open")
	foreign := "2020-01-02/porch/holiday.mp4"
	must(t, os.WriteFile(x.Path(foreign), nil, 0o600))
	for _, c := range []struct {
		keep    time.Duration
		maxSize int64
		want    string
	}{{0, 0, "v6v5v4v3v2v1v0"}, {4*24*time.Hour + time.Hour, 0, "v6v5v4v3v0"}, {0, 250e3, "v6v5v0"}, {0, 1000, "v0"}} {
		for removed := true; removed; {
			var err error
			removed, err = x.Tidy(day(7), c.keep, c.maxSize)
			must(t, err)
		}
		if got := ids(t, x, Query{}); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
	if days, _ := filepath.Glob(x.Path("20*")); len(days) != 2 {
		t.Errorf("the folders %v are left", days)
	}
	if _, err := os.Stat(x.Path(foreign)); err != nil {
		t.Error(err)
	}
}

func TestWhatACrashLeftIsClosed(t *testing.T) {
	x := open(t, t.TempDir())
	row, clip := begin(t, x, 1, "porch", "door")
	_, err := x.AddClip("porch", day(2)) // which never got its file
	must(t, err)
	for _, file := range []string{row.Picture, clip.Path} {
		must(t, os.WriteFile(x.Path(file)+clipfile.Temporary, nil, 0o600))
	}
	x.Close()
	x = open(t, x.Folder)
	_, err = x.Tidy(day(3), 0, 0)
	must(t, err)
	entries, err := x.List(Query{Type: event.Motion, Limit: 9})
	if must(t, err); len(entries) != 1 || !entries[0].End.Equal(day(1).Add(time.Second)) || !entries[0].HasPicture || !entries[0].Parts[0].Whole {
		t.Errorf("got %+v", entries)
	}
	wantAgreement(t, x)
}

func TestAFullDatabaseLeavesNoFileWithoutARow(t *testing.T) {
	x := open(t, t.TempDir())
	_, err := x.writer.Exec(`PRAGMA max_page_count = 1`) // which stands for as many as it has
	for n := 0; err == nil; n++ {
		var row *Row
		if row, err = x.Add(event.Event{Time: day(1), Camera: "a", Type: event.Motion, Fields: map[string]any{"id": fmt.Sprint(n)}, Picture: []byte{1}}); err == nil {
			err = x.End(row, day(1), nil)
		}
	}
	if !strings.Contains(err.Error(), "full") {
		t.Fatal(err)
	}
	wantAgreement(t, x)
}

// The stored folder is what fill leaves, without its files. It must never be written again.
func TestVersion1Opens(t *testing.T) {
	folder := t.TempDir()
	must(t, os.CopyFS(folder, os.DirFS("testdata/version1")))
	x := open(t, folder)
	entries, err := x.List(Query{Type: event.Motion, Camera: "porch", Limit: 9})
	if must(t, err); len(entries) != 3 || entries[0].ID != "v6" || entries[0].Name != "door" || !entries[0].Parts[0].Start.Equal(day(6)) {
		t.Errorf("got %+v", entries)
	}
	row, clip := begin(t, x, 7, "porch", "door")
	must(t, cmp.Or(x.End(row, day(7), nil), x.FinishClip(clip)))
}

func TestFoldersThatCannotBeUsedAreRefused(t *testing.T) {
	spoiled := func(statement string) string {
		x := open(t, t.TempDir())
		defer x.Close()
		_, err := x.writer.Exec(statement)
		must(t, err)
		return x.Folder
	}
	junk := t.TempDir()
	must(t, os.WriteFile(filepath.Join(junk, FileName), slices.Repeat([]byte("junk"), 500), 0o600))
	for want, folder := range map[string]string{
		"another mgvision watch": open(t, t.TempDir()).Folder, "version 99 is newer": spoiled(`PRAGMA user_version = 99`),
		"another program's": spoiled(`PRAGMA application_id = 0`), "move a damaged index": junk, "not a directory": filepath.Join(junk, FileName),
	} {
		if _, err := Open(folder); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// BenchmarkPage lists 100 of a million visits, each with a clip.
func BenchmarkPage(b *testing.B) {
	x := open(b, b.TempDir())
	_, err := x.writer.Exec(`WITH RECURSIVE count(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM count WHERE n < 1e6)
		INSERT INTO events SELECT n, n, 'motion', 'c' || (n % 32), 'z' || (n % 7), n * 1e9, n * 1e9, '{}', 'p', 1 FROM count;
		INSERT INTO clips SELECT n, 'p', start, end, 0 FROM events; INSERT INTO parts SELECT n, n, 0 FROM events`)
	must(b, err)
	for name, q := range map[string]Query{"newest": {}, "old, of a zone": {Camera: "c1", Name: "z1", Before: time.Unix(1e5, 0)}, "none": {Name: "absent"}} {
		b.Run(name, func(b *testing.B) {
			for q.Type, q.Limit = event.Motion, 100; b.Loop(); {
				_, err := x.List(q)
				must(b, err)
			}
		})
	}
	b.Run("tidy", func(b *testing.B) {
		for b.Loop() {
			_, err := x.Tidy(time.Unix(0, 0), time.Hour, 1e12)
			must(b, err)
		}
	})
}

// Package index keeps a folder of clips and pictures, and the SQLite database that lists them with the events.
package index

import (
	"cmp"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	_ "github.com/mattn/go-sqlite3" // the driver
)

// FileName is the database's, within the folder.
const FileName = "index.sqlite"

const applicationID = 0x6d677669

//go:embed schema1.sql
var schema1 string

// migrations lead from each version to the next. One that has been released never changes.
var migrations = []string{schema1}

// Index is an open folder. Any goroutine may use it, and each call may wait for the disk.
type Index struct {
	Folder string // absolute

	lock           *os.File
	writer, reader *sql.DB
	inUse          sync.Map // the ids of the events and the paths of the clips that are yet to be ended
}

// Open makes the folder and the database if they are missing. No other process can open them until Close.
func Open(folder string) (*Index, error) {
	x := &Index{}
	if err := x.open(folder); err != nil {
		x.Close()
		return nil, fmt.Errorf("storage %s: %w", folder, err)
	}
	return x, nil
}

func (x *Index) open(folder string) (err error) {
	if x.Folder, err = filepath.Abs(folder); err != nil {
		return err
	}
	if err := os.MkdirAll(x.Folder, 0o777); err != nil {
		return errors.Unwrap(err)
	}
	if x.lock, err = os.Open(x.Folder); err != nil {
		return errors.Unwrap(err)
	}
	if errors.Is(syscall.Flock(int(x.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		return errors.New("another mgvision watch uses it; give each its own folder")
	}
	name := (&url.URL{Scheme: "file", Path: filepath.Join(x.Folder, FileName)}).String() + "?_busy_timeout=10000"
	if x.writer, err = sql.Open("sqlite3", name+"&_synchronous=FULL&_foreign_keys=on&_txlock=immediate"); err != nil {
		return err
	}
	x.writer.SetMaxOpenConns(1)
	if err := x.migrate(); err != nil {
		return fmt.Errorf("%s: %w", FileName, err)
	}
	if x.reader, err = sql.Open("sqlite3", name+"&_query_only=on"); err == nil {
		x.reader.SetMaxOpenConns(4)
	}
	return err
}

func (x *Index) migrate() error {
	var application, version, tables int
	err := x.writer.QueryRow(`SELECT (SELECT * FROM pragma_application_id), (SELECT * FROM pragma_user_version), count(*) FROM sqlite_schema`).
		Scan(&application, &version, &tables)
	switch {
	case err != nil:
		return fmt.Errorf("%w; check that the folder can be written to, and move a damaged index away to start a new one", err)
	case tables > 0 && application != applicationID || version < 0:
		return errors.New("it is another program's database; choose another folder")
	case version > len(migrations):
		return fmt.Errorf("its version %d is newer than this release, which reads up to %d; update mgvision", version, len(migrations))
	}
	_, err = x.writer.Exec(`PRAGMA journal_mode = WAL`)
	for _, step := range migrations[version:] {
		if err == nil {
			err = x.transact(func(tx *sql.Tx) error {
				_, err := tx.Exec(step)
				return err
			})
		}
	}
	return err
}

func (x *Index) transact(work func(*sql.Tx) error) error {
	tx, err := x.writer.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return cmp.Or(err, tx.Rollback())
	}
	return tx.Commit()
}

// Close lets go of the folder. What was written is already on the disk.
func (x *Index) Close() {
	for _, db := range []*sql.DB{x.reader, x.writer} {
		if db != nil {
			_ = db.Close()
		}
	}
	_ = x.lock.Close()
}

// Path returns where a file of the index is.
func (x *Index) Path(relative string) string { return filepath.Join(x.Folder, relative) }

// each runs a query, and has scan read each row.
func each(db *sql.DB, query string, args []any, scan func(*sql.Rows) error) error {
	rows, err := db.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

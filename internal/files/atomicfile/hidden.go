package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// claim makes a hidden file or folder beside path with create, which must fail if the name is taken.
// The result is locked while it is open, so what has such a name and no lock was left by a killed run, and is removed.
func claim(path string, inputs []string, create func(name string) (*os.File, error)) (*os.File, error) {
	const maxStem = 200 // leaves room within the 255 bytes of a name
	// The folder is not cleaned, since link/.. need not be the folder that holds link.
	dir, stem := filepath.Split(path)
	stem = strings.ToValidUTF8(stem[:min(len(stem), maxStem)], "")
	name := func(n int) string { return fmt.Sprintf("%s.%s.mgvision-%d", dir, stem, n) }

	for n, found := 0, true; found || n < 8; n++ { // runs that overlapped leave gaps
		found = removeAbandoned(name(n), inputs)
	}
	for n := 0; ; n++ {
		file, err := create(name(n))
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		// Another run may have taken it for abandoned meanwhile. A file system that has no locks keeps its leftovers.
		if !errors.Is(lock(file), syscall.EWOULDBLOCK) && stillNamed(file) {
			return file, nil
		}
		_ = file.Close() // nothing was written
	}
}

// removeAbandoned reports whether there was anything of that name.
func removeAbandoned(name string, inputs []string) bool {
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	if lock(file) == nil && stillNamed(file) && CheckDistinct(name, inputs...) == nil {
		_ = os.RemoveAll(name) // if it stays, the next name serves
	}
	return true
}

func lock(file *os.File) error {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}

func stillNamed(file *os.File) bool {
	open, err := file.Stat()
	if err != nil {
		return false
	}
	named, err := os.Lstat(file.Name())
	return err == nil && os.SameFile(open, named)
}

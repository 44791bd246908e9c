package eigen

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"syscall"
)

// fileKey tells one version of a file from every other.
type fileKey struct {
	device, inode uint64
	size          int64
	changed       syscall.Timespec
	header        [headerBytes]byte // its checksum tells two writes within one tick of that clock apart
}

// loaded holds the models in use, so that each file is in memory once.
var loaded = struct {
	sync.Mutex
	models map[fileKey]*Model
}{models: map[fileKey]*Model{}}

// reading is held while a file is read. Streams take only loaded, so they go on meanwhile.
var reading sync.Mutex

// Load returns the model in a file, which the caller must Release.
func Load(path string) (*Model, error) {
	m, err := load(path)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return nil, fmt.Errorf("model %s: %w", path, err)
	}
	return m, nil
}

func load(path string) (*Model, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a pipe would wait for its writer
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("not a file; make a model with mgvision train")
	}
	stat := info.Sys().(*syscall.Stat_t)
	key := fileKey{device: stat.Dev, inode: stat.Ino, size: stat.Size, changed: stat.Ctim}
	_, _ = file.ReadAt(key.header[:], 0) // read meets any failure again

	if m := find(key); m != nil {
		return m, nil
	}
	reading.Lock()
	defer reading.Unlock()
	if m := find(key); m != nil {
		return m, nil
	}
	m, err := read(file, info.Size())
	if err != nil {
		return nil, err
	}
	loaded.Lock()
	defer loaded.Unlock()
	m.key, loaded.models[key] = key, m
	return m, nil
}

// find retains the model of that file, if it is in memory.
func find(key fileKey) *Model {
	loaded.Lock()
	defer loaded.Unlock()
	if m := loaded.models[key]; m != nil {
		return m.Retain()
	}
	return nil
}

// read copies the file. A mapping of it would crash the process if the file were overwritten.
func read(file io.ReaderAt, length int64) (*Model, error) {
	start := make([]byte, min(headerBytes, length))
	if _, err := file.ReadAt(start, 0); err != nil && length > 0 {
		return nil, err
	}
	if _, err := checkHeader(start, length); err != nil {
		return nil, err
	}
	image, err := allocate(int(length))
	if err != nil {
		return nil, err
	}
	if _, err := file.ReadAt(image, 0); err != nil {
		free(image)
		return nil, fmt.Errorf("it changed or failed while it was read: %w", err)
	}
	return adopt(image)
}

// adopt returns the model in memory from allocate, which it takes over even if it fails.
func adopt(image []byte) (*Model, error) {
	m, err := parse(image)
	if err != nil {
		free(image)
		return nil, err
	}
	return m.Retain(), nil
}

// allocate returns zeroed memory outside Go's heap, where running out is an error.
func allocate(size int) ([]byte, error) {
	block, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		return nil, fmt.Errorf("out of memory: %d bytes: %w", size, err)
	}
	_ = syscall.Madvise(block, syscall.MADV_HUGEPAGE) // only faster
	return block, nil
}

func free(block []byte) { _ = syscall.Munmap(block) } // fails only for what allocate did not return

// Retain adds a user, who must Release the model too.
func (m *Model) Retain() *Model {
	m.users.Add(1)
	return m
}

// Release frees the model after its last user.
func (m *Model) Release() {
	loaded.Lock()
	last := m.users.Add(-1) == 0
	if last {
		delete(loaded.models, m.key)
	}
	loaded.Unlock()
	if last {
		free(m.image)
		m.image, m.matrix, m.Labels = nil, nil, nil
	}
}

// Bytes returns the size of the model's file.
func (m *Model) Bytes() int { return len(m.image) }

// WriteTo writes the model's file.
func (m *Model) WriteTo(w io.Writer) (int64, error) {
	n, err := w.Write(m.image)
	return int64(n), err
}

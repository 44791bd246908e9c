//go:build cuda

package cuda

import (
	_ "embed" // the kernels
	"sync"

	"github.com/mgvision/mgvision/cuda/internal/driver"
)

//go:embed kernels/kernels.ptx
var ptx string

// UsePTX takes other kernels in place of the built-in ones. It must come before the first device is opened.
func UsePTX(text string) { ptx = text }

// kernel is an entry point of the PTX.
type kernel int

type entry struct {
	name    string
	threads int // in a block
}

var entries []entry // by kernel

func declare(name string, threads int) kernel {
	entries = append(entries, entry{name, threads})
	return kernel(len(entries) - 1)
}

// module is the kernels in one context, shared by the devices there.
type module struct {
	context   driver.Context
	handle    driver.Module
	functions []driver.Function // by kernel
	users     int
}

var modules = struct {
	sync.Mutex
	loaded map[driver.Context]*module
}{loaded: map[driver.Context]*module{}}

// binaries are the kernels' machine code, by card. Compiling takes seconds where the driver's own cache on disk
// is cold or cannot be written, so it is done once a process, whichever contexts follow.
var binaries = struct {
	sync.Mutex
	compiled map[int]string
}{compiled: map[int]string{}}

func compile(gpu GPU, context driver.Context) (binary string, err error) {
	binaries.Lock()
	defer binaries.Unlock()
	if binaries.compiled[gpu.ID] == "" {
		binaries.compiled[gpu.ID], err = context.Compile(ptx)
	}
	return binaries.compiled[gpu.ID], err
}

func useModule(gpu GPU, context driver.Context) (*module, error) {
	binary, err := compile(gpu, context)
	if err != nil {
		return nil, err
	}
	modules.Lock()
	defer modules.Unlock()
	m := modules.loaded[context]
	if m == nil {
		handle, err := context.Load(binary)
		if err != nil {
			return nil, err
		}
		m = &module{context: context, handle: handle, functions: make([]driver.Function, len(entries))}
		for i, e := range entries {
			if m.functions[i], err = context.Function(handle, e.name); err != nil {
				context.Unload(handle)
				return nil, err
			}
		}
		modules.loaded[context] = m
	}
	m.users++
	return m, nil
}

// release unloads the module after its last user, since a new context may get this one's address.
func (m *module) release() {
	modules.Lock()
	defer modules.Unlock()
	if m.users--; m.users == 0 {
		m.context.Unload(m.handle)
		delete(modules.loaded, m.context)
	}
}

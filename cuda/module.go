//go:build cuda

package cuda

import (
	_ "embed" // the kernels
	"sync"

	"github.com/mgvision/mgvision/cuda/internal/driver"
)

//go:embed kernels/kernels.ptx
var ptx string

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

func useModule(context driver.Context) (*module, error) {
	modules.Lock()
	defer modules.Unlock()
	m := modules.loaded[context]
	if m == nil {
		handle, err := context.Load(ptx)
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

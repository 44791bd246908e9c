//go:build cuda

package cuda

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/mgvision/mgvision/cuda/internal/driver"
	"github.com/mgvision/mgvision/internal/compute"
)

// GPUs returns the cards, or why there is none to use.
func GPUs() ([]GPU, error) {
	cards, err := driver.Cards()
	if errors.As(err, new(driver.Absent)) {
		return nil, absentError{err}
	}
	var gpus []GPU
	for _, card := range cards {
		gpus = append(gpus, GPU(card))
	}
	return gpus, err
}

// users counts the open devices on each card.
var users = struct {
	sync.Mutex
	count map[int]int
}{count: map[int]int{}}

// register counts a device on a card, or on the least used one if id is negative.
func register(id int) (GPU, error) {
	gpus, err := GPUs()
	if err != nil {
		return GPU{}, err
	}
	if id >= len(gpus) {
		return GPU{}, fmt.Errorf("there is no CUDA device %d; this machine has %d, numbered from 0", id, len(gpus))
	}
	users.Lock()
	defer users.Unlock()
	if id < 0 {
		id = slices.MinFunc(gpus, func(a, b GPU) int { return users.count[a.ID] - users.count[b.ID] }).ID
	}
	users.count[id]++
	return gpus[id], nil
}

func leave(gpu GPU) {
	users.Lock()
	defer users.Unlock()
	users.count[gpu.ID]--
}

// Open returns a device in a card's primary context. An id of -1 takes the card with the fewest open devices.
func Open(id int) (Device, error) {
	gpu, err := register(id)
	if err != nil {
		return nil, err
	}
	context, err := driver.Retain(gpu.ID)
	if err != nil {
		leave(gpu)
		return nil, gpu.wrapError(err)
	}
	return start(gpu, context, func() { driver.Release(gpu.ID) })
}

// Adopt returns a device in another library's context, which must outlive it.
func Adopt(context Context) (Device, error) {
	if _, err := GPUs(); err != nil {
		return nil, err
	}
	id, err := driver.Context(context).Card()
	if err != nil {
		return nil, err
	}
	gpu, err := register(id)
	if err != nil {
		return nil, err
	}
	return start(gpu, driver.Context(context), func() {})
}

func start(gpu GPU, context driver.Context, release func()) (Device, error) {
	d := &device{gpu: gpu, context: context, release: release, blocks: map[compute.Addr]bool{}, job: new([maxJobBytes / 8]uint64)}
	var err error
	if d.module, err = useModule(gpu, context); err == nil {
		d.stream, err = context.NewStream()
	}
	if err = gpu.wrapError(err); err == nil {
		d.program.addr, err = d.Alloc(programBytes + progressBytes)
		d.progress = d.program.addr.Add(programBytes)
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// wrapError names the card in an error.
func (g GPU) wrapError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("CUDA device %d (%s): %w", g.ID, g.Name, err)
}

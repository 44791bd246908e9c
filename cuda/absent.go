//go:build !cuda

package cuda

// GPUs returns the cards, or why there is none to use.
func GPUs() ([]GPU, error) { return nil, ErrNotBuilt }

// Open returns a device in a card's primary context. An id of -1 takes the card with the fewest open devices.
func Open(int) (Device, error) { return nil, ErrNotBuilt }

// Adopt returns a device in another library's context, which must outlive it.
func Adopt(Context) (Device, error) { return nil, ErrNotBuilt }

// UsePTX has no kernels to replace.
func UsePTX(string) {}

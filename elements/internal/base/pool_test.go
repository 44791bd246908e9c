package base

import "testing"

func TestResultPoolShrinksAfterABurst(t *testing.T) {
	device, err := openCPU()
	if err != nil {
		t.Fatal(err)
	}
	pool, err := NewResultPool(device, 4096)
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	hold := func(count int) {
		var blocks []*Block
		for range count {
			b, err := pool.Acquire(0)
			if err != nil {
				t.Fatal(err)
			}
			blocks = append(blocks, b)
		}
		for _, b := range blocks {
			b.Return()
		}
	}
	for range 10 {
		if hold(50); len(pool.idle[0]) != 50 {
			t.Fatalf("bursts of 50 left %d blocks", len(pool.idle[0]))
		}
	}
	for range 2 * trimEvery {
		hold(1)
	}
	if left := len(pool.idle[0]); left > GPUReserve+1 {
		t.Errorf("%d blocks are left", left)
	}
}

package cpu

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mgvision/mgvision/internal/compute"
	"github.com/mgvision/mgvision/internal/compute/oracle"
)

var schedules = []compute.Smoother{compute.SlidingWindow, compute.TiledWindow, compute.Asynchronous}

func newTrial(t *testing.T, set string, width, height, sweeps int) (*Device, *oracle.Trial) {
	t.Helper()
	device, err := NewWith(set)
	if err != nil {
		t.Fatal(err)
	}
	arena := compute.NewArena(device)
	t.Cleanup(arena.Release)
	trial, err := oracle.NewTrial(device, arena, compute.Size{Width: width, Height: height}, sweeps, set != "sse2")
	if err != nil {
		t.Fatal(err)
	}
	return device, trial
}

// lineUp writes a trial's start and plans its schedule, whose steps are then the test's to order.
func lineUp(d *Device, trial *oracle.Trial, workers int) *scheduler {
	start := trial.Relaxation
	start.Sweeps = 0
	d.Relax(start)
	d.seidel.plan(trial.Relaxation, workers)
	return d.seidel.scheduler
}

// The orders are the most eager, the most patient, and random ones.
func TestParityOfSchedulesInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, set := range InstructionSets() {
		for i, size := range [][2]int{{1, 1}, {1, 50}, {70, 1}, {3, 7}, {17, 41}, {48, 83}, {530, 9}, {200, 130}, {271, 88}} {
			d, trial := newTrial(t, set, size[0], size[1], compute.MaxSweeps-(i+5)%compute.MaxSweeps)
			for _, trial.Smoother = range schedules {
				for _, trial.Window = range []int{0, 1, 2, 5, 16, 40} {
					for _, pick := range []func(int) int{func(n int) int { return n - 1 }, func(int) int { return 0 }, random.IntN} {
						interleave(t, lineUp(d, trial, 1+random.IntN(7)), pick)
						if err := trial.Verify(); err != nil {
							t.Fatalf("%s: %v", set, err)
						}
					}
				}
			}
		}
	}
}

// interleave takes a schedule's steps one at a time, each of a worker picked from those that may go on.
func interleave(t *testing.T, r *scheduler, pick func(count int) int) {
	for range r.Workers * r.Steps {
		var free []int
		for worker := range r.Workers {
			if index := int(r.finished[worker].Load()); index < r.Steps && r.mayStep(worker, index) {
				free = append(free, worker)
			}
		}
		if len(free) == 0 {
			t.Fatalf("%+v is deadlocked", r.WavefrontSchedule)
		}
		worker := free[pick(len(free))]
		r.step(worker, int(r.finished[worker].Add(1))-1)
	}
}

func TestSchedulesWithAThreadForEachWorker(t *testing.T) {
	d, trial := newTrial(t, InstructionSet(), 400, 150, 5)
	for _, cores := range []int{1, 8} {
		before := runtime.GOMAXPROCS(cores)
		for _, trial.Smoother = range schedules {
			for _, trial.Window = range []int{0, 7} {
				r := lineUp(d, trial, 4)
				var workers sync.WaitGroup
				for _, worker := range rand.New(rand.NewPCG(uint64(cores), 1)).Perm(r.Workers) {
					workers.Go(func() { r.run(worker) })
				}
				workers.Wait()
				if err := trial.Verify(); err != nil {
					t.Error(err)
				}
			}
		}
		runtime.GOMAXPROCS(before)
	}
}

func TestSchedulesShareThePool(t *testing.T) {
	var callers sync.WaitGroup
	for caller := range 4 {
		d, trial := newTrial(t, InstructionSet(), 300, 100, 6-caller)
		callers.Go(func() {
			for round := range 9 << caller { // the last caller ends alone, and so gets helpers
				trial.Smoother = schedules[round%3]
				d.SetThreads(1 + round%4)
				d.Relax(trial.Relaxation)
				if err := trial.Verify(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	callers.Wait()
}

// The race detector cannot see the kernels' memory, so these steps work on Go's.
func TestSchedulerOrdersMemory(t *testing.T) {
	plan := compute.WavefrontSchedule{Workers: 9, Steps: 300, Lead: 2}
	passes := make([]int, plan.Steps+1)
	r := newScheduler(func(worker, index int) {
		if passes[index] != worker || index+1 < plan.Steps && passes[index+1] != worker {
			t.Errorf("worker %d is out of turn at step %d", worker, index)
		}
		passes[index]++
		if (worker+index)%7 == 0 {
			runtime.Gosched()
		}
	})
	r.reset(plan)
	var workers sync.WaitGroup
	for worker := plan.Workers - 1; worker >= 0; worker-- {
		workers.Go(func() { r.run(worker) })
	}
	workers.Wait()
	if slices.Min(passes[:plan.Steps]) != plan.Workers {
		t.Errorf("steps were left out: %v", passes)
	}
}

func TestPanicStrandsNoWorker(t *testing.T) {
	d, trial := newTrial(t, InstructionSet(), 40, 40, 4)
	d.seidel.step = func(int, int) { panic("broken") }
	trial.Smoother = compute.SlidingWindow
	d.Relax(trial.Relaxation)
	if err := d.Wait(); err == nil || !strings.Contains(err.Error(), "broken") {
		t.Errorf("got %v", err)
	}
}

func TestSchedulesRefuseAnOutputOfCodes(t *testing.T) {
	d, trial := newTrial(t, InstructionSet(), 40, 40, 4)
	trial.Smoother, trial.Out = compute.TiledWindow, trial.X
	d.Relax(trial.Relaxation)
	if err := d.Wait(); err == nil || !strings.Contains(err.Error(), "floats") {
		t.Errorf("got %v", err)
	}
}

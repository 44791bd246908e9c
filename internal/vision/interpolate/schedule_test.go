package interpolate

import (
	"math"
	"testing"
	"time"
)

// outputs returns the slots for frames at those times.
func outputs(s Schedule, nominal time.Duration, times ...time.Duration) (all []Slot) {
	for i, at := range times {
		s.Add(uint64(at), None, uint64(nominal))
		for slot, due := s.Due(i == len(times)-1); due; slot, due = s.Due(i == len(times)-1) {
			all = append(all, slot)
			s.Advance()
		}
	}
	return all
}

func TestNothingDriftsInADay(t *testing.T) {
	s, count, end := Schedule{Num: 60000, Den: 1001, Speed: 1}, uint64(0), uint64(0)
	for at := time.Duration(0); at <= 24*time.Hour; at += 40 * time.Millisecond {
		s.Add(uint64(at), None, 40e6)
		for slot, due := s.Due(false); due; slot, due = s.Due(false) {
			if slot.Offset != end || slot.Offset != count*100100000/6 {
				t.Fatalf("output %d is at %d, after one that ends at %d", count, slot.Offset, end)
			}
			count, end = count+1, slot.Offset+slot.Duration
			s.Advance()
		}
	}
	if count != 24*3600*60000/1001+1 {
		t.Errorf("%d outputs", count)
	}
}

func TestAVariableRateIsEvenedOut(t *testing.T) {
	const ms = time.Millisecond
	want := []float64{1, 0.5, 1, 0.25, 0.5, 0.75, 1, 1.0 / 3, 1}
	got := outputs(Schedule{Num: 50, Den: 1, Speed: 1}, 0, 0, 40*ms, 120*ms, 130*ms, 160*ms)
	for i := range want {
		if math.Abs(got[i].Time-want[i]) > 1e-9 {
			t.Fatalf("got %v, want the times %v", got, want)
		}
	}
}

func TestRoundedTimestampsStillPassUntouched(t *testing.T) {
	var times []time.Duration
	for n := range time.Duration(100) {
		times = append(times, (n * 1001 * time.Second / 30000).Round(time.Millisecond))
	}
	got := outputs(Schedule{Num: 30000, Den: 1001, Speed: 1}, 1001*time.Second/30000, times...)
	for _, slot := range got {
		if slot.Time != 1 || len(got) != len(times) {
			t.Fatalf("%+v is among %d outputs", slot, len(got))
		}
	}
}

func TestALongGapIsFilledOnlyInPart(t *testing.T) {
	got := outputs(Schedule{Num: 25, Den: 1, Speed: 1}, 40*time.Millisecond, 0, time.Hour)
	if last := got[len(got)-1]; len(got) > 25*61 || last.Offset != uint64(time.Hour) || got[9].Time != 0 {
		t.Errorf("%d outputs, of which the last is %+v", len(got), last)
	}
}

func TestAGapAfterAGapIsOneToo(t *testing.T) {
	if got := outputs(Schedule{Num: 25, Den: 1, Speed: 1}, 0, 0, time.Hour, 2*time.Hour); len(got) > 2*25*61 {
		t.Errorf("%d outputs", len(got))
	}
}

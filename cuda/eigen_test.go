//go:build cuda

package cuda

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/mgvision/mgvision/cuda/emulator"
	"github.com/mgvision/mgvision/internal/compute"
	ct "github.com/mgvision/mgvision/internal/compute/computetest"
	"github.com/mgvision/mgvision/internal/vision/area"
	"github.com/mgvision/mgvision/internal/vision/eigen"
)

func TestEigenspacesSpreadOverTheCards(t *testing.T) {
	t.Setenv("MGVISION_EMULATOR_DEVICES", "5")
	host, size := ct.New(t), ct.Size(96, 64)
	trainer, err := eigen.NewTrainer(host.Device, eigen.DefaultOptions())
	host.Must(err)
	defer trainer.Close()
	for label := range 40 {
		for view := range 1 + label/4 { // later labels are larger
			host.Must(trainer.Add(fmt.Sprint(label), "", host.Gray("GRAY8", ct.Panned(label, size, float64(view), 0)), compute.Colorimetry{}))
		}
	}
	model, _, err := trainer.Finish()
	host.Must(err)
	defer model.Release()
	rows := 0
	for _, l := range model.Labels {
		rows += 1 + l.Components
	}

	var want []eigen.Result
	for _, count := range []int{1, 2, 5} {
		t.Run(fmt.Sprint(count), func(t *testing.T) {
			var holders []compute.Device
			for id := range count {
				holders = append(holders, open(t, id))
			}
			r := ct.On(t, holders[count/2])
			m, err := eigen.NewMatcher(model, r.Device, holders...)
			r.Must(err)
			defer m.Close()
			for id, holder := range holders {
				if held := holder.(Device).Work().BytesUp / 1024; held < rows/count-7 || held > rows/count+7 {
					t.Errorf("card %d holds %d of %d rows", id, held, rows)
				}
			}
			got := make([]eigen.Result, 3)
			for i := range got {
				frame, before := r.Gray("GRAY8", ct.Panned(19*i, size, 0.2, 0)), emulator.Read()
				r.Must(m.Process(frame, compute.Colorimetry{}, []area.Rect{area.Whole}))
				r.Must(r.Device.Wait())
				m.Result(0, -1, &got[i])
				if down := emulator.Read().Down.Bytes - before.Down.Bytes; got[i].Label != fmt.Sprint(19*i) || down > 8*(rows+3*count)+4*32*32 {
					t.Errorf("got %+v, for %d bytes to the host", got[i], down)
				}
			}
			if want == nil {
				want = got
			} else if !reflect.DeepEqual(got, want) {
				t.Errorf("got %v, and on one card %v", got, want)
			}
		})
	}
}

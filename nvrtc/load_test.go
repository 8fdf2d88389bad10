package nvrtc

import (
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
)

func TestChooseArchitecture(t *testing.T) {
	for _, c := range []struct {
		gpu              int32
		compiler, driver cuda.Version
		want             string
	}{
		{90, 13000, 13000, "sm_90"},
		{80, 12000, 12020, "compute_80"},
		{80, 12060, 12020, "sm_80"},
		{120, 12040, 13000, "compute_90"},
		{70, 13000, 13000, ""},
	} {
		if got, err := chooseArchitecture(c.gpu, []int32{75, 80, 90}, c.compiler, c.driver); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

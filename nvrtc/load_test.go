package nvrtc

import (
	"errors"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/device/signature"
	"github.com/gouda-gpu/gouda/internal/test/testenv"
)

func TestChooseArchitecture(t *testing.T) {
	for capability, want := range map[int32]string{90: "sm_90", 80: "sm_80", 120: "compute_90", 70: ""} {
		if got, err := chooseArchitecture(capability, []int32{75, 80, 90}, 13000); got != want || (err != nil) != (want == "") {
			t.Errorf("%d: got %q, %v", capability, got, err)
		}
	}
}

func TestACubinComesWithItsPTX(t *testing.T) {
	if _, err := Version(); errors.Is(err, cuda.ErrNotInstalled) {
		testenv.MissingLibrary(t, err)
	}
	p, err := Compile(`extern "C" __global__ void k(double *x, double a) { *x = a; }`, "sm_80", Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := signature.InPTX(p.ptx)["k"]; len(got) != 2 || got[0].Class != signature.Integer || got[1].Class != signature.Float {
		t.Errorf("the parameters are %v in\n%s", got, p.ptx)
	}
}

package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/dl"
	"github.com/gouda-gpu/gouda/internal/test/fakedriver"
)

func info(t *testing.T, status int, args ...string) string {
	t.Helper()
	var out, errs strings.Builder
	if got := run(append([]string{"info"}, args...), &out, &errs); got != status {
		t.Errorf("status %d, want %d\n%s%s", got, status, &out, &errs)
	}
	return out.String()
}

func TestInfoRunsAKernelOnEachDevice(t *testing.T) {
	t.Setenv("GOUDA_DEVICE", "gpu:1")
	d := fakedriver.Install(t, fakedriver.Config{GPUs: 2, Version: 12040})
	var r report
	if err := json.Unmarshal([]byte(info(t, 0, "-json")), &r); err != nil {
		t.Fatal(err)
	}
	var got string
	for _, dev := range r.Devices {
		got += fmt.Sprint(dev.ID, " ", dev.Kernel, ", ")
	}
	if got += r.Default + ", " + r.Driver.Version; got != "gpu:0 ok, gpu:1 ok, cpu ok, gpu:1, CUDA 12.4" {
		t.Errorf("got %s", got)
	}
	if len(r.Libraries) != len(dl.Optional) {
		t.Errorf("%d libraries, want %d", len(r.Libraries), len(dl.Optional))
	}
	for _, library := range r.Libraries {
		if (library.Path == "") == (library.Error == "") {
			t.Errorf("%+v is not either found or missing", library)
		}
	}

	defer d.FailNth("LaunchKernelEx", 1, driver.CUDA_ERROR_UNKNOWN)()
	expectAll(t, info(t, 1), "GOUDA_DEVICE=gpu:1", "CUDA_ERROR_UNKNOWN", "gpu:1 (default)", "test kernel: ok", "cuBLAS: ")
}

func TestInfoSaysWhyThereIsNoGPU(t *testing.T) {
	t.Setenv("GOUDA_DEVICE", "")
	t.Setenv("CUDA_VISIBLE_DEVICES", "")
	d := fakedriver.Install(t, fakedriver.Config{})
	expectAll(t, info(t, 0), "cpu (default)", "test kernel: ok", "sees none", "CUDA_VISIBLE_DEVICES=")

	defer d.FailNth("Init", 1, driver.CUDA_ERROR_SYSTEM_DRIVER_MISMATCH)()
	defer d.FailNth("Init", 2, driver.CUDA_ERROR_SYSTEM_DRIVER_MISMATCH)()
	expectAll(t, info(t, 1), "no default: ", "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "cpu: ", "test kernel: ok")
}

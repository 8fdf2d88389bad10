package memorytest

import (
	"encoding/hex"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/internal/test/fakedriver"
)

const handlesVariable = "GOUDA_TEST_HANDLES"

func encode(t *testing.T, h cuda.IPCHandle) []byte { return made(h.MarshalBinary())(t) }

func decode(t *testing.T, data []byte) (h cuda.IPCHandle) {
	t.Helper()
	must(t, h.UnmarshalBinary(data))
	return h
}

// export shares the middle of a buffer, and an event that follows its first contents.
func export(t *testing.T, dev *cuda.Device) (all cuda.Buffer[int32], e *cuda.Event, handles [2][]byte) {
	s := dev.Stream()
	made(cuda.MakeShareable[int32](dev, 100))(t) // so that the next may lie inside one of the driver's larger blocks
	all, e = made(cuda.MakeShareable[int32](dev, 5))(t), made(dev.NewShareableEvent())(t)
	addTo(t, s, all.Slice(1, 5), 1)
	addTo(t, s, all.Slice(3, 5), 1)
	must(t, e.Record(s))
	return all, e, [2][]byte{encode(t, made(all.Slice(2, 4).Export())(t)), encode(t, made(e.Export())(t))}
}

// useImported is the other side of export.
func useImported(t *testing.T, dev *cuda.Device, handles [2][]byte) {
	s, memory, event := dev.Stream(), decode(t, handles[0]), decode(t, handles[1])
	refused(t, errorOf(cuda.ImportBuffer[int64](dev, memory)), cuda.ErrInvalid, "4 bytes")
	refused(t, errorOf(cuda.ImportBuffer[int32](dev, event)), cuda.ErrInvalid, "not of a buffer")
	refused(t, errorOf(dev.ImportEvent(memory)), cuda.ErrInvalid, "not of an event")
	b, e := made(cuda.ImportBuffer[int32](dev, memory))(t), made(dev.ImportEvent(event))(t)
	must(t, made(cuda.ImportBuffer[int32](dev, memory))(t).Free()) // which leaves the first import open
	must(t, s.WaitEvent(e))
	holds(t, s, b, 1, 2)
	addTo(t, s, b, 10)
	must(t, errors.Join(e.Record(s), e.Sync(), b.Free(), e.Close()))
}

func TestIPCBetweenTwoProcesses(t *testing.T) {
	dev := devtest.RealGPU(t)
	if memory, event, isChild := strings.Cut(os.Getenv(handlesVariable), " "); isChild {
		useImported(t, dev, [2][]byte{made(hex.DecodeString(memory))(t), made(hex.DecodeString(event))(t)})
		return
	}
	all, e, handles := export(t, dev)
	child := exec.Command(made(os.Executable())(t), "-test.run=^TestIPCBetweenTwoProcesses$")
	child.Env = append(os.Environ(), handlesVariable+"="+hex.EncodeToString(handles[0])+" "+hex.EncodeToString(handles[1]))
	if out, err := child.CombinedOutput(); err != nil {
		t.Fatalf("the other process: %v\n%s", err, out)
	}
	must(t, dev.Stream().WaitEvent(e))
	holds(t, dev.Stream(), all, 0, 1, 11, 12, 2)
}

func TestIPCOnTheScriptedDriver(t *testing.T) {
	script(t, fakedriver.Config{GPUs: 1})
	dev, other := open(t, "gpu"), open(t, "gpu")
	all, _, handles := export(t, dev)
	refused(t, errorOf(cuda.ImportBuffer[int32](other, decode(t, handles[0]))), cuda.ErrInvalid, "of this process")
	const process, length = 8, 32 // where these are in a handle
	handles[0][process]++
	handles[1][process]++
	useImported(t, other, handles)
	holds(t, dev.Stream(), all, 0, 1, 11, 12, 2)

	handles[0][length] = 4
	refused(t, errorOf(cuda.ImportBuffer[int32](other, decode(t, handles[0]))), cuda.ErrInvalid, "outside")
}

func TestWhatCannotBeSharedSaysSo(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		pooled, e := made(cuda.Make[int32](dev.Stream(), 1))(t), made(dev.NewEvent())(t)
		if dev.IsGPU() {
			refused(t, errorOf(pooled.Export()), cuda.ErrInvalid, "MakeShareable")
			refused(t, errorOf(e.Export()), cuda.ErrInvalid, "NewShareableEvent")
			refused(t, errorOf(cuda.ImportBuffer[int32](dev, cuda.IPCHandle{})), cuda.ErrInvalid)
			return
		}
		for _, err := range []error{
			errorOf(pooled.Export()), errorOf(e.Export()), errorOf(cuda.MakeShareable[int32](dev, 1)), errorOf(dev.NewShareableEvent()),
			errorOf(cuda.ImportBuffer[int32](dev, cuda.IPCHandle{})), errorOf(dev.ImportEvent(cuda.IPCHandle{})),
		} {
			refused(t, err, errors.ErrUnsupported)
		}
	})
	for _, data := range [][]byte{nil, []byte("gouda1:b"), make([]byte, 112)} {
		refused(t, new(cuda.IPCHandle).UnmarshalBinary(data), cuda.ErrInvalid)
	}
}

package memorytest

import (
	"bufio"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/driver"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/internal/test/fakedriver"
	"github.com/gouda-gpu/gouda/kernel"
)

const handlesVariable = "GOUDA_TEST_HANDLES"

// Where some fields are in a handle.
const processAt, lengthAt = 8, 32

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
	refused(t, errorOf(cuda.ImportBuffer[int64](dev, memory)), cuda.ErrInvalid, "int32", "int64")
	refused(t, errorOf(cuda.ImportBuffer[float32](dev, memory)), cuda.ErrInvalid, "int32", "float32")
	refused(t, errorOf(cuda.ImportBuffer[[2]int16](dev, memory)), cuda.ErrInvalid, "int32", "[2]int16")
	type renamed int32
	must(t, made(cuda.ImportBuffer[renamed](dev, memory))(t).Free())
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
	handles[0][processAt]++
	handles[1][processAt]++
	useImported(t, other, handles)
	holds(t, dev.Stream(), all, 0, 1, 11, 12, 2)

	handles[0][lengthAt+2] = 8
	refused(t, errorOf(cuda.ImportBuffer[int32](other, decode(t, handles[0]))), cuda.ErrInvalid, "outside")
	must(t, dev.Close())
	refused(t, errorOf(cuda.ImportBuffer[int32](other, decode(t, handles[0]))), cuda.ErrClosed, "freed")
}

func TestImportsTellStructsApartByTheirNumbers(t *testing.T) {
	type (
		particle struct {
			Position                  [3]float64
			Mass, Charge, Radius, Age float32
			Color                     kernel.Float16
		}
		sameNumbers struct {
			P          [3]float64
			M, C, R, A float32
			K          kernel.Float16
		}
		otherEnd struct {
			P          [3]float64
			M, C, R, A float32
			K          kernel.BFloat16
		}
	)
	script(t, fakedriver.Config{GPUs: 1})
	dev := open(t, "gpu")
	data := encode(t, made(made(cuda.MakeShareable[particle](dev, 2))(t).Export())(t))
	data[processAt]++
	made(cuda.ImportBuffer[sameNumbers](dev, decode(t, data)))(t)
	refused(t, errorOf(cuda.ImportBuffer[otherEnd](dev, decode(t, data))), cuda.ErrInvalid, "struct{[3]float64;")
}

// wrapped gives f the first n bytes of an allocation that gouda did not make.
func wrapped(t *testing.T, dev *cuda.Device, allocated, n int, f func(cuda.Buffer[byte])) {
	var address driver.DevicePtr
	must(t, dev.WithContext(func() error { return driver.MemAlloc(&address, uint64(allocated)) }))
	b := made(cuda.Wrap[byte](dev, address, n))(t)
	f(b)
	must(t, errors.Join(b.Free(), dev.WithContext(func() error { return driver.MemFree(address) })))
}

func TestAHandleOpensNoOtherMemory(t *testing.T) {
	const block = 2 << 20
	dev := devtest.GPU(t)
	for _, n := range []int{1, block, block + 1} {
		b := made(cuda.MakeShareable[byte](dev, n))(t)
		var base driver.DevicePtr
		var size uint64
		must(t, b.Lend(dev.Stream(), func(address driver.DevicePtr) error { return driver.MemGetAddressRange(&base, &size, address) }))
		if size%block != 0 || base%block != 0 && !devtest.Simulated(dev) {
			t.Errorf("%d bytes lie in %d at %#x, which are not whole blocks", n, size, base)
		}
		all := made(cuda.Wrap[byte](dev, base, int(size)))(t)
		holds(t, dev.Stream(), all, make([]byte, size)...)
		must(t, errors.Join(all.Fill(dev.Stream(), 1), all.Free(), b.Free()))
	}
	for _, c := range [][2]int{{512, 512}, {block, 512}, {block + 512, block + 512}} {
		wrapped(t, dev, c[0], c[1], func(b cuda.Buffer[byte]) { refused(t, errorOf(b.Export()), cuda.ErrInvalid, "other memory") })
	}
	wrapped(t, dev, block, block, func(b cuda.Buffer[byte]) { made(b.Slice(1, 2).Export())(t) })
}

// An exporter is another process that runs the calling test, and takes its turns by lines of text.
type exporter struct {
	*exec.Cmd
	in  io.Writer
	out *bufio.Scanner
}

const exporterVariable = "GOUDA_TEST_EXPORTER"

// startExporter returns nil in the other process.
func startExporter(t *testing.T) *exporter {
	if os.Getenv(exporterVariable) != "" {
		return nil
	}
	cmd := exec.Command(made(os.Executable())(t), "-test.run=^"+t.Name()+"$")
	cmd.Env, cmd.Stderr = append(os.Environ(), exporterVariable+"=1"), os.Stderr
	p := &exporter{cmd, made(cmd.StdinPipe())(t), bufio.NewScanner(made(cmd.StdoutPipe())(t))}
	if err := cmd.Start(); errors.Is(err, syscall.ENOEXEC) {
		t.Skip("an emulator runs this test")
	} else {
		must(t, err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() }) // it may have ended
	return p
}

// next lets the exporter go on until it offers a handle.
func (p *exporter) next(t *testing.T) cuda.IPCHandle {
	made(fmt.Fprintln(p.in))(t)
	p.out.Scan()
	data, err := hex.DecodeString(p.out.Text())
	if err != nil {
		t.Fatal("the exporter says: ", p.out.Text())
	}
	return decode(t, data)
}

// offer is the other side of next: it waits for its turn, and then prints f's handle.
func offer(t *testing.T, f func() (cuda.IPCHandle, error)) {
	_, _ = fmt.Scanln() // the line is empty
	fmt.Printf("%x\n", encode(t, made(f())(t)))
}

func TestAnImporterNeverSeesTheOwnersNextBuffer(t *testing.T) {
	dev, owner := devtest.RealGPU(t), startExporter(t)
	s := dev.Stream()
	if owner == nil {
		var b cuda.Buffer[int32]
		for v := range int32(4) {
			offer(t, func() (cuda.IPCHandle, error) {
				must(t, errors.Join(b.Free(), s.Sync()))
				b = made(cuda.MakeShareable[int32](dev, 2))(t)
				must(t, errors.Join(b.Fill(s, v+1), s.Sync()))
				return b.Export()
			})
		}
		return
	}
	first := made(cuda.ImportBuffer[int32](dev, owner.next(t)))(t)
	neverOpened := owner.next(t)
	third := made(cuda.ImportBuffer[int32](dev, owner.next(t)))(t)
	holds(t, s, first, 1, 1)
	refused(t, errorOf(cuda.ImportBuffer[int32](dev, neverOpened)), cuda.ErrClosed, "freed")
	must(t, owner.Process.Kill())
	made(owner.Process.Wait())(t)
	must(t, made(cuda.MakeShareable[int32](dev, 2))(t).Fill(s, 9))
	holds(t, s, third, 3, 3)
	must(t, errors.Join(first.Free(), third.Free()))
}

// These two need no memory in common, so they run on two simulated GPUs too.

func TestAKilledProcessEndsTheWaitsForItsEvent(t *testing.T) {
	dev, owner := devtest.GPU(t), startExporter(t)
	s := dev.Stream()
	if owner == nil {
		e := made(dev.NewShareableEvent())(t)
		offer(t, func() (cuda.IPCHandle, error) { must(t, errors.Join(e.Record(s), e.Sync())); return e.Export() })
		offer(t, func() (cuda.IPCHandle, error) { hold(t, s); must(t, e.Record(s)); return e.Export() })
		_, _ = fmt.Scanln() // until it is killed
		os.Exit(1)
	}
	e, early, late := made(dev.ImportEvent(owner.next(t)))(t), made(dev.NewStream())(t), made(dev.NewStream())(t)
	must(t, early.WaitEvent(e))
	owner.next(t)
	b := made(cuda.MakePinned[int32](dev, 1))(t)
	must(t, errors.Join(s.WaitEvent(e), b.Fill(s, 1), e.Record(late)))
	time.Sleep(250 * time.Millisecond)
	if done, err := e.Done(); done || err != nil || b.Host()[0] != 0 {
		t.Fatalf("the wait is over while its process lives: %v, %v", done, err)
	}
	must(t, owner.Process.Kill())
	failures := []error{e.Sync(), s.Sync()}
	must(t, errors.Join(b.Free(), late.WaitEvent(e), e.Close(), early.Sync()))
	for _, err := range append(failures, late.Recover(), s.Recover()) {
		if err == nil || !strings.Contains(err.Error(), "ended before") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAFaultCrossesWithASharedEvent(t *testing.T) {
	dev, owner := devtest.GPU(t), startExporter(t)
	s := dev.Stream()
	if owner == nil {
		e := made(dev.NewShareableEvent())(t)
		offer(t, func() (cuda.IPCHandle, error) {
			must(t, errors.Join(s.Call(func() error { time.Sleep(50 * time.Millisecond); return io.ErrShortWrite }), e.Record(s)))
			return e.Export()
		})
		offer(t, func() (cuda.IPCHandle, error) {
			refused(t, e.Sync(), io.ErrShortWrite)
			refused(t, s.Recover(), io.ErrShortWrite)
			must(t, errors.Join(e.Record(s), e.Sync(), e.Record(s), s.Sync()))
			return e.Export()
		})
		return
	}
	handle := owner.next(t)
	e := made(dev.ImportEvent(handle))(t)
	must(t, s.WaitEvent(e))
	for _, err := range []error{s.Recover(), e.Sync()} {
		if err == nil || !strings.Contains(err.Error(), io.ErrShortWrite.Error()) {
			t.Errorf("got %v", err)
		}
	}
	owner.next(t)
	must(t, owner.Wait()) // a process that ends with nothing pending leaves the event whole
	must(t, errors.Join(s.WaitEvent(e), e.Record(s), s.Sync(), e.Sync(), e.Close()))
	refused(t, errorOf(dev.ImportEvent(handle)), cuda.ErrClosed)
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
	for _, data := range [][]byte{nil, []byte("gouda2:b"), make([]byte, 112)} {
		refused(t, new(cuda.IPCHandle).UnmarshalBinary(data), cuda.ErrInvalid)
	}
}

package nccl

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/internal/bindings/nccl"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/internal/test/fakedriver"
	"github.com/gouda-gpu/gouda/internal/test/testenv"
)

// The tests here run ranks as processes that share one real GPU. NCCL allows
// that if each claims to be on a machine of its own.

const roleVariable = "GOUDA_TEST_RANK_ROLE"

func needNCCL(t *testing.T) {
	devtest.RealGPU(t)
	if _, err := nccl.Load(); errors.Is(err, cuda.ErrNotInstalled) {
		testenv.MissingLibrary(t, err)
	}
}

func needLinux(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("NCCL runs on Linux only")
	}
}

func freePort(t *testing.T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

// A start gives the variables of one rank.
type start func(rank, size int) string

func asTorchrun(t *testing.T) start {
	port := freePort(t) - 1
	return func(rank, size int) string {
		return fmt.Sprintf("RANK=%d LOCAL_RANK=%[1]d WORLD_SIZE=%d MASTER_ADDR=127.0.0.1 MASTER_PORT=%d", rank, size, port)
	}
}

func asSrun(rank, size int) string {
	return fmt.Sprintf("SLURM_PROCID=%d SLURM_LOCALID=%[1]d SLURM_STEP_NUM_TASKS=%d SLURM_STEP_NODELIST=127.0.0.[1-4] SLURM_JOB_ID=%d SLURM_STEP_ID=0", rank, size, os.Getpid())
}

// runRanks runs a process for each role that is not "absent". All but a "killed" one must pass.
func runRanks(t *testing.T, variables start, roles ...string) {
	var wg sync.WaitGroup
	for rank, role := range roles {
		if role == "absent" {
			continue
		}
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestAsRank$", "-test.v", "-test.timeout=50s")
		cmd.Env = slices.Concat(os.Environ(), strings.Fields(variables(rank, len(roles))), []string{
			roleVariable + "=" + role, "GOUDA_DEVICE=gpu", fmt.Sprint("NCCL_HOSTID=rank", rank), "NCCL_SOCKET_IFNAME=lo", "NCCL_NET=Socket",
		})
		wg.Go(func() {
			out, err := cmd.CombinedOutput()
			if t.Logf("rank %d: %v\n%s", rank, err, out); (err != nil) != (role == "killed") {
				t.Errorf("rank %d, as %q, ended wrongly", rank, role)
			}
		})
	}
	wg.Wait()
}

func TestProcesses(t *testing.T) {
	needNCCL(t)
	for name, test := range map[string]func(*testing.T){
		"two":    func(t *testing.T) { runRanks(t, asTorchrun(t), "exercise", "exercise") },
		"four":   func(t *testing.T) { runRanks(t, asSrun, "exercise", "exercise", "exercise", "exercise") },
		"faults": func(t *testing.T) { runRanks(t, asTorchrun(t), "faults", "faults", "faults") },
		"child":  func(t *testing.T) { runRanks(t, asTorchrun(t), "bereaved", "parent") },
		"kill":   func(t *testing.T) { runRanks(t, asTorchrun(t), "survivor", "killed", "survivor") },
		"leave":  func(t *testing.T) { runRanks(t, asTorchrun(t), "connecting", "killed") },
		"root":   func(t *testing.T) { runRanks(t, asTorchrun(t), "absent", "lonely") },
		"other":  func(t *testing.T) { runRanks(t, asTorchrun(t), "lonely", "absent") },
		"id": func(t *testing.T) {
			t.Setenv("NCCL_SOCKET_IFNAME", "lo")
			id, err := NewID()
			if err != nil {
				t.Fatal(err)
			}
			text, _ := id.MarshalText()
			runRanks(t, func(rank, size int) string { return fmt.Sprintf("JOB=%d,%d,%s", rank, size, text) }, "by id", "by id")
		},
	} {
		t.Run(name, test)
	}
}

// TestAsRank is what those processes run.
func TestAsRank(t *testing.T) {
	switch role := os.Getenv(roleVariable); role {
	case "":
		t.Skip("runs as a child of other tests")
	case "placement":
		p, err := environment(os.Getenv).placement()
		fmt.Printf("placed %v in %q %v\n", p, p.job, err)
	case "scripted":
		joinScripted(t)
	case "lonely":
		devtest.RealGPU(t) // so that opening it does not use up the time
		before := runtime.NumGoroutine()
		_, err := Join(within(t, 4*time.Second))
		t.Log(err)
		wantError(t, err, context.DeadlineExceeded)
		if !eventually(func() bool { return runtime.NumGoroutine() <= before }) {
			t.Error("NCCL is still waiting")
		}
	case "by id":
		var rank, size int
		var text []byte
		var id ID
		_, err := fmt.Sscanf(os.Getenv("JOB"), "%d,%d,%s", &rank, &size, &text)
		c, joinErr := func() (*Comm, error) {
			if err := errors.Join(err, id.UnmarshalText(text)); err != nil {
				return nil, err
			}
			return JoinID(t.Context(), devtest.RealGPU(t), id, rank, size)
		}()
		if joinErr != nil {
			t.Fatal(joinErr)
		}
		r := newRank(t, c)
		r.expectInventory(1)
		r.must(c.Close())
	default:
		c, err := Join(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		r := newRank(t, c)
		r.play(role)
		start := time.Now()
		r.must(c.Close())
		t.Log("closed in", time.Since(start))
	}
}

func (r rank) play(role string) {
	r.expectInventory(1)
	x := upload(r, 1.0)
	r.run(AllReduce(x, x, Max))
	var err error
	switch role {
	case "exercise":
		r.exercise()
		return
	case "faults":
		r.exerciseFaults()
		return
	case "parent": // of a program that outlives it, started after a new connection
		r.run(Send(x, 0))
		r.must(exec.Command("sleep", "20").Start())
		time.Sleep(300 * time.Millisecond)
		syscall.Exit(0) // with no Close
	case "bereaved":
		r.run(Recv(x, 1))
		ctx := within(r.t, 10*time.Second)
		err = errors.Join(r.Queue(ctx, r.s, Recv(x, 1)), r.Sync(ctx, r.s))
		r.must(ctx.Err())
	case "killed":
		time.Sleep(time.Second) // for the others to finish with it
		self, _ := os.FindProcess(os.Getpid())
		r.must(self.Kill())
		select {}
	case "connecting": // to a rank that it has not sent to before
		ctx := within(r.t, 3*time.Second)
		if err = r.Queue(ctx, r.s, Recv(x, 1)); err == nil {
			err = r.Sync(ctx, r.s)
		}
	case "survivor":
		g, recordErr := r.device.Record(func(s *cuda.Stream) error { return r.Queue(r.t.Context(), s, AllReduce(x, x, Max)) })
		r.must(errors.Join(recordErr, g.Launch(r.s)))
		err = r.Sync(within(r.t, 3*time.Second), r.s)
	}
	r.t.Log(err)
	wantError(r.t, err, ErrAborted)
	wantError(r.t, r.s.Recover(), ErrAborted)
	r.must(r.s.Sync())
}

// joinScripted prints what the scripted NCCL was given.
func joinScripted(t *testing.T) {
	d := fakedriver.Install(t, fakedriver.Config{GPUs: 1, NCCL: true, RemoteRanks: true})
	c, err := Join(within(t, 30*time.Second))
	if err := errors.Join(err, c.Close()); err != nil {
		t.Fatal(err)
	}
	j := d.Joins()[0]
	fmt.Printf("joined %x on %s\n", j.ID.Internal[:16], j.Interface)
}

// Joining relies on NCCL seeing the variables that Go changes after the start.
func TestVariablesReachNCCL(t *testing.T) {
	if _, err := nccl.Load(); errors.Is(err, cuda.ErrNotInstalled) {
		testenv.MissingLibrary(t, err)
	}
	t.Setenv(addressVariable, "127.0.0.1:1")
	t.Setenv(interfaceVariable, "")
	defer useNetwork(loopback)()
	a, errA := newID()
	b, errB := newID()
	if err := errors.Join(errA, errB); err != nil || a == b {
		t.Errorf("the ID follows from the address; %v", err)
	}
	if !bytes.Contains(a.raw.Internal[:], []byte{127, 0, 0, 1}) {
		t.Errorf("the ID has no loopback address: %x", a.raw.Internal)
	}
}

package nccl

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/gouda-gpu/gouda/internal/test/testenv"
)

// These tests run in a network namespace of their own, which routes between further ones.

const routerVariable = "GOUDA_TEST_ROUTER"

// inRouter reports whether the test is in that namespace. If not, it has now run there.
func inRouter(t *testing.T) bool {
	if os.Getenv(routerVariable) != "" {
		return true
	}
	testenv.Tool(t, "ip")
	testenv.Tool(t, "nsenter")
	if out, err := isolated(exec.Command("sh", "-ec", "ip link add type veth; echo 1 >/proc/sys/net/ipv4/ip_forward")).CombinedOutput(); err != nil {
		t.Skipf("no network namespaces here: %v %s", err, out)
	}
	cmd := isolated(exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=60s"))
	cmd.Env = append(os.Environ(), routerVariable+"=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return false
}

func isolated(cmd *exec.Cmd) *exec.Cmd {
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	return cmd
}

// A machine is a namespace, by the process that holds it.
type machine string

// newMachine gives 10.n.0.2 to its interface netn. The interface that NCCL would take by itself leads nowhere.
func newMachine(t *testing.T, n int) machine {
	holder := exec.CommandContext(t.Context(), "sleep", "70")
	holder.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if err := holder.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = holder.Wait() })
	m := machine(fmt.Sprint(holder.Process.Pid))
	out, err := exec.Command("sh", "-ec", `there="nsenter -t $0 -n ip"
		$there link set lo up
		$there link add idle type veth
		$there address add 192.168.$1.1/24 dev idle
		$there link set idle up
		ip link add to$1 type veth peer name net$1 netns $0
		ip address add 10.$1.0.1/24 dev to$1
		ip link set to$1 up
		$there address add 10.$1.0.2/24 dev net$1
		$there link set net$1 up
		$there route add default via 10.$1.0.1
		echo 1 >/proc/sys/net/ipv4/ip_forward`, string(m), fmt.Sprint(n)).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return m
}

// join starts a rank, and returns a function that waits for the ID and the interface that its NCCL was given.
func (m machine) join(t *testing.T, variables string) func() (id, iface string) {
	cmd := exec.CommandContext(t.Context(), "nsenter", "-t", string(m), "-n", os.Args[0], "-test.run=^TestAsRank$")
	cmd.Env = slices.Concat(os.Environ(), []string{roleVariable + "=scripted", "GOUDA_DEVICE=gpu", interfaceVariable + "="}, strings.Fields(variables))
	output := sync.OnceValues(cmd.CombinedOutput)
	go output() //nolint:errcheck // it is read below
	return func() (id, iface string) {
		out, err := output()
		match := regexp.MustCompile(`joined (\w+) on (\S*)`).FindStringSubmatch(string(out))
		if err != nil || match == nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return match[1], match[2]
	}
}

func TestJoinAcrossSubnets(t *testing.T) {
	if !inRouter(t) {
		return
	}
	first, second, third := newMachine(t, 1), newMachine(t, 2), newMachine(t, 3)
	places := []machine{first, first, second, third}
	const srun = "SLURM_PROCID=%d SLURM_LOCALID=0 SLURM_STEP_NUM_TASKS=4 SLURM_STEP_NODELIST=10.[1-3].0.2 SLURM_STEP_ID=0 "
	jobs := map[string]string{
		"torchrun": "RANK=%d LOCAL_RANK=0 WORLD_SIZE=4 MASTER_ADDR=10.1.0.2 MASTER_PORT=29500",
		"Hydra":    "PMI_RANK=%d PMI_SIZE=4 MPI_LOCALRANKID=0 MPI_LOCALNRANKS=1 I_MPI_HYDRA_UUID=1 NCCL_COMM_ID=10.1.0.2:29000",
		"srun":     srun + "SLURM_JOB_ID=1",
		"its twin": srun + "SLURM_JOB_ID=" + twinOf("1"),
	}
	ranks := map[string][]func() (string, string){}
	for rank, m := range places {
		for name, variables := range jobs {
			ranks[name] = append(ranks[name], m.join(t, fmt.Sprintf(variables, rank)))
		}
	}
	owners := map[string]string{}
	for name := range jobs {
		want, _ := ranks[name][0]()
		if owners[want] != "" {
			t.Errorf("%s and %s have one ID", name, owners[want])
		}
		owners[want] = name
		for rank, wantInterface := range []string{"=net1", "=net1", "=net2", "=net3"} {
			if id, iface := ranks[name][rank](); id != want || iface != wantInterface {
				t.Errorf("%s: rank %d has ID %s on %s, want %s on %s", name, rank, id, iface, want, wantInterface)
			}
		}
	}
}

// twinOf returns another Slurm job whose first step has the same port.
func twinOf(job string) string {
	for n := 2; ; n++ {
		if jobPort(fmt.Sprint(n, ".0")) == jobPort(job+".0") {
			return fmt.Sprint(n)
		}
	}
}

func TestJobOnOneMachineListensOnLoopback(t *testing.T) {
	if !inRouter(t) {
		return
	}
	m := newMachine(t, 1)
	const torchrun = "RANK=%d LOCAL_RANK=%[1]d WORLD_SIZE=2 LOCAL_WORLD_SIZE=2 MASTER_ADDR=10.1.0.2 MASTER_PORT=4095 "
	// The kernel writes an address and a port in hexadecimal, the address from its last byte.
	for _, c := range []struct{ variables, listener, iface string }{
		{torchrun, "0100007F:1000", loopback},
		{torchrun + "NCCL_SOCKET_IFNAME=net", "0200010A:1000", "net"},
	} {
		first := m.join(t, fmt.Sprintf(c.variables, 0))
		var listeners []string
		eventually(func() bool {
			v4, _ := os.ReadFile("/proc/" + string(m) + "/net/tcp")
			v6, _ := os.ReadFile("/proc/" + string(m) + "/net/tcp6")
			listeners = regexp.MustCompile(`\w+:\w+ 0+:0+ 0A`).FindAllString(string(v4)+string(v6), -1)
			return listeners != nil
		})
		if len(listeners) != 1 || !strings.HasPrefix(listeners[0], c.listener) {
			t.Errorf("listening at %q, want %s", listeners, c.listener)
		}
		for _, outcome := range []func() (string, string){first, m.join(t, fmt.Sprintf(c.variables, 1))} {
			if _, iface := outcome(); iface != c.iface {
				t.Errorf("NCCL is on %q, want %q", iface, c.iface)
			}
		}
	}
}

package nccl

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
)

// What follows finds a job's name, and where its rank 0 listens, under each launcher.

func torchrunJob(env environment) string {
	// Ranks that torchrun did not start have no run id.
	return cmp.Or(env("TORCHELASTIC_RUN_ID"), env("SLURM_JOB_ID")) + ":" + env("MASTER_PORT")
}

func torchrunAddress(env environment) (host string, port int, err error) {
	if port, err = env.number("MASTER_PORT", 1, lastPort); err != nil {
		return "", 0, err
	}
	if host = strings.Trim(env("MASTER_ADDR"), "[]"); host == "" {
		return "", 0, errors.New("$MASTER_ADDR is not set")
	}
	// torchrun may itself be listening on the port that it names.
	if port == lastPort {
		return host, port - 1, nil
	}
	return host, port + 1, nil
}

// jobIn returns the job's name from the variables that hold it.
func jobIn(names ...string) func(environment) string {
	return func(env environment) string {
		var parts []string
		for _, name := range names {
			if env(name) != "" {
				parts = append(parts, env(name))
			}
		}
		return strings.Join(parts, ".")
	}
}

// hydraJob looks to the proxy that started this process, since only Intel's Hydra puts the job's
// name in a variable. All of a job's proxies are told one address of mpiexec.
func hydraJob(env environment) string {
	if id := env("I_MPI_HYDRA_UUID"); id != "" {
		return id
	}
	pid, args := starter("MPI_LOCALRANKID")
	if at := slices.Index(args, "--control-port"); at >= 0 && at+1 < len(args) {
		return args[at+1]
	}
	if pid != 0 && env(addressVariable) == "" && env("MPI_LOCALNRANKS") == env("PMI_SIZE") {
		return fmt.Sprint("process ", pid)
	}
	return env("SLURM_JOB_ID")
}

// starter returns the process that gave this one a variable: going up through any wrappers, the
// first that began without it. It returns 0 if that process is out of sight.
func starter(variable string) (pid int, args []string) {
	read := func(file string) string {
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file)) // another user's reads as empty
		return string(text)
	}
	for pid = os.Getpid(); pid > 1; {
		if !strings.Contains("\x00"+read("environ"), "\x00"+variable+"=") {
			return pid, strings.Split(read("cmdline"), "\x00")
		}
		_, parent, _ := strings.Cut(read("status"), "\nPPid:")
		if _, err := fmt.Sscan(parent, &pid); err != nil {
			break
		}
	}
	return 0, nil
}

var errNoHost = errors.New("nothing says where rank 0 runs; " + addressAdvice)

// batchAddress serves launchers that do not say where rank 0 runs. In a Slurm job it is on the
// first machine, unless they are told otherwise.
func batchAddress(env environment) (host string, port int, err error) {
	if env("SLURM_JOB_NODELIST") == "" {
		return "", 0, errNoHost
	}
	return env.firstOf("SLURM_JOB_NODELIST")
}

func srunAddress(env environment) (host string, port int, err error) {
	return env.firstOf("SLURM_STEP_NODELIST")
}

func (env environment) firstOf(list string) (host string, port int, err error) {
	host, ok := firstHost(env(list))
	if !ok {
		return "", 0, fmt.Errorf("$%s is %q, not a list of hosts", list, env(list))
	}
	return host, 0, nil
}

func givenAddress(env environment) (host string, port int, err error) {
	host, digits, err := net.SplitHostPort(env(addressVariable))
	if port, _ = strconv.Atoi(digits); err != nil || host == "" || port < 1 || port > lastPort {
		return "", 0, fmt.Errorf("$%s is %q, not HOST:PORT", addressVariable, env(addressVariable))
	}
	return host, port, nil
}

const lastPort = 65535

// jobPort picks a port that a job's ranks agree on and other jobs are unlikely
// to, below those that Linux hands out by itself.
func jobPort(job string) int {
	const firstPort, ports = 20000, 9000
	hash := fnv.New32a()
	hash.Write([]byte(job))
	return firstPort + int(hash.Sum32()%ports)
}

// firstHost returns the first name in a Slurm host list, such as "rack[1-2]n[07,09],gpu3".
func firstHost(list string) (host string, ok bool) {
	for {
		at := strings.IndexAny(list, "[,")
		if at < 0 || list[at] == ',' {
			last, _, _ := strings.Cut(list, ",")
			return host + last, host+last != "" && !strings.Contains(last, "]")
		}
		ranges, rest, closed := strings.Cut(list[at+1:], "]")
		first := ranges[:strings.IndexAny(ranges+",", ",-")]
		if !closed || first == "" {
			return "", false
		}
		host, list = host+list[:at]+first, rest
	}
}

package nccl

import (
	"fmt"
	"hash/fnv"
	"net"
	"strconv"
	"strings"
)

// A placement is what a launcher says of this process.
type placement struct {
	rank, size int
	localRank  int    // among the ranks on this machine
	address    string // the host and port at which rank 0 listens
}

// addressVariable tells NCCL where the ranks meet.
const addressVariable = "NCCL_COMM_ID"

// An environment is os.Getenv.
type environment func(name string) string

type launcher struct {
	name                  string
	rank, size, localRank string // its variables
	address               func(environment) (string, error)
}

// launchers are innermost first: mpirun may run in a Slurm job, and torchrun in either.
var launchers = []launcher{
	{"torchrun", "RANK", "WORLD_SIZE", "LOCAL_RANK", torchrunAddress},
	{"mpirun", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK", mpirunAddress},
	// Not SLURM_NTASKS: a batch script has that too, though it is one process.
	{"srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", srunAddress},
}

func (env environment) placement() (placement, error) {
	for _, l := range launchers {
		if env(l.rank) != "" && env(l.size) != "" {
			p, err := l.read(env)
			if err != nil {
				return placement{}, fmt.Errorf("under %s: %w", l.name, err)
			}
			return p, nil
		}
	}
	return placement{size: 1}, nil
}

func (l launcher) read(env environment) (p placement, err error) {
	if p.size, err = env.number(l.size, 1, maxRanks); err != nil {
		return p, err
	}
	if p.rank, err = env.number(l.rank, 0, p.size-1); err != nil {
		return p, err
	}
	if p.localRank, err = env.number(l.localRank, 0, p.size-1); err != nil {
		return p, err
	}
	if p.address = env(addressVariable); p.address == "" && p.size > 1 {
		p.address, err = l.address(env)
	}
	return p, err
}

func (env environment) number(name string, least, most int) (int, error) {
	n, err := strconv.Atoi(env(name))
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("$%s is %q, not a number from %d to %d", name, env(name), least, most)
	}
	return n, nil
}

func torchrunAddress(env environment) (string, error) {
	const lastPort = 65535
	port, err := env.number("MASTER_PORT", 1, lastPort)
	if err != nil {
		return "", err
	}
	host := strings.Trim(env("MASTER_ADDR"), "[]")
	if host == "" {
		return "", fmt.Errorf("$MASTER_ADDR is not set")
	}
	// torchrun may itself be listening on the port that it names.
	if port++; port > lastPort {
		port = lastPort - 1
	}
	return net.JoinHostPort(host, strconv.Itoa(port)), nil
}

func mpirunAddress(env environment) (string, error) {
	if env("OMPI_COMM_WORLD_LOCAL_SIZE") != env("OMPI_COMM_WORLD_SIZE") {
		return "", fmt.Errorf("Open MPI does not say where rank 0 runs; add -x %s=HOST:PORT, with its machine and a free port", addressVariable) //nolint:staticcheck // a name
	}
	return jobAddress("127.0.0.1", env("PMIX_NAMESPACE")), nil
}

func srunAddress(env environment) (string, error) {
	host, ok := firstHost(env("SLURM_STEP_NODELIST"))
	if !ok {
		return "", fmt.Errorf("$SLURM_STEP_NODELIST is %q, not a list of hosts", env("SLURM_STEP_NODELIST"))
	}
	return jobAddress(host, env("SLURM_JOB_ID")+"."+env("SLURM_STEP_ID")), nil
}

// jobAddress picks a port that a job's ranks agree on and other jobs are unlikely
// to, below those that Linux hands out by itself.
func jobAddress(host, job string) string {
	const firstPort, ports = 20000, 9000
	hash := fnv.New32a()
	hash.Write([]byte(job))
	return net.JoinHostPort(host, fmt.Sprint(firstPort+hash.Sum32()%ports))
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

package nccl

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
)

// A placement is what a launcher says of this process.
type placement struct {
	rank, size int
	localRank  int // among the ranks on this machine; -1 if the launcher does not say
	oneMachine bool

	job        string // the same on all of a job's ranks, and on no others
	address    string // the host and port at which rank 0 listens
	pickedPort bool   // the port follows from the job's name, and another job may have it too
}

const (
	addressVariable = "NCCL_COMM_ID"
	addressAdvice   = "give every rank " + addressVariable + "=HOST:PORT, with rank 0's machine and a free port"
)

// An environment is os.Getenv.
type environment func(name string) string

type launcher struct {
	name                  string
	rank, size, localRank string // its variables
	localSize, machines   string // it has one of these too

	started func(environment) bool // nil if rank and size are proof enough
	job     func(environment) string
	address func(environment) (host string, port int, err error) // the port may be 0
}

// launchers are innermost first: an MPI may run in a scheduler's job, and torchrun in either.
var launchers = []launcher{
	{
		name: "torchrun", rank: "RANK", size: "WORLD_SIZE", localRank: "LOCAL_RANK", localSize: "LOCAL_WORLD_SIZE",
		job: torchrunJob, address: torchrunAddress,
	},
	{
		name: "Open MPI", rank: "OMPI_COMM_WORLD_RANK", size: "OMPI_COMM_WORLD_SIZE",
		localRank: "OMPI_COMM_WORLD_LOCAL_RANK", localSize: "OMPI_COMM_WORLD_LOCAL_SIZE",
		job: jobIn("PMIX_NAMESPACE"), address: batchAddress,
	},
	mvapich("MV2"),
	mvapich("MVP"), // since version 3
	{
		name: "Hydra", rank: "PMI_RANK", size: "PMI_SIZE", localRank: "MPI_LOCALRANKID", localSize: "MPI_LOCALNRANKS",
		started: func(env environment) bool { return env("MPI_LOCALRANKID") != "" },
		job:     hydraJob, address: batchAddress,
	},
	scheduler(launcher{
		name: "Flux", rank: "FLUX_TASK_RANK", size: "FLUX_JOB_SIZE", localRank: "FLUX_TASK_LOCAL_ID", machines: "FLUX_JOB_NNODES",
		job: jobIn("FLUX_JOB_ID"), address: batchAddress,
	}),
	// Not SLURM_NTASKS: a batch script has that too, though it is one process.
	scheduler(launcher{
		name: "srun", rank: "SLURM_PROCID", size: "SLURM_STEP_NUM_TASKS", localRank: "SLURM_LOCALID", machines: "SLURM_STEP_NUM_NODES",
		job: jobIn("SLURM_JOB_ID", "SLURM_STEP_ID"), address: srunAddress,
	}),
	{
		name: "a PMI launcher", rank: "PMI_RANK", size: "PMI_SIZE",
		job: jobIn("PMI_JOBID", "PALS_APID", "SLURM_JOB_ID"), address: batchAddress,
	},
}

func mvapich(prefix string) launcher {
	prefix += "_COMM_WORLD_"
	return launcher{
		name: "MVAPICH", rank: prefix + "RANK", size: prefix + "SIZE", localRank: prefix + "LOCAL_RANK", localSize: prefix + "LOCAL_SIZE",
		job:     func(env environment) string { return cmp.Or(env("MPIRUN_ID"), hydraJob(env)) },
		address: batchAddress,
	}
}

// A scheduler also starts the helpers of other launchers. Then its variables describe the helper,
// and disagree with those of PMI or PMIx.
func scheduler(l launcher) launcher {
	l.started = func(env environment) bool {
		agrees := func(theirs, ours string) bool { return env(theirs) == "" || env(theirs) == env(ours) }
		namespace := env("PMIX_NAMESPACE")
		return agrees("PMI_RANK", l.rank) && agrees("PMI_SIZE", l.size) && agrees("PMIX_RANK", l.rank) && agrees("PMI_ID", l.rank) &&
			env("MPI_LOCALNRANKS") == "" && (l.name != "srun" || namespace == "" || strings.HasPrefix(namespace, "slurm."))
	}
	return l
}

func (env environment) placement() (placement, error) {
	saidAlone := false
	for _, l := range launchers {
		if env(l.rank) == "" || env(l.size) == "" || l.started != nil && !l.started(env) {
			continue
		}
		p, err := l.read(env)
		switch {
		case saidAlone && p.size > 1:
			return placement{}, fmt.Errorf("$WORLD_SIZE is 1, but $%s of %s is %d; unset one of them", l.size, l.name, p.size)
		case err != nil:
			return placement{}, fmt.Errorf("under %s: %w", l.name, err)
		case p.size == 1 && l.rank == "RANK" && env("TORCHELASTIC_RUN_ID") == "":
			saidAlone = true // images and cluster operators set that for all that runs, launchers included
		default:
			return p, nil
		}
	}
	if sign := env.signOfJob(); sign != "" {
		return placement{}, fmt.Errorf("$%s is %s, so this process seems to be part of a larger job, but the variables that would place it are missing or disagree; "+
			"set RANK, WORLD_SIZE, LOCAL_RANK, MASTER_ADDR and MASTER_PORT from the launcher's, or use JoinID, also for a job of one rank", sign, env(sign))
	}
	return placement{size: 1}, nil
}

// signOfJob returns a variable that only a process of a larger job would have, or "".
func (env environment) signOfJob() string {
	above := func(name string, limit int) bool {
		n, _ := strconv.Atoi(env(name))
		return n > limit
	}
	for _, l := range launchers {
		switch {
		case l.rank == "RANK" && env("LOCAL_RANK") == "" && (env(l.size) == "" || env("SLURM_JOB_ID") != ""):
			// RANK is a common word, and a batch script exports WORLD_SIZE for the ranks that it will start.
		case above(l.size, 1):
			return l.size
		case above(l.localSize, 1):
			return l.localSize
		case above(l.rank, 0):
			return l.rank
		}
	}
	// These come with no size, so even rank 0 cannot tell that it is alone. PMIx, Hydra's
	// -pmi-port, Cray's PALS and ALPS, and IBM's POE set them.
	for _, name := range []string{"PMIX_RANK", "PMI_ID", "PMI_RANK", "PALS_RANKID", "ALPS_APP_PE", "MP_CHILD"} {
		if env(name) != "" && env("PMI_SIZE") != "1" {
			return name
		}
	}
	return ""
}

func (l launcher) read(env environment) (p placement, err error) {
	if p.size, err = env.number(l.size, 1, maxRanks); err != nil {
		return p, err
	}
	if p.rank, err = env.number(l.rank, 0, p.size-1); err != nil || p.size == 1 {
		return p, err
	}
	if p.localRank = -1; l.localRank != "" {
		if p.localRank, err = env.number(l.localRank, 0, p.size-1); err != nil {
			return p, err
		}
	}
	p.oneMachine = env(l.localSize) == env(l.size) || env(l.machines) == "1"
	p.job = l.job(env)
	host, port, err := l.locate(env, p.oneMachine)
	if err != nil {
		return p, err
	}
	if p.pickedPort = port == 0; p.pickedPort {
		if p.job == "" {
			return p, errors.New("nothing names the job, so its ranks could meet those of another; " + addressAdvice)
		}
		port = jobPort(p.job)
	}
	p.address = net.JoinHostPort(host, strconv.Itoa(port))
	return p, nil
}

// locate returns where rank 0 listens. The port is 0 if nobody chose one.
func (l launcher) locate(env environment, oneMachine bool) (host string, port int, err error) {
	if env(addressVariable) != "" {
		return givenAddress(env)
	}
	host, port, err = l.address(env)
	if oneMachine && (errors.Is(err, errNoHost) || err == nil && !env.namesInterface()) {
		return "127.0.0.1", port, nil
	}
	return host, port, err
}

func (env environment) number(name string, least, most int) (int, error) {
	n, err := strconv.Atoi(env(name))
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("$%s is %q, not a number from %d to %d", name, env(name), least, most)
	}
	return n, nil
}

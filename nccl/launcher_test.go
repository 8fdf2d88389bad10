package nccl

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// environmentOf reads NAME=value pairs; a later one replaces an earlier.
func environmentOf(text string) environment {
	values := map[string]string{}
	for pair := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	return func(name string) string { return values[name] }
}

// The sixth of eight processes, four to a machine, as each launcher's manual describes it.
const (
	// "Environment Variables" in the documentation of torch.distributed.run.
	underTorchrun = ` LOCAL_RANK=1 RANK=5 GROUP_RANK=1 ROLE_RANK=5 LOCAL_WORLD_SIZE=4 WORLD_SIZE=8 ROLE_WORLD_SIZE=8
		MASTER_ADDR=first.example MASTER_PORT=29500 TORCHELASTIC_RESTART_COUNT=0 TORCHELASTIC_RUN_ID=none `
	// "Environment variables set for MPI applications" in Open MPI's manual.
	underMpirun = ` OMPI_COMM_WORLD_SIZE=8 OMPI_COMM_WORLD_RANK=5 OMPI_COMM_WORLD_LOCAL_SIZE=4 OMPI_COMM_WORLD_LOCAL_RANK=1
		OMPI_UNIVERSE_SIZE=64 OMPI_COMM_WORLD_NODE_RANK=3 `
	// "Output environment variables" in sbatch(1), and in srun(1) for a step on part of the allocation.
	underSbatch = ` SLURM_JOB_ID=42 SLURM_JOB_NODELIST=gpu[01-08] SLURM_NTASKS=32 SLURM_PROCID=0 SLURM_LOCALID=0 SLURM_NODEID=0 `
	underSrun   = underSbatch + ` SLURM_NTASKS=8 SLURM_PROCID=5 SLURM_LOCALID=1 SLURM_NODEID=1 SLURM_STEP_ID=0
		SLURM_STEP_NODELIST=gpu[03-04] SLURM_STEP_NUM_NODES=2 SLURM_STEP_NUM_TASKS=8 `
	// As Intel MPI 2021 sets them. MPICH 5 and MVAPICH 4 set all but the last.
	underHydra = ` PMI_RANK=5 PMI_SIZE=8 PMI_FD=11 MPI_LOCALRANKID=1 MPI_LOCALNRANKS=4 I_MPI_HYDRA_UUID=e04a `
	// MVAPICH's mpirun_rsh.
	underRsh = ` MV2_COMM_WORLD_RANK=5 MV2_COMM_WORLD_SIZE=8 MV2_COMM_WORLD_LOCAL_RANK=1 MV2_COMM_WORLD_LOCAL_SIZE=4 PMI_ID=5 MPIRUN_ID=99 `
	// flux-environment(7).
	underFlux = ` FLUX_JOB_ID=f3 FLUX_JOB_SIZE=8 FLUX_JOB_NNODES=2 FLUX_TASK_RANK=5 FLUX_TASK_LOCAL_ID=1 PMI_RANK=5 PMI_SIZE=8 `
	// What a launcher's helper has, on the only machine of a Slurm job.
	asHelper = underSbatch + ` SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=1 SLURM_STEP_NUM_NODES=1 SLURM_STEP_NODELIST=gpu01 `
	given    = ` NCCL_COMM_ID=a:7 `
)

// picked is the address on a host at which a job of that name meets.
func picked(host, job string) string { return fmt.Sprint(host, ":", jobPort(job)) }

func TestPlacement(t *testing.T) {
	const otherStep = " SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 SLURM_LOCALID=0 "
	const alone, sixth = "0/1/0 at ", "5/8/1 at "
	for name, c := range map[string]struct{ env, want string }{
		"no launcher":                {"RANK=3", alone},
		"batch script":               {underSbatch, alone},
		"batch script for torch":     {underSbatch + "WORLD_SIZE=32 MASTER_ADDR=a MASTER_PORT=1", alone},
		"batch script of Flux":       {"FLUX_URI=local:///run/flux", alone},
		"one task with PMIx":         {asHelper + "PMIX_RANK=0 PMIX_NAMESPACE=slurm.pmix.42.0 RANK=0 WORLD_SIZE=1", alone},
		"one rank of PMI":            {"PMI_RANK=0 PMI_SIZE=1", alone},
		"one rank of torchrun":       {underSrun + underTorchrun + "RANK=0 LOCAL_RANK=0 WORLD_SIZE=1", alone},
		"torchrun":                   {underTorchrun, sixth + "first.example:29501"},
		"torchrun on IPv6":           {underTorchrun + "MASTER_ADDR=::1 MASTER_PORT=65535", sixth + "[::1]:65534"},
		"torchrun in srun":           {underSrun + otherStep + underTorchrun, sixth + "first.example:29501"},
		"torchrun on one machine":    {underTorchrun + "LOCAL_WORLD_SIZE=8", sixth + "127.0.0.1:29501"},
		"an interface is named":      {underTorchrun + "LOCAL_WORLD_SIZE=8 NCCL_SOCKET_IFNAME=eth", sixth + "first.example:29501"},
		"srun":                       {underSrun, sixth + picked("gpu03", "42.0")},
		"srun on one machine":        {underSrun + "SLURM_STEP_NUM_NODES=1", sixth + picked("127.0.0.1", "42.0")},
		"srun with PMI":              {underSrun + "PMI_RANK=5 PMI_SIZE=8", sixth + picked("gpu03", "42.0")},
		"srun with PMIx":             {underSrun + "PMIX_RANK=5 PMIX_NAMESPACE=slurm.pmix.42.0", sixth + picked("gpu03", "42.0")},
		"address given":              {underSrun + given, sixth + "a:7"},
		"Open MPI in srun":           {underSrun + otherStep + underMpirun + given, sixth + "a:7"},
		"Open MPI on one machine":    {underMpirun + "OMPI_COMM_WORLD_LOCAL_SIZE=8 PMIX_NAMESPACE=77", sixth + picked("127.0.0.1", "77")},
		"Hydra":                      {underHydra + given, sixth + "a:7"},
		"Hydra on one machine":       {underHydra + "MPI_LOCALNRANKS=8 NCCL_SOCKET_IFNAME=eth", sixth + picked("127.0.0.1", "e04a")},
		"Hydra in Slurm":             {asHelper + otherStep + underHydra, sixth + picked("gpu01", "e04a")},
		"Hydra in Flux":              {underFlux + "FLUX_TASK_RANK=1 FLUX_JOB_SIZE=2" + underHydra + given, sixth + "a:7"},
		"MVAPICH 2":                  {asHelper + underRsh, sixth + picked("gpu01", "99")},
		"MVAPICH 3":                  {strings.ReplaceAll(underRsh, "MV2", "MVP") + given, sixth + "a:7"},
		"Flux":                       {underFlux + given, sixth + "a:7"},
		"Flux on one machine":        {underFlux + "FLUX_JOB_NNODES=1", sixth + picked("127.0.0.1", "f3")},
		"some PMI launcher":          {"PMI_RANK=5 PMI_SIZE=8" + given, "5/8/-1 at a:7"},
		"some PMI launcher in Slurm": {asHelper + "PMI_RANK=0 PMI_SIZE=8", "0/8/-1 at " + picked("gpu01", "42")},
	} {
		if got, err := environmentOf(c.env).placement(); got.String() != c.want || err != nil {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, c.want)
		}
	}
}

func (p placement) String() string {
	return fmt.Sprintf("%d/%d/%d at %s", p.rank, p.size, p.localRank, p.address)
}

func TestJobsAtOneAddressHaveDifferentNames(t *testing.T) {
	for env, other := range map[string]string{
		underTorchrun:                    "TORCHELASTIC_RUN_ID=7",
		underMpirun + "PMIX_NAMESPACE=1": "PMIX_NAMESPACE=2",
		underHydra:                       "I_MPI_HYDRA_UUID=7",
		underRsh:                         "MPIRUN_ID=7",
		underFlux:                        "FLUX_JOB_ID=7",
		underSrun:                        "SLURM_JOB_ID=7",
		underSrun + "RANK=1 WORLD_SIZE=8 LOCAL_RANK=1 ": "SLURM_JOB_ID=7",
	} {
		first, err := environmentOf(env + given).placement()
		second, _ := environmentOf(env + given + other).placement()
		if err != nil || first.hello() == second.hello() {
			t.Errorf("%s leaves the name at %q, %v", other, first.job, err)
		}
	}
}

func TestInterfaceNamedInAFile(t *testing.T) {
	home := t.TempDir()
	env := environment(func(name string) string { return map[string]string{"HOME": home}[name] })
	for text, want := range map[string]bool{"#NCCL_SOCKET_IFNAME=eth\n": false, "A=1\r\nNCCL_SOCKET_IFNAME=eth": true} {
		if err := os.WriteFile(filepath.Join(home, ".nccl.conf"), []byte(text), 0o600); err != nil || env.namesInterface() != want {
			t.Errorf("%q: want %v; %v", text, want, err)
		}
	}
}

func TestStepsOfAJobMeetApart(t *testing.T) {
	first, _ := environmentOf(underSrun).placement()
	second, _ := environmentOf(underSrun + "SLURM_STEP_ID=1").placement()
	if first.address == second.address {
		t.Errorf("both meet at %s", first.address)
	}
}

func TestBadPlacementNamesTheVariable(t *testing.T) {
	for env, want := range map[string]string{
		underTorchrun + "RANK=8":                     `$RANK is "8", not a number from 0 to 7`,
		underTorchrun + "WORLD_SIZE=0":               "$WORLD_SIZE",
		underTorchrun + "LOCAL_RANK=":                "$LOCAL_RANK",
		underTorchrun + "MASTER_PORT=http":           "$MASTER_PORT",
		underTorchrun + "MASTER_ADDR=":               "$MASTER_ADDR",
		underMpirun:                                  "NCCL_COMM_ID=HOST:PORT",
		underHydra:                                   "NCCL_COMM_ID=HOST:PORT",
		underFlux:                                    "NCCL_COMM_ID=HOST:PORT",
		"PMI_RANK=0 PMI_SIZE=2":                      "NCCL_COMM_ID=HOST:PORT",
		underMpirun + "OMPI_COMM_WORLD_LOCAL_SIZE=8": "nothing names the job",
		underSrun + "NCCL_COMM_ID=a":                 "$NCCL_COMM_ID",
		underSrun + "NCCL_COMM_ID=a:0":               "$NCCL_COMM_ID",
		underSrun + "NCCL_COMM_ID=:7":                "$NCCL_COMM_ID",
		underSrun + "SLURM_PROCID=-1":                "$SLURM_PROCID",
		underSrun + "SLURM_STEP_NODELIST=a[1-":       "$SLURM_STEP_NODELIST",
	} {
		if _, err := environmentOf(env).placement(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSignOfALargerJobIsAnError(t *testing.T) {
	for env, want := range map[string]string{
		"PMIX_RANK=0 PMIX_NAMESPACE=prterun@1":                    "$PMIX_RANK",
		asHelper + "PMIX_RANK=0 PMIX_NAMESPACE=prterun@1":         "$PMIX_RANK",
		asHelper + "PMI_ID=0 MPI_LOCALRANKID=0 MPI_LOCALNRANKS=2": "$MPI_LOCALNRANKS",
		"PMI_ID=0 PMI_PORT=a:1":                                   "$PMI_ID",
		"PMI_RANK=0":                                              "$PMI_RANK",
		"PMI_SIZE=2":                                              "$PMI_SIZE",
		"PALS_RANKID=0":                                           "$PALS_RANKID",
		"WORLD_SIZE=2":                                            "$WORLD_SIZE",
		"RANK=1 LOCAL_RANK=1":                                     "$RANK",
		"OMPI_COMM_WORLD_SIZE=2":                                  "$OMPI_COMM_WORLD_SIZE",
		"FLUX_TASK_RANK=1":                                        "$FLUX_TASK_RANK",
		underSbatch + "SLURM_PROCID=1":                            "$SLURM_PROCID",
		underSrun + "RANK=0 WORLD_SIZE=1":                         "$SLURM_STEP_NUM_TASKS",
		underMpirun + "RANK=0 WORLD_SIZE=1":                       "$OMPI_COMM_WORLD_SIZE",
	} {
		if p, err := environmentOf(env).placement(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, %v; want an error about %s", env, p, err, want)
		}
	}
}

func TestFirstHost(t *testing.T) {
	for list, want := range map[string]string{
		"a": "a", "a-1,b[2-3]": "a-1", "n[007-010]": "n007", "n[9,11-12],m": "n9", "n[3]": "n3",
		"rack[1-2]n[07,09]-ib,z": "rack1n07-ib", "": "", ",a": "", "n[": "", "n[]": "", "n]": "",
	} {
		if got, ok := firstHost(list); ok != (want != "") || ok && got != want {
			t.Errorf("%q: got %q, %v; want %q", list, got, ok, want)
		}
	}
}

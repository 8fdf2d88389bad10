package nccl

import (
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
)

func TestPlacement(t *testing.T) {
	const otherStep = " SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 SLURM_LOCALID=0 "
	for name, c := range map[string]struct {
		env  string
		want placement
	}{
		"no launcher":      {"RANK=3", placement{size: 1}},
		"batch script":     {underSbatch, placement{size: 1}},
		"torchrun":         {underTorchrun, placement{5, 8, 1, "first.example:29501"}},
		"torchrun on IPv6": {underTorchrun + "MASTER_ADDR=::1 MASTER_PORT=65535", placement{5, 8, 1, "[::1]:65534"}},
		"torchrun in srun": {underSrun + otherStep + underTorchrun, placement{5, 8, 1, "first.example:29501"}},
		"srun":             {underSrun, placement{5, 8, 1, jobAddress("gpu03", "42.0")}},
		"mpirun in srun":   {underSrun + otherStep + underMpirun + "NCCL_COMM_ID=a:7", placement{5, 8, 1, "a:7"}},
		"address given":    {underSrun + "NCCL_COMM_ID=b:9", placement{5, 8, 1, "b:9"}},
		"mpirun on one machine": {
			underMpirun + "OMPI_COMM_WORLD_LOCAL_SIZE=8 OMPI_COMM_WORLD_LOCAL_RANK=5 PMIX_NAMESPACE=77",
			placement{5, 8, 5, jobAddress("127.0.0.1", "77")},
		},
	} {
		if got, err := environmentOf(c.env).placement(); got != c.want || err != nil {
			t.Errorf("%s: got %+v, %v; want %+v", name, got, err, c.want)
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
		underTorchrun + "RANK=8":               `$RANK is "8", not a number from 0 to 7`,
		underTorchrun + "WORLD_SIZE=0":         "$WORLD_SIZE",
		underTorchrun + "LOCAL_RANK=":          "$LOCAL_RANK",
		underTorchrun + "MASTER_PORT=http":     "$MASTER_PORT",
		underTorchrun + "MASTER_ADDR=":         "$MASTER_ADDR",
		underMpirun:                            "-x NCCL_COMM_ID=HOST:PORT",
		underSrun + "SLURM_PROCID=-1":          "$SLURM_PROCID",
		underSrun + "SLURM_STEP_NODELIST=a[1-": "$SLURM_STEP_NODELIST",
	} {
		if _, err := environmentOf(env).placement(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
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

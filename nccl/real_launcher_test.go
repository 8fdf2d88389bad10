package nccl

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/internal/test/testenv"
)

// placeTwo has a launcher start two processes, each behind a shell that stays, and returns what they print.
func placeTwo(t *testing.T, launcher string, args ...string) string {
	t.Setenv(roleVariable, "placement")
	t.Setenv(interfaceVariable, "")
	args = append(args, "sh", "-c", `"$0" -test.run='^TestAsRank$'; exit`, os.Args[0])
	out, err := exec.CommandContext(t.Context(), launcher, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func checkLauncher(t *testing.T, launcher string, args ...string) {
	var jobs [2]string
	for i := range jobs {
		out := placeTwo(t, launcher, args...)
		places := regexp.MustCompile(`placed (\S+) (at 127.0.0.1:\d+) in (".+") <nil>`).FindAllStringSubmatch(out, -1)
		slices.SortFunc(places, slices.Compare)
		if len(places) != 2 || places[0][1] != "0/2/0" || places[1][1] != "1/2/1" || !slices.Equal(places[0][2:], places[1][2:]) {
			t.Fatal(out)
		}
		jobs[i] = places[0][3]
	}
	if jobs[0] == jobs[1] {
		t.Errorf("two jobs are both called %s", jobs[0])
	}
}

// The Hydra on the PATH may be that of MPICH, MVAPICH or Intel MPI.
func TestRealHydra(t *testing.T) {
	needLinux(t)
	hydra := testenv.Tool(t, "mpiexec.hydra")
	checkLauncher(t, hydra, "-launcher", "fork", "-hosts", "localhost", "-n", "2")
}

// Hydra takes two addresses for two machines, and starts a proxy for each.
func TestRealHydraNamesAJobOfSeveralMachines(t *testing.T) {
	needLinux(t)
	if _, err := exec.LookPath("impi_info"); err == nil {
		t.Skip("Intel's Hydra needs a real second machine")
	}
	t.Setenv(addressVariable, "127.0.0.1:1")
	out := placeTwo(t, testenv.Tool(t, "mpiexec.hydra"), "-launcher", "fork", "-hosts", "127.0.0.1,127.0.0.2", "-ppn", "1", "-n", "2")
	jobs := regexp.MustCompile(`placed [01]/2/0 at 127.0.0.1:1 in ".+" <nil>`).FindAllString(out, -1)
	if slices.Sort(jobs); len(jobs) != 2 || strings.Replace(jobs[0], "0/2", "1/2", 1) != jobs[1] {
		t.Error(out)
	}
}

// Slurm and Flux need a cluster. These two are asked where they are installed.
func TestRealLaunchers(t *testing.T) {
	for name, args := range map[string][]string{
		"prterun":  {"--personality", "ompi", "--allow-run-as-root", "--oversubscribe", "-n", "2"}, // Open MPI's mpirun
		"torchrun": {"--standalone", "--nproc-per-node=2", "--no-python"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath(name); err != nil {
				t.Skip(err)
			}
			checkLauncher(t, name, args...)
		})
	}
}

func TestRealLaunchersThatGiveNoSize(t *testing.T) {
	for name, args := range map[string][]string{
		"mpiexec.hydra": {"-launcher", "fork", "-hosts", "localhost", "-pmi-port", "-n", "2"},
		"prterun":       {"--allow-run-as-root", "--map-by", ":oversubscribe", "-n", "2"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath(name); err != nil {
				t.Skip(err)
			}
			if out := placeTwo(t, name, args...); strings.Count(out, "part of a larger job") != 2 {
				t.Error(out)
			}
		})
	}
}

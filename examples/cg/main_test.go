package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/gouda-gpu/gouda/cuda"
	"github.com/gouda-gpu/gouda/examples/cg/solver"
	"github.com/gouda-gpu/gouda/internal/test/devtest"
	"github.com/gouda-gpu/gouda/sparse"
)

var (
	defaults = solver.Limits{Tolerance: 1e-8, Iterations: 1000}
	quiet    = meter{terminal: io.Discard}
	report   = regexp.MustCompile(`^device \S.*\nrows 400\nnonzeros 1920\niterations (\d+)\nresidual (\S+)\ntime \S+\n$`)
)

// TestMain lets a test run its own binary as the command.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_AS_CG") != "" {
		main()
		return
	}
	m.Run()
}

func TestCommandLine(t *testing.T) {
	self, err := os.Executable()
	if err != nil || exec.Command(self, "-test.list=none").Run() != nil {
		t.Skip("this binary cannot run itself, as under an emulator")
	}
	for args, want := range map[string]struct {
		status int
		text   string
	}{
		"-grid 20":            {0, "\nrows 400\n"},
		"-grid 20 -maxiter 2": {1, "cg: did not converge in 2 iterations"},
		"absent.mtx":          {1, "absent.mtx"},
		"a.mtx -tol 1":        {2, "give the flags first"},
		"-tol NaN":            {2, "-tol must be above 0"},
		"-grid 100000":        {2, "-grid must be from 1 to 8192"},
	} {
		cmd := exec.Command(self, strings.Fields(args)...)
		cmd.Env = append(os.Environ(), "RUN_AS_CG=1", "GOUDA_DEVICE=cpu")
		out, err := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != want.status || !strings.Contains(string(out), want.text) {
			t.Errorf("%s gave %v:\n%s", args, err, out)
		}
	}
}

// loadText loads a Matrix Market file whose banner ends with text's first line.
func loadText(t *testing.T, text string) (sparse.CSR[float64], error) {
	file := filepath.Join(t.TempDir(), "a.mtx")
	if err := os.WriteFile(file, []byte("%%MatrixMarket matrix "+text), 0o600); err != nil {
		t.Fatal(err)
	}
	return load(file, 0)
}

func TestSolvesPoissonAtAnyScale(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		for _, scale := range []float64{1, 1e200, 1e-200} {
			a := solver.Poisson(20)
			for k := range a.Val {
				a.Val[k] *= scale
			}
			var out, terminal strings.Builder
			if err := solve(&out, meter{terminal: &terminal}, dev, a, defaults); err != nil {
				t.Fatal(err)
			}
			facts := report.FindStringSubmatch(out.String())
			if facts == nil {
				t.Fatalf("printed:\n%s", &out)
			}
			iterations, _ := strconv.Atoi(facts[1])
			// Steepest descent would take over a thousand.
			if residual, err := strconv.ParseFloat(facts[2], 64); err != nil || residual > 1e-8 || iterations > 45 {
				t.Errorf("printed:\n%s", &out)
			}
			if shown := terminal.String(); !strings.HasPrefix(shown, "\rsolving: iteration 25, ") || !strings.HasSuffix(shown, "  \r") {
				t.Errorf("the terminal got %q", shown)
			}
		}
	})
}

func TestSolutionIsAllOnes(t *testing.T) {
	a, err := loadText(t, "array real symmetric\n3 3\n1\n9\n.08\n100\n.9\n.01\n")
	if err != nil || dominant(a) {
		t.Fatal(err, dominant(a))
	}
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		if err := solve(io.Discard, quiet, dev, a, defaults); err != nil {
			t.Error(err)
		}
		c, err := solver.New(dev, a)
		if err != nil {
			t.Fatal(err)
		}
		if err := c.Start(product(a, []float64{1, 1, 1}), defaults); err != nil {
			t.Fatal(err)
		}
		status, err := quiet.watch(c, "")
		x, _ := c.X()
		if err != nil || status.Iterations != 3 || math.Abs(x[0]-1)+math.Abs(x[1]-1)+math.Abs(x[2]-1) > 1e-9 {
			t.Errorf("got %v, %+v, %v", x, status, err)
		}
	})
}

func TestNamesWhatIsWrongWithAMatrix(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		for text, want := range map[string]string{
			"array real general\n1 2\n1\n2":                      "not square: it has 1 rows and 2 columns",
			"array real general\n0 0":                            "empty",
			"array real general\n2 2\n1\n2":                      "a.mtx: line 4: the file is cut off",
			"array real general\n1 1\nnan":                       "not finite: entry (1, 1)",
			"array real general\n2 2\n4\n0\n1\n4":                "not symmetric: entry (1, 2) is 1 but (2, 1) is 0",
			"array real skew-symmetric\n2 2\n1":                  "not symmetric",
			"coordinate pattern symmetric\n2 2 1\n2 1":           "not positive definite: diagonal entry (1, 1) is 0",
			"array real symmetric\n2 2\n1\n0\n-1":                "not positive definite: diagonal entry (2, 2) is -1",
			"array real symmetric\n2 2\n1\n2\n1":                 "not positive definite: entry (1, 2) is 2",
			"array real symmetric\n2 2\n1.5e308\n1e308\n1.5e308": "range of float64",

			"array real symmetric\n3 3\n2\n-1\n-1\n2\n-1\n2":  "not positive definite: every row sums to 0",
			"array real symmetric\n3 3\n1\n.9\n.8\n1\n-.9\n1": "not positive definite: iteration",
			// A·1 is an eigenvector here, so the solve itself converges at once.
			"array real symmetric\n4 4\n1\n.9\n0\n.9\n1\n.9\n0\n1\n.9\n1": "not positive definite: iteration",
		} {
			a, err := loadText(t, text)
			if err == nil {
				err = solve(io.Discard, quiet, dev, a, defaults)
			}
			if !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%q gave %v, want %q", text, err, want)
			}
		}
	})
}

func TestSaysWhyItDidNotConverge(t *testing.T) {
	a := solver.Poisson(7)
	for e := range a.Val {
		a.Val[e] += 0.01 * math.Pi
	}
	devtest.Each(t, func(t *testing.T, dev *cuda.Device) {
		for want, limits := range map[string]solver.Limits{
			"did not converge in 0 iterations": {Tolerance: 1e-8},
			"did not converge in 3 iterations": {Tolerance: 1e-8, Iterations: 3},
			"did not converge: rounding":       {Tolerance: 1e-300, Iterations: 100000},
		} {
			if err := solve(io.Discard, quiet, dev, a, limits); !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%+v gave %v, want %q", limits, err, want)
			}
		}
	})
}

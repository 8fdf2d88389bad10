package abi

import (
	"encoding/binary"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func expr(t *testing.T, text string) (e Expr) {
	t.Helper()
	if err := e.UnmarshalText([]byte(text)); err != nil {
		t.Fatal(err)
	}
	return e
}

func TestArithmeticIsExactOrFails(t *testing.T) {
	edges := []int64{0, 1, -1, 2, -2, 7, 1 << 31, 1 << 32, -1 << 32, 3037000500, math.MaxInt64, math.MinInt64, math.MinInt64 + 1}
	exact := map[TermOp]func(z, x, y *big.Int) *big.Int{Add: (*big.Int).Add, Sub: (*big.Int).Sub, Mul: (*big.Int).Mul, Div: (*big.Int).Quo}
	for op, compute := range exact {
		for _, x := range edges {
			for _, y := range edges {
				got, ok := op.Apply(x, y)
				if op == Div && y == 0 {
					if ok {
						t.Errorf("%d / 0 succeeded", x)
					}
					continue
				}
				if want := compute(new(big.Int), big.NewInt(x), big.NewInt(y)); ok != want.IsInt64() || ok && got != want.Int64() {
					t.Errorf("%d %s %d = %d, %v; want %v", x, termNames[op], y, got, ok, want)
				}
			}
		}
	}
}

func TestMalformedExpressionsAreRefused(t *testing.T) {
	for _, text := range []string{"", "+", "1 2", "1 +", "i128@0", "i64@x", "pow", strings.Repeat("1 ", 17) + strings.Repeat("+ ", 16)} {
		if err := new(Expr).UnmarshalText([]byte(text)); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestPlanChoosesVariantAndGrid(t *testing.T) {
	k := &Kernel{Elastic: true, Variants: []Variant{
		{Guards: []Expr{expr(t, "0 i64@16 4 % -")}, Cover: []Expr{expr(t, "i64@16 4 /")}},
		{Guards: []Expr{expr(t, "i64@16 i64@16 *")}},
		{},
	}}
	planner := k.Planner()
	given := Grid{Blocks: [3]int{3, 70000, 1}, Threads: [3]int{32, 1, 1}}
	clamped := Grid{Blocks: [3]int{3, 65535, 1}, Threads: given.Threads}
	for _, c := range []struct {
		n       uint64
		variant int
		grid    Grid
	}{
		{1 << 20, 0, Grid{Blocks: [3]int{1024, 1, 1}, Threads: [3]int{256, 1, 1}}},
		{400, 0, Grid{Blocks: [3]int{2, 1, 1}, Threads: [3]int{64, 1, 1}}},
		{5, 1, clamped},
		{1<<40 + 1, 2, clamped}, // the guard overflows
	} {
		args := binary.LittleEndian.AppendUint64(make([]byte, HeaderBytes), c.n)
		if variant, grid := planner.Plan(args, given, 100); variant != c.variant || grid != c.grid {
			t.Errorf("n = %d: variant %d on %v, want %d on %v", c.n, variant, grid, c.variant, c.grid)
		}
		if allocations := testing.AllocsPerRun(10, func() { planner.Plan(args, given, 100) }); allocations != 0 {
			t.Errorf("Plan allocates %v times", allocations)
		}
	}
}

func TestFileKeepsEachKernel(t *testing.T) {
	kernels := []*Kernel{
		{Name: "größe𝛼", ArgBytes: 24, Variants: []Variant{{Entry: "a", Guards: []Expr{expr(t, "i32@20 threads@1 max shared processors * -")}}},
			Sites: []Site{{File: "a.go", Line: 3, Kind: Panic, Text: "*/\n// gouda:kernel \xff\"\\"}},
			PTX:   Preamble + ".file 1 \"a.go\"\n\t.loc 1 3 0\n"},
		{Name: "b", ArgBytes: 16, Variants: []Variant{{Entry: "b"}}, PTX: Preamble + ".file 1 \"b.go\"\n.file 2 \"a.go\"\n\t.loc 1 4 0\n\t.loc 2 5 0\n"},
	}
	text, err := Encode(kernels)
	if err != nil {
		t.Fatal(err)
	}
	if slices.ContainsFunc(text, func(c byte) bool { return c > '~' }) {
		t.Errorf("not ASCII:\n%s", text)
	}
	file, err := Parse(strings.ReplaceAll(string(text), "\n", "\r\n"))
	if err != nil || file.Len() != 2 {
		t.Fatalf("Parse: %v", err)
	}
	for i, code := range []string{"\t.loc 1 3 0\n", "\t.loc 2 4 0\n\t.loc 1 5 0\n"} {
		got, err := file.Kernel(i)
		if err != nil {
			t.Fatal(err)
		}
		if want := Preamble + ".file 1 \"a.go\"\n.file 2 \"b.go\"\n" + code; !strings.HasSuffix(got.PTX, want) {
			t.Errorf("kernel %d has PTX\n%s", i, got.PTX)
		}
		if got.PTX = kernels[i].PTX; !reflect.DeepEqual(got, kernels[i]) {
			t.Errorf("got %+v, want %+v", got, kernels[i])
		}
	}

	if _, err := Parse(strings.Replace(string(text), formatMark+"1", formatMark+"99", 1)); err == nil || !strings.Contains(err.Error(), "format 99") {
		t.Errorf("a later format gave %v", err)
	}
	file, _ = Parse(strings.Replace(string(text), "i32@20", "i64@20", 1))
	if _, err := file.Kernel(0); err == nil {
		t.Error("a guard that reads past the arguments was accepted")
	}
}

func TestLinesAreReadUpToTheFirstGap(t *testing.T) {
	k := &Kernel{Sites: []Site{{Kind: Print, Items: []Item{{Kind: PrintInt}, {Kind: PrintSubstring, Text: "a tale"}}}}}
	buffer := []uint64{15, 1, 9, math.MaxUint64, 1, 3, 1, 9, 2, 2, 99, 0, 0}
	var lines []string
	dropped := ReadLines(buffer, func(uint64) *Kernel { return k }, func(s string) { lines = append(lines, s) })
	if !slices.Equal(lines, []string{"-1 ta", "2tale"}) || !dropped {
		t.Errorf("got %q, dropped %v", lines, dropped)
	}
}

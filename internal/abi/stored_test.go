package abi

import (
	"encoding/binary"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var samplePositions = []Position{{"a.go", 3}, {"p/\"ö\".go", 7}}

func sample(t *testing.T) *Kernel {
	return &Kernel{
		Name: "größe𝛼", ArgBytes: 72, Elastic: true,
		Guards: []Guard{
			{Kind: GuardIndex, Expr: expr(t, "i32@68 threads@1 max shared processors * -"), Position: samplePositions[0]},
			{Kind: GuardOverlap, Buffers: []Buffer{{16, 4, true}, {40, 8, false}}},
		},
		Variants: []Variant{
			{Name: "fast", Entry: "k$fast", Guards: []int{0, 1}, Code: []Code{{SM70, []int{0, 1}}, {SM80, []int{0, 2}}}},
			{Name: "general", Entry: "k$general", Code: []Code{{SM70, []int{0, 3}}}},
		},
		Sites: []Site{{File: "a.go", Line: 3, Kind: Panic, Text: "`\n}] \xff\"\\"}},
		Parts: []string{"k$table\n", "\t.loc 1\nold k$fast\n", "\t.loc 0\nnew k$fast\n", "k$general\n"},
		Lines: samplePositions,
	}
}

func TestAStoredKernelComesBack(t *testing.T) {
	k := sample(t)
	description, ptx := k.Store(samplePositions)
	if strings.ContainsFunc(description+ptx, func(r rune) bool { return r < ' ' || r > '~' || r == '`' }) || strings.Contains(description, "a.go") {
		t.Errorf("not fit for a raw string, or not free of positions:\n%s\n%s", description, ptx)
	}
	got, err := Restore(description, ptx, samplePositions)
	if err == nil {
		got, err = got.Unpack()
	}
	if k.packed = ptx; err != nil || !reflect.DeepEqual(got, k) {
		t.Errorf("got %+v, %v; want %+v", got, err, k)
	}
}

// Committed files hold this notation, so a field may be added but never renamed.
func TestTheNotationNeverChanges(t *testing.T) {
	for _, err := range []error{
		Unmarshal(`{Name:"k" Package:"p" ArgBytes:8 SharedBytes:8 SharedIsDynamic:true Elastic:true Cooperative:true Prints:true Polls:true
			Variants:[{Name:"v" Entry:"e" Guards:[0] Cover:["1"] Code:[{Target:1 Parts:[0]}]}] Args:[{Offset:16 Name:"x" Address:true}]
			Guards:[{Kind:"size" Expr:"1" Buffers:[{Offset:16 ElemSize:4 Written:true}] Position:{Line:1}}] Lines:[{Line:1}]
			Sites:[{Line:1 Kind:"print" Unsigned:true Text:"t" Items:[{Kind:"text" Text:"t"}]}]}`, new(Kernel)),
		Unmarshal(`[{Name:"k.go" Kernels:[{Key:"k" Lines:[1]}] Declarations:[{Key:"h" Lines:[1]}]}]`, new(Table)),
		Unmarshal(`{Package:"p" Name:"p" Tests:true Imports:[{Path:"q" Name:"r"}] Files:["k.go"] Tags:["t"]
			Reached:[{Name:"k" Hashes:["h"]}] Watched:[{Name:"w"}]}`, new(Source)),
	} {
		if err != nil {
			t.Error(err)
		}
	}
}

func TestDamageIsAnError(t *testing.T) {
	description, ptx := sample(t).Store(samplePositions)
	for _, edit := range [][2]string{
		{"i32@68", "i64@68"}, {"Offset:40", "Offset:56"}, {"Guards:[0 1]", "Guards:[0 2]"}, {"Line:2", "Line:3"},
		{"Elastic", "Plastic"}, {"Elastic", "packed"}, {"true", "7"}, {"Parts:[0 3]", "Parts:[0 4]"}, {ptx[20:24], "AAAA"},
	} {
		k, err := Restore(strings.Replace(description, edit[0], edit[1], 1), strings.Replace(ptx, edit[0], edit[1], 1), samplePositions)
		if err == nil {
			_, err = k.Unpack()
		}
		if err == nil {
			t.Errorf("%s in place of %s was accepted", edit[1], edit[0])
		}
	}
	for end := range len(description) {
		if _, err := Restore(description[:end], ptx, samplePositions); err == nil {
			t.Fatalf("accepted %s", description[:end])
		}
	}
}

func TestEachGPULoadsItsOwnCode(t *testing.T) {
	k := sample(t)
	const head = ".version 8.0\n.target "
	for _, c := range []struct {
		major, minor, variant int
		want                  string
	}{
		{7, 5, 0, "sm_70\n.address_size 64\n.file 1 \"p/___.go\"\nk$table\n\t.loc 1 7 0\nold k$fast\n"},
		{9, 0, 0, "sm_80\n.address_size 64\n.file 1 \"a.go\"\nk$table\n\t.loc 1 3 0\nnew k$fast\n"},
		{9, 0, 1, "sm_70\n.address_size 64\nk$table\nk$general\n"},
	} {
		if got := k.VariantPTX(c.variant, TargetOf(c.major, c.minor)); got != head+c.want {
			t.Errorf("variant %d for %d.%d:\n%s", c.variant, c.major, c.minor, got)
		}
	}
	if got := TargetOf(10, 0); got != SM80 {
		t.Errorf("a GPU after Hopper takes %v", got)
	}
	if both := JoinPTX(SM70, k, k); strings.Count(both, "k$table") != 1 || strings.Count(both, "k$2$table") != 1 {
		t.Errorf("two kernels of one name:\n%s", both)
	}
}

func TestOverlapsAreFoundAmongFewAndMany(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var buffers []Buffer
		var args []byte
		n := 1 + random.IntN(20)
		for i := range n {
			buffers = append(buffers, Buffer{int64(i * sliceBytes), 1 + random.Int64N(2), random.IntN(3) == 0})
			for _, word := range []int{random.IntN(n * n), random.IntN(4), 0} {
				args = binary.LittleEndian.AppendUint64(args, uint64(word))
			}
		}
		clash := func(i, j int) bool {
			x, y := extentOf(buffers, i, args), extentOf(buffers, j, args)
			return i != j && (buffers[i].Written || buffers[j].Written) && x.start < x.end && y.start < y.end && x.start < y.end && y.start < x.end
		}
		want := false
		for pair := range n * n {
			want = want || clash(pair/n, pair%n)
		}
		if i, j, found := findOverlap(buffers, args); found != want || found && !clash(i, j) {
			t.Fatalf("%v, %v: got %d, %d, %v", buffers, args, i, j, found)
		}
	}
	many, args := slices.Repeat([]Buffer{{ElemSize: 1}}, maxBuffers), make([]byte, MaxArgBytes)
	if n := testing.AllocsPerRun(10, func() { findOverlap(many, args) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestCausesReadAsGo(t *testing.T) {
	k := &Kernel{Args: []Arg{{16, "x", true}, {24, "len(x)", false}, {40, "n", false}}}
	for want, g := range map[string]Guard{
		"x is not aligned to 16 bytes":                                           {Kind: GuardAlignment, Expr: expr(t, "0 i64@16 16 % -")},
		"n is not a multiple of 4":                                               {Kind: GuardAlignment, Expr: expr(t, "0 i32@40 4 % -")},
		"a size is negative or too large: want n <= 100":                         {Kind: GuardSize, Expr: expr(t, "100 i64@40 -")},
		"the grid does not suit: want min(threads.Y, 2) >= 0":                    {Kind: GuardGrid, Expr: expr(t, "threads@1 2 min")},
		"an index may be out of range at k.go:7: want len(x) >= (n + 1) * n - 1": {GuardIndex, expr(t, "i64@24 i64@40 1 + i64@40 * 1 - -"), nil, Position{"k.go", 7}},
	} {
		if got := k.Cause(g); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

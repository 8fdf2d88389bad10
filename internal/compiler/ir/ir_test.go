package ir

import (
	"strings"
	"testing"
)

// counting returns "for i := 0; i < n; i++ {}", its phi and its step.
func counting() (f *Func, phi, next *Value) {
	f = NewFunc("count")
	header, body, exit := f.NewBlock(), f.NewBlock(), f.NewBlock()
	f.Entry().Jump(header)
	phi = header.NewPhi(I64, f.Const(I64, 0), nil)
	header.Branch(header.Emit(OpSLt, Bool, phi, f.Param(I64, 16)), body, exit)
	next = body.Emit(OpAdd, I64, phi, f.Const(I64, 1))
	body.Jump(header)
	phi.Args[1] = next
	return f, phi, next
}

func TestPrintedForm(t *testing.T) {
	f, _, _ := counting()
	const want = `kernel count
b0:
	jump b1
b1: from b0 b2
	v0:i64 = phi 0:i64 v2
	v1:bool = slt v0 $16:i64
	if v1 then b2 else b3
b2: from b1
	v2:i64 = add v0 1:i64
	jump b1
b3: from b1
	exit
`
	if got := f.Clone().String(); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestVerifierFindsEachKindOfDamage(t *testing.T) {
	for want, damage := range map[string]func(f *Func, phi, next *Value){
		"malformed":             func(f *Func, _, next *Value) { next.Args[1] = f.Const(I32, 1) },
		"before its definition": func(_ *Func, phi, next *Value) { phi.Args[0] = next },
		"broken edge":           func(_ *Func, _, next *Value) { next.Block.Preds = nil },
		"belongs elsewhere":     func(f *Func, _, next *Value) { next.Block = f.Entry() },
		"cannot branch":         func(_ *Func, phi, _ *Value) { phi.Block.Cond = phi },
		"exactly two":           func(_ *Func, phi, _ *Value) { phi.Block.Cond = nil },
	} {
		f, phi, next := counting()
		if err := f.Verify(); err != nil {
			t.Fatal(err)
		}
		damage(f, phi, next)
		if err := f.Verify(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLoopsWithOneEntryAndWithTwo(t *testing.T) {
	f, phi, next := counting()
	nest := f.FindLoops()
	if len(nest.Loops) != 1 || nest.Loops[0].Header != phi.Block || len(nest.Loops[0].Blocks) != 2 || nest.Irreducible {
		t.Errorf("found %+v", nest)
	}
	f.Entry().Cond = f.Param(Bool, 24)
	f.Entry().Jump(next.Block)
	if nest := f.FindLoops(); len(nest.Loops) != 0 || !nest.Irreducible {
		t.Errorf("with a second entry, found %+v", nest)
	}
}

package frontend

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gouda-gpu/gouda/internal/compiler/ir"
	"github.com/gouda-gpu/gouda/internal/compiler/opt"
)

// Limits on computing one variable.
const (
	maxOperations = 20_000_000
	maxHeapBytes  = 256 << 20 // garbage included
)

// A cell is a scalar. A pointer has an object, and its bits are the offset.
type cell struct {
	bits   int64
	object *ir.Object
}

func (c cell) plus(bytes int64) cell { return cell{c.bits + bytes, c.object} }

// A machine runs the program's initialisation, as IR. Each Alloca that it meets is new memory.
type machine struct {
	pointers   map[*ir.Object]map[int64]cell // those that each object holds, by offset
	constants  *ir.Func                      // makes operands for opt.Evaluate
	operations int
	allocated  int64
	frozen     int64               // bytes
	freezing   map[*ir.Object]bool // the objects that lead to the one being frozen
}

func newMachine() *machine {
	return &machine{pointers: map[*ir.Object]map[int64]cell{}, constants: ir.NewFunc(""), freezing: map[*ir.Object]bool{}}
}

// run runs the function that l has lowered.
func (m *machine) run(l *lowerer) error {
	cells := make([]cell, l.f.NumValues())
	var args []cell
	read := func(v *ir.Value) cell {
		switch v.Op {
		case ir.OpConst:
			return cell{bits: v.Int}
		case ir.OpAddr:
			return cell{object: v.Object}
		}
		return cells[v.ID]
	}
	for b := l.f.Entry(); ; {
		for _, v := range b.Values[len(b.Phis()):] {
			args = args[:0]
			for _, arg := range v.Args {
				args = append(args, read(arg))
			}
			var err error
			if cells[v.ID], err = m.execute(l, v, args); err != nil {
				return err
			}
		}
		if m.operations += len(b.Values) + 1; m.operations > maxOperations {
			return fmt.Errorf("it takes more than %d million operations", maxOperations/1_000_000)
		}
		if len(b.Succs) == 0 {
			return nil
		}
		next := b.Succs[0]
		if len(b.Succs) == 2 && read(b.Cond).bits == 0 {
			next = b.Succs[1]
		}
		edge, phis := slices.Index(next.Preds, b), next.Phis()
		args = args[:0]
		for _, phi := range phis {
			args = append(args, read(phi.Args[edge]))
		}
		for i, phi := range phis {
			cells[phi.ID] = args[i]
		}
		b = next
	}
}

func (m *machine) execute(l *lowerer, v *ir.Value, args []cell) (cell, error) {
	stopped := func(at place, why problem) (cell, error) {
		r := at.refusal(why)
		return cell{}, fmt.Errorf("at %s, %s", shortPosition(r.Pos), r.What)
	}
	switch v.Op {
	case ir.OpAlloca:
		return m.allocate(v.Object.Size)
	case ir.OpCall:
		if w := l.waits[v.Int]; w.role != allocates {
			return stopped(w.at, w.never)
		}
		return m.allocate(args[0].bits)
	case ir.OpRefuse:
		return stopped(l.refusals[v.Int].at, l.refusals[v.Int].problem)
	case ir.OpCheck:
		if args[0].bits == 0 {
			return cell{}, fmt.Errorf("it panics at %s:%d", v.Site.File, v.Site.Line)
		}
		return cell{}, nil
	case ir.OpCopied:
		return cell{}, nil
	case ir.OpExtract:
		return args[0], nil
	case ir.OpSelect:
		return args[2-args[0].bits], nil
	case ir.OpOffset:
		return args[0].plus(v.Int), nil
	case ir.OpElem:
		return args[0].plus(args[1].bits * v.Int), nil
	case ir.OpLoad:
		return m.load(args[0], v.Type), nil
	case ir.OpStore:
		return cell{}, m.store(args[0], args[1], v.Args[1].Type)
	}
	return m.compute(v, args)
}

func (m *machine) compute(v *ir.Value, args []cell) (cell, error) {
	switch {
	case v.Op == ir.OpBitcast && args[0].object != nil:
		return args[0], nil
	case v.Op.IsCompare() && args[0].object != args[1].object:
		// Only copy orders two addresses, and between objects either order serves.
		return cell{bits: m.constants.Bool(v.Op != ir.OpEq).Int}, nil
	case !v.Op.IsCompare() && slices.ContainsFunc(args, func(c cell) bool { return c.object != nil }):
		return cell{}, errors.New("it computes with an address")
	case m.constants.NumValues() > 1<<12:
		m.constants = ir.NewFunc("")
	}
	operands := make([]*ir.Value, len(args))
	for i, arg := range args {
		operands[i] = m.constants.Const(v.Args[i].Type, arg.bits)
	}
	if result := opt.Evaluate(m.constants, v.Op, v.Type, operands); result != nil {
		return cell{bits: result.Int}, nil
	}
	return cell{}, fmt.Errorf("it needs the operation %v, which only a running program can do", v.Op)
}

func (m *machine) allocate(size int64) (cell, error) {
	if m.allocated += size; m.allocated > maxHeapBytes {
		return cell{}, fmt.Errorf("it allocates more than %d MiB", maxHeapBytes>>20)
	}
	size = max(size, 1)
	return cell{object: &ir.Object{Space: ir.Local, Size: size, Align: 8, Init: make([]byte, size)}}, nil
}

func (m *machine) pointersIn(o *ir.Object) map[int64]cell {
	if m.pointers[o] == nil {
		m.pointers[o] = map[int64]cell{}
		for _, r := range o.Relocs {
			m.pointers[o][r.Offset] = cell{r.Addend, r.Target}
		}
	}
	return m.pointers[o]
}

func (m *machine) load(p cell, t ir.Type) cell {
	if t == ir.Ptr {
		return m.pointersIn(p.object)[p.bits]
	}
	var word [8]byte
	copy(word[:t.Size()], p.object.Init[p.bits:])
	return cell{bits: int64(binary.LittleEndian.Uint64(word[:]))}
}

func (m *machine) store(p, x cell, t ir.Type) error {
	switch {
	case p.object.Space == ir.Constant:
		return fmt.Errorf("it writes %s", p.object.Name)
	case t != ir.Ptr:
		var word [8]byte
		binary.LittleEndian.PutUint64(word[:], uint64(x.bits))
		copy(p.object.Init[p.bits:], word[:t.Size()])
	case x.object == nil:
		delete(m.pointersIn(p.object), p.bits)
	default:
		m.pointersIn(p.object)[p.bits] = x
	}
	return nil
}

// freeze makes constant memory of o and of all that it points to.
func (m *machine) freeze(o *ir.Object, name string) error {
	switch {
	case m.freezing[o]:
		return errors.New("its pointers form a cycle")
	case o.Space == ir.Constant:
		return nil
	}
	if m.frozen += o.Size; m.frozen > maxTableBytes {
		return fmt.Errorf("it is larger than %d MiB", maxTableBytes>>20)
	}
	m.freezing[o] = true
	pointers := m.pointers[o]
	for _, offset := range slices.Sorted(maps.Keys(pointers)) {
		if err := m.freeze(pointers[offset].object, name); err != nil {
			return err
		}
		o.Relocs = append(o.Relocs, ir.Reloc{Offset: offset, Target: pointers[offset].object, Addend: pointers[offset].bits})
	}
	delete(m.freezing, o)
	o.Name, o.Space = name, ir.Constant
	return nil
}

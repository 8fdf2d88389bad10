package frontend

import (
	"go/ast"
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// In x + f() Go leaves open whether x is read before or after the call.
// go/ssa reads it before, and gc, which the CPU device runs, after: it makes
// all of a statement's calls first. This file puts each block in gc's order.

// statements lists a function's statements in the order that they begin.
type statements []ast.Node

// around returns the innermost statement that holds pos, or nil.
func (s statements) around(pos token.Pos) ast.Node {
	next, _ := slices.BinarySearchFunc(s, pos+1, func(n ast.Node, p token.Pos) int { return int(n.Pos() - p) })
	for _, n := range slices.Backward(s[:next]) {
		if pos < n.End() {
			return n
		}
	}
	return nil
}

// scheduler holds instructions back until their statement has made its calls.
type scheduler struct {
	done    []ssa.Instruction
	held    []ssa.Instruction
	isHeld  map[ssa.Instruction]bool
	filling map[*ssa.Alloc][]ssa.Instruction // held stores into each composite literal
}

func inGcOrder(b *ssa.BasicBlock, all statements) []ssa.Instruction {
	lastCall := map[ast.Node]int{}
	for i, instr := range b.Instrs {
		if _, ok := instr.(*ssa.Call); ok && instr.Pos().IsValid() {
			lastCall[all.around(instr.Pos())] = i
		}
	}
	if len(lastCall) == 0 {
		return b.Instrs
	}
	s := scheduler{isHeld: map[ssa.Instruction]bool{}, filling: map[*ssa.Alloc][]ssa.Instruction{}}
	until := 0 // the last call of the statement that is being held back
	for i, instr := range b.Instrs {
		if instr.Pos().IsValid() && len(s.held) == 0 {
			until = lastCall[all.around(instr.Pos())]
		}
		if i < until && mayWait(instr) && (len(s.held) > 0 || isRead(instr)) {
			s.hold(instr)
			continue
		}
		s.emit(instr)
		if i == until {
			s.release()
		}
	}
	return s.done
}

func isRead(instr ssa.Instruction) bool {
	op, ok := instr.(*ssa.UnOp)
	return ok && op.Op == token.MUL && op.Pos().IsValid()
}

// mayWait reports whether gc leaves instr until after the calls. Slicing and
// type assertions keep their place among them.
func mayWait(instr ssa.Instruction) bool {
	switch instr := instr.(type) {
	case *ssa.UnOp, *ssa.BinOp, *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Field, *ssa.Index,
		*ssa.Convert, *ssa.ChangeType, *ssa.SliceToArrayPointer, *ssa.MakeInterface, *ssa.DebugRef:
		return true
	case *ssa.Store:
		return literalOf(instr.Addr) != nil
	}
	return false
}

// literalOf returns the composite literal or list of variadic arguments that p points into, or nil.
func literalOf(p ssa.Value) *ssa.Alloc {
	switch p := p.(type) {
	case *ssa.FieldAddr:
		return literalOf(p.X)
	case *ssa.IndexAddr:
		return literalOf(p.X)
	case *ssa.Alloc:
		if p.Comment == "complit" || p.Comment == "slicelit" || p.Comment == "varargs" {
			return p
		}
	}
	return nil
}

func (s *scheduler) hold(instr ssa.Instruction) {
	s.held, s.isHeld[instr] = append(s.held, instr), true
	if store, ok := instr.(*ssa.Store); ok {
		s.filling[literalOf(store.Addr)] = append(s.filling[literalOf(store.Addr)], instr)
	}
}

// emit places instr after what it needs.
func (s *scheduler) emit(instr ssa.Instruction) {
	delete(s.isHeld, instr)
	for _, operand := range instr.Operands(nil) {
		if def, ok := (*operand).(ssa.Instruction); ok && s.isHeld[def] {
			s.emit(def)
		}
		if literal := literalOf(*operand); literal != nil && !onlyAddresses(instr, *operand) {
			stores := s.filling[literal]
			delete(s.filling, literal)
			s.emitHeld(stores)
		}
	}
	s.done = append(s.done, instr)
}

// onlyAddresses reports whether instr has no need of what p points to.
func onlyAddresses(instr ssa.Instruction, p ssa.Value) bool {
	switch instr := instr.(type) {
	case *ssa.FieldAddr, *ssa.IndexAddr, *ssa.DebugRef:
		return true
	case *ssa.Store:
		return instr.Val != p
	}
	return false
}

func (s *scheduler) emitHeld(instrs []ssa.Instruction) {
	for _, instr := range instrs {
		if s.isHeld[instr] {
			s.emit(instr)
		}
	}
}

func (s *scheduler) release() {
	s.emitHeld(s.held)
	s.held = nil
	clear(s.filling)
}

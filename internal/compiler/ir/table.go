package ir

// Class groups the operations that the verifier, the passes and the PTX writer treat alike. They
// count on the operands that are given here, so an operation that fits none exactly is Other.
type Class uint8

// The classes.
const (
	_            Class = iota
	Leaf               // no operands
	Structure          // names or chooses other values
	Arithmetic         // of two integers; the result's low bits follow from theirs alone
	Division           // of two integers; defined only after a check of the divisor
	Logic              // of two integers or Bools, bit by bit
	Shift              // of an integer by a count
	Extreme            // one of two integers
	HighProduct        // of two I32 or I64
	BitCount           // of one I32 or I64
	Compare            // two of anything but floats
	FloatCompare       // two floats
	Floating           // of floats of the result's type
	Conversion         // of one value
	Packed             // on parts of a register
	Half               // of 16-bit floats of the result's type
	Address            // a Ptr from the first operand
	Access             // a plain load or store, whose first operand is the pointer
	Atomic             // likewise, and Int is an Order
	Other              // passes know only its properties
)

// property is something that a pass may ask of an operation.
type property uint16

const (
	pure       property = 1 << iota // gives its result and does nothing else, so it may be moved, shared or dropped
	reads                           // reads memory, or a Range's position
	writes                          // changes one of those
	mayFault                        // may end the thread
	convergent                      // needs other threads at the same instruction
	asDeclared                      // has the Effect that its Asm states
	commutes                        // its two operands may change places
	pinned                          // means something only where it stands
	slow                            // not worth computing needlessly to save a branch
)

// operations is the one place that says what each operation is.
var operations = [opCount]struct {
	name       string
	class      Class
	properties property
}{
	OpInvalid:       {"invalid", Structure, pure},
	OpConst:         {"const", Leaf, pure},
	OpParam:         {"param", Leaf, pure},
	OpSpecial:       {"special", Leaf, pure},
	OpAddr:          {"addr", Leaf, pure},
	OpAlloca:        {"alloca", Structure, pure | pinned},
	OpPhi:           {"phi", Structure, pure | pinned},
	OpCopy:          {"copy", Structure, pure},
	OpSelect:        {"select", Structure, pure},
	OpExtract:       {"extract", Structure, pure},
	OpAdd:           {"add", Arithmetic, pure | commutes},
	OpSub:           {"sub", Arithmetic, pure},
	OpMul:           {"mul", Arithmetic, pure | commutes},
	OpSDiv:          {"sdiv", Division, pure | slow},
	OpUDiv:          {"udiv", Division, pure | slow},
	OpSRem:          {"srem", Division, pure | slow},
	OpURem:          {"urem", Division, pure | slow},
	OpAnd:           {"and", Logic, pure | commutes},
	OpOr:            {"or", Logic, pure | commutes},
	OpXor:           {"xor", Logic, pure | commutes},
	OpShl:           {"shl", Shift, pure},
	OpSShr:          {"sshr", Shift, pure},
	OpUShr:          {"ushr", Shift, pure},
	OpSMin:          {"smin", Extreme, pure | commutes},
	OpSMax:          {"smax", Extreme, pure | commutes},
	OpUMin:          {"umin", Extreme, pure | commutes},
	OpUMax:          {"umax", Extreme, pure | commutes},
	OpSMulHi:        {"smulhi", HighProduct, pure | commutes},
	OpUMulHi:        {"umulhi", HighProduct, pure | commutes},
	OpLeadingZeros:  {"leadingzeros", BitCount, pure},
	OpOnesCount:     {"onescount", BitCount, pure},
	OpReverseBits:   {"reversebits", BitCount, pure},
	OpEq:            {"eq", Compare, pure | commutes},
	OpNe:            {"ne", Compare, pure | commutes},
	OpSLt:           {"slt", Compare, pure},
	OpSLe:           {"sle", Compare, pure},
	OpULt:           {"ult", Compare, pure},
	OpULe:           {"ule", Compare, pure},
	OpFEq:           {"feq", FloatCompare, pure | commutes},
	OpFNe:           {"fne", FloatCompare, pure | commutes},
	OpFLt:           {"flt", FloatCompare, pure},
	OpFLe:           {"fle", FloatCompare, pure},
	OpFAdd:          {"fadd", Floating, pure | commutes},
	OpFSub:          {"fsub", Floating, pure},
	OpFMul:          {"fmul", Floating, pure | commutes},
	OpFDiv:          {"fdiv", Floating, pure | slow},
	OpFMin:          {"fmin", Floating, pure | commutes},
	OpFMax:          {"fmax", Floating, pure | commutes},
	OpCopysign:      {"copysign", Floating, pure},
	OpFMA:           {"fma", Floating, pure},
	OpFNeg:          {"fneg", Floating, pure},
	OpFAbs:          {"fabs", Floating, pure},
	OpSqrt:          {"sqrt", Floating, pure | slow},
	OpFloor:         {"floor", Floating, pure},
	OpCeil:          {"ceil", Floating, pure},
	OpTrunc:         {"trunc", Floating, pure},
	OpRoundEven:     {"roundeven", Floating, pure},
	OpRounded:       {"rounded", Floating, pure},
	OpSExt:          {"sext", Conversion, pure},
	OpZExt:          {"zext", Conversion, pure},
	OpNarrow:        {"narrow", Conversion, pure},
	OpSToF:          {"stof", Conversion, pure},
	OpUToF:          {"utof", Conversion, pure},
	OpFToS:          {"ftos", Conversion, pure},
	OpFToU:          {"ftou", Conversion, pure},
	OpFConv:         {"fconv", Conversion, pure},
	OpBitcast:       {"bitcast", Conversion, pure},
	OpToFloat16s:    {"tofloat16s", Packed, pure},
	OpToBFloat16s:   {"tobfloat16s", Packed, pure},
	OpPermute:       {"permute", Packed, pure},
	OpRotate:        {"rotate", Packed, pure},
	OpDot4:          {"dot4", Packed, pure},
	OpDistance4:     {"distance4", Packed, pure | commutes},
	OpMin2:          {"min2", Packed, pure | commutes},
	OpMax2:          {"max2", Packed, pure | commutes},
	OpWarpReduce:    {"warpreduce", Other, convergent},
	OpHalfAdd:       {"halfadd", Half, pure},
	OpHalfSub:       {"halfsub", Half, pure},
	OpHalfMul:       {"halfmul", Half, pure},
	OpHalfFMA:       {"halffma", Half, pure},
	OpHalfMin:       {"halfmin", Half, pure},
	OpHalfMax:       {"halfmax", Half, pure},
	OpOffset:        {"offset", Address, pure},
	OpElem:          {"elem", Address, pure},
	OpLoad:          {"load", Access, reads},
	OpLoadVector:    {"loadvector", Access, reads},
	OpStore:         {"store", Access, writes},
	OpStoreVector:   {"storevector", Access, writes},
	OpLoadParam:     {"loadparam", Other, reads},
	OpCopied:        {"copied", Other, writes},
	OpAtomicLoad:    {"atomicload", Atomic, reads | writes},
	OpAtomicStore:   {"atomicstore", Atomic, reads | writes},
	OpAtomicAdd:     {"atomicadd", Atomic, reads | writes},
	OpAtomicMin:     {"atomicmin", Atomic, reads | writes},
	OpAtomicMax:     {"atomicmax", Atomic, reads | writes},
	OpAtomicUMin:    {"atomicumin", Atomic, reads | writes},
	OpAtomicUMax:    {"atomicumax", Atomic, reads | writes},
	OpAtomicAnd:     {"atomicand", Atomic, reads | writes},
	OpAtomicOr:      {"atomicor", Atomic, reads | writes},
	OpAtomicXor:     {"atomicxor", Atomic, reads | writes},
	OpAtomicSwap:    {"atomicswap", Atomic, reads | writes},
	OpAtomicCAS:     {"atomiccas", Atomic, reads | writes},
	OpAtomicAddHalf: {"atomicaddhalf", Atomic, reads | writes},
	OpCopyAsync:     {"copyasync", Other, reads | writes},
	OpCloseCopies:   {"closecopies", Other, writes},
	OpAwaitCopies:   {"awaitcopies", Other, writes},
	OpGridBarrier:   {"gridbarrier", Other, reads | writes | convergent | mayFault},
	OpBarrier:       {"barrier", Other, reads | writes | convergent},
	OpAsm:           {"asm", Other, asDeclared},
	OpCheck:         {"check", Other, mayFault},
	OpReport:        {"report", Other, writes},
	OpTile:          {"tile", Other, reads | writes | mayFault},
	OpPoll:          {"poll", Other, mayFault},
	OpPrint:         {"print", Other, writes},
	OpArguments:     {"arguments", Other, reads},
	OpReturn:        {"return", Other, writes},
	OpRangeBegin:    {"rangebegin", Other, writes},
	OpRangeNext:     {"rangenext", Other, writes},
	OpRangeIndex:    {"rangeindex", Other, reads},
	OpCall:          {"call", Other, reads | writes | mayFault},
	OpRefuse:        {"refuse", Other, mayFault},
}

func (op Op) String() string { return operations[op].name }

// Class returns op's class.
func (op Op) Class() Class { return operations[op].class }

func (op Op) has(p property) bool { return operations[op].properties&p != 0 }

// IsInteger reports whether op computes an integer, or a Bool, from others of its type.
func (op Op) IsInteger() bool {
	switch op.Class() {
	case Arithmetic, Division, Logic, Shift, Extreme, HighProduct, BitCount:
		return true
	}
	return false
}

// IsCompare reports whether op compares two values.
func (op Op) IsCompare() bool { return op.Class() == Compare || op.Class() == FloatCompare }

// IsAtomic reports whether op is an atomic operation.
func (op Op) IsAtomic() bool { return op.Class() == Atomic }

// Commutes reports whether op's two operands may change places.
func (op Op) Commutes() bool { return op.has(commutes) }

// IsSlow reports whether op takes many instructions.
func (op Op) IsSlow() bool { return op.has(slow) }

// Effect says what v does besides giving its result. A fault counts as a write,
// and an operation that the table does not describe may do anything.
func (v *Value) Effect() Effect {
	switch op := v.Op; {
	case op.has(pure):
		return Pure
	case op.has(asDeclared):
		return v.Asm.Effect
	case op.has(convergent):
		return Syncs
	case op.has(writes | mayFault):
		return Writes
	case op.has(reads):
		return Reads
	}
	return Syncs
}

// Floats reports whether v depends on its arguments alone, and so may be
// computed anywhere that they are available.
func (v *Value) Floats() bool { return v.Effect() == Pure && !v.Op.has(pinned) }

// IsFence reports whether v may order its thread's accesses as other blocks see them.
func (v *Value) IsFence() bool {
	return v.Op == OpAsm && v.Effect() == Writes && !v.Asm.Call && !v.Asm.Idles || v.Op == OpGridBarrier || v.Op.IsAtomic() && v.Int == SeqCst || v.Op == OpCall
}

// ReadsHardware reports whether v is hand-written PTX whose result may follow from more than its operands, as a lane's number does.
func (v *Value) ReadsHardware() bool {
	return v.Op == OpAsm && !v.Asm.Call && v.Type != Void && (len(v.Args) == 0 || v.Asm.Names("%"))
}

// IsCall reports whether v calls one of the kernel's Callees.
func (v *Value) IsCall() bool { return v.Op == OpAsm && v.Asm.Call }

// OnlyReads reports whether v is a call that does not write through its argument i.
func (v *Value) OnlyReads(i int) bool { return v.IsCall() && v.Asm.Written>>min(i, 63)&1 == 0 }

// ComparesIntegers reports whether v is a comparison of two integers.
func (v *Value) ComparesIntegers() bool { return v.Op.Class() == Compare && v.Args[0].Type.IsInt() }

package ir

import (
	"cmp"
	"slices"
	"strings"
)

// Op says what a Value computes.
type Op uint8

// The operations, in no order that matters. Each has a row in table.go.
// Operands have the result's type unless a comment says otherwise.
const (
	OpInvalid Op = iota

	// Leaves belong to no block and are made by the methods of Func.
	OpConst   // Int holds the bits; the only Ptr constant is nil
	OpParam   // Int is the offset in the argument block
	OpSpecial // Int is a Special; I64
	OpAddr    // the address of Object, which is not Local

	OpAlloca // the address of the Local Object; its contents start undefined
	OpPhi    // one argument for each of the block's Preds
	OpCopy   // left by ReplaceWith until Compact
	OpSelect // (Bool, then, else)

	OpAdd
	OpSub
	OpMul
	OpSDiv // the front end checks for zero; the least value over -1 wraps
	OpUDiv
	OpSRem
	OpURem
	OpAnd // And, Or and Xor take Bool too
	OpOr
	OpXor
	OpShl // a shift's count is unsigned, of any integer type
	OpSShr
	OpUShr
	OpSMin
	OpSMax
	OpUMin
	OpUMax
	OpSMulHi // this and the next four take I32 or I64
	OpUMulHi
	OpLeadingZeros
	OpOnesCount
	OpReverseBits

	OpEq // Eq and Ne take integers, Bool or Ptr
	OpNe
	OpSLt
	OpSLe
	OpULt
	OpULe
	OpFEq
	OpFNe // true for NaN
	OpFLt
	OpFLe

	OpFAdd
	OpFSub
	OpFMul
	OpFDiv
	OpFMin // NaN wins, as in Go's min
	OpFMax
	OpCopysign // (magnitude, sign)
	OpFMA
	OpFNeg
	OpFAbs
	OpSqrt
	OpFloor
	OpCeil
	OpTrunc
	OpRoundEven
	OpRounded // its argument, which must not be fused into a sum

	OpSExt
	OpZExt // from Bool too
	OpNarrow
	OpSToF
	OpUToF
	OpFToS
	OpFToU
	OpFConv
	OpBitcast // between an integer and a float or Ptr of its size

	// Instructions of the GPU on parts of a register. Only the last passes make any but the first two.
	OpToFloat16s  // (F32, F32): an I32 with both rounded to binary16, the first in its low half
	OpToBFloat16s // likewise, to bfloat16
	OpPermute     // (x, y) of at most 32 bits, as is the result: Int selects among their bytes, as for PTX's prmt
	OpRotate      // (I32 or I64, I32): left, by the count modulo the width, which for I64 is a constant
	OpDot4        // (x, y, I32): plus the products of their four bytes; Int has bit 0 if x's are signed, bit 1 if y's are
	OpDistance4   // (x, y): the absolute differences of their four unsigned bytes; I32
	OpMin2        // (I32, I32): of each half; all four are below 256
	OpMax2
	OpWarpReduce // (I32 or I64): the operation Op(Int) over all 32 lanes

	// Arithmetic on a 16-bit float in an I16, or on two in an I32. Int is their HalfFormat.
	OpHalfAdd
	OpHalfSub
	OpHalfMul
	OpHalfFMA
	OpHalfMin // as OpFMin
	OpHalfMax

	OpOffset // (Ptr) plus Int bytes
	OpElem   // (Ptr, I64 or signed I32) plus index*Int bytes; Len is the array's length, 0 for a slice
	OpLoad   // (Ptr)
	OpStore  // (Ptr, value)

	OpLoadVector  // (Ptr): a Tuple of Len adjacent values of Type(Int), aligned as a whole
	OpStoreVector // (Ptr, values...)
	OpLoadParam   // (I64): the scalar at that offset in the argument block
	OpCopied      // (Ptr, Ptr): says that the Int bytes at the first have just been copied to the second
	OpExtract     // (Tuple): result number Int

	// Atomics work on 4 or 8 bytes in any space, and return the old value. Int is an Order.
	OpAtomicLoad  // (Ptr)
	OpAtomicStore // (Ptr, value); Void
	OpAtomicAdd   // integers and floats
	OpAtomicMin   // signed integers and floats
	OpAtomicMax
	OpAtomicUMin
	OpAtomicUMax
	OpAtomicAnd
	OpAtomicOr
	OpAtomicXor
	OpAtomicSwap
	OpAtomicCAS // (Ptr, old, new); integers only

	OpAtomicAddHalf // (Ptr, I16); Len is its HalfFormat

	OpCopyAsync   // (Ptr, Ptr): starts to copy Int bytes, aligned, from the second in global memory to the first in shared
	OpCloseCopies // makes a group of the copies that are in none yet
	OpAwaitCopies // waits for all but the last Int groups

	OpBarrier
	OpGridBarrier // (Ptr): the barrier's own 8 bytes of shared memory; exits if the launch has faulted
	OpAsm         // see Asm; Void, its one result's type, or Tuple
	OpCheck       // (Bool, up to two I64 for the message, or those of Site's items, then Index's I32 or I64 counters): faults at Site unless true
	OpPrint       // (I64...): the words that Site's items need
	OpReport      // (up to two I64): records a fault at Site, and goes on
	OpTile        // see TileOp
	OpPoll        // exits if the launch has faulted; it looks only now and then, unless Int is EveryTime

	OpArguments // a called function's, as a Tuple of its Params; first in its entry
	OpReturn    // (results...): last in a block of a called function

	// A Range loop has this shape, and leaves only through the header:
	//
	//	before: r = RangeBegin(n)     or RangeBegin(w, h); I64 extents, a Tuple; Int as for EachThread
	//	header: if RangeNext(r) then body else exit
	//	body:   i = RangeIndex(r)     Int is the axis; jump header
	OpRangeBegin
	OpRangeNext
	OpRangeIndex

	// The front end's own, gone when it has finished. Int indexes a table of its own.
	OpCall   // any arguments; Void or Tuple
	OpRefuse // any type

	opCount
)

// EveryTime is the Int of an OpPoll that always looks.
const EveryTime = 1

// Order is an atomic operation's memory order and scope.
type Order = int64

// The memory orders. Their scope is the device, unless they name another.
const (
	Relaxed Order = iota
	SeqCst
	RelaxedSystem
	Unread // of an update in shared memory that nothing reads before the next barrier, so that it may be made in parts
)

// HalfFormat is a kind of 16-bit float.
type HalfFormat = int64

// The formats.
const (
	Float16 HalfFormat = iota
	BFloat16
)

// Special is a quantity that the hardware gives each thread. Add 1 for Y and 2 for Z.
type Special int64

// The special quantities.
const (
	ThreadIdx     Special = 0
	BlockIdx      Special = 3
	BlockDim      Special = 6
	GridDim       Special = 9
	DynamicShared Special = 12 // the launch's SharedBytes
)

// Effect says what an Asm does besides giving its results.
type Effect uint8

// The effects, each of which includes those before it.
const (
	Pure   Effect = iota
	Reads         // reads memory
	Writes        // writes or fences memory
	Syncs         // works together with other threads of the warp or block
)

// Asm is PTX written by hand. In Template $0, $1 and so on name the results,
// then the arguments. A Bool is a .pred, a smaller integer a .b32 whose upper
// bits are undefined, and a Ptr a generic address.
type Asm struct {
	Template string
	Results  []Type
	Effect   Effect
	Idles    bool // it only takes time, and orders nothing
	InPlace  bool // each result may share its register with the argument that has its index

	Since Target            // the oldest that takes Template
	Newer [SM90a + 1]string // where set, replaces Template from that target on

	// Call says that Template is the name of one of the kernel's Callees, which passes treat alike.
	// It has no atomic, barrier or fence, and neither keeps nor follows a pointer in the caller's
	// memory. Written has a bit for each argument that it may write through; the last is for all the rest.
	Call    bool
	Written uint64
}

// For returns the template for a target.
func (a *Asm) For(target Target) string {
	text := a.Template
	for _, newer := range a.Newer[:target+1] {
		text = cmp.Or(newer, text)
	}
	return text
}

// Names reports whether any of the templates holds text.
func (a *Asm) Names(text string) bool {
	return slices.ContainsFunc(Targets, func(t Target) bool { return strings.Contains(a.For(t), text) })
}

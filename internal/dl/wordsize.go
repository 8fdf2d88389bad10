//go:build 386 || arm || mips || mipsle

package dl

// The compiler's complaint about this line is the message.
const _ int = "gouda needs a 64-bit target, as CUDA does"

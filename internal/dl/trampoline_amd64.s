//go:build (linux || windows) && !nogpu

#include "go_asm.h"
#include "textflag.h"

GLOBL ·trampolineAddress(SB), NOPTR|RODATA, $8
DATA ·trampolineAddress(SB)/8, $trampoline<>(SB)

// trampoline is a C function of a *request. It serves both conventions: the
// plan leaves unset the registers that a convention does not read. The frame
// is the image and then request.wide, padded to keep SP a multiple of 16.
TEXT trampoline<>(SB), NOSPLIT, $656-0
#ifdef GOOS_windows
	MOVQ CX, DI
#endif
	MOVQ request_wide(DI), AX
	MOVQ AX, const_imageSize(SP)
	MOVQ request_args(DI), SI
	MOVQ request_plan(DI), DI
	MOVQ plan_function(DI), R10
	MOVQ (plan_moves+8)(DI), CX
	MOVQ plan_moves(DI), DI
	MOVQ SP, R11
	TESTQ CX, CX
	JEQ call

move:
	MOVLQSX move_from(DI), DX
	TESTQ DX, DX
	JMI address
	MOVQ (SI)(DX*1), AX

store:
	MOVLQSX move_to(DI), DX
	MOVQ AX, (R11)(DX*1)
	ADDQ $move__size, DI
	DECQ CX
	JNE move

call:
	MOVQ (const_imageInts+0)(SP), DI
	MOVQ (const_imageInts+8)(SP), SI
	MOVQ (const_imageInts+16)(SP), DX
	MOVQ (const_imageInts+24)(SP), CX
	MOVQ (const_imageInts+32)(SP), R8
	MOVQ (const_imageInts+40)(SP), R9
	MOVQ (const_imageFloats+0)(SP), X0
	MOVQ (const_imageFloats+8)(SP), X1
	MOVQ (const_imageFloats+16)(SP), X2
	MOVQ (const_imageFloats+24)(SP), X3
	MOVQ (const_imageFloats+32)(SP), X4
	MOVQ (const_imageFloats+40)(SP), X5
	MOVQ (const_imageFloats+48)(SP), X6
	MOVQ (const_imageFloats+56)(SP), X7
	CALL R10
	MOVQ const_imageSize(SP), CX
	TESTQ CX, CX
	JEQ done
	MOVQ AX, (CX)

done:
	RET

address:
	MOVQ R11, AX
	SUBQ DX, AX
	JMP store

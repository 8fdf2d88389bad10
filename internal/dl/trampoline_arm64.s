//go:build (linux || windows) && !nogpu

#include "go_asm.h"
#include "textflag.h"

GLOBL ·trampolineAddress(SB), NOPTR|RODATA, $8
DATA ·trampolineAddress(SB)/8, $trampoline<>(SB)

// trampoline is a C function of a *request. It makes its own frame, because Go
// would keep the link register where C expects the first stack argument. The
// frame is the image, the link register and request.wide.
TEXT trampoline<>(SB), NOSPLIT|NOFRAME, $0-0
	SUB  $(const_imageSize+16), RSP
	MOVD RSP, R9
	MOVD R30, const_imageSize(R9)
	MOVD request_wide(R0), R1
	MOVD R1, (const_imageSize+8)(R9)
	MOVD request_args(R0), R1
	MOVD request_plan(R0), R0
	MOVD plan_function(R0), R10
	MOVD (plan_moves+8)(R0), R2
	MOVD plan_moves(R0), R0
	CBZ  R2, call

move:
	MOVW move_from(R0), R3
	TBNZ $63, R3, address
	MOVD (R1)(R3), R4

store:
	MOVW move_to(R0), R3
	MOVD R4, (R9)(R3)
	ADD  $move__size, R0
	SUB  $1, R2
	CBNZ R2, move

call:
	LDP   (const_imageInts+0)(R9), (R0, R1)
	LDP   (const_imageInts+16)(R9), (R2, R3)
	LDP   (const_imageInts+32)(R9), (R4, R5)
	LDP   (const_imageInts+48)(R9), (R6, R7)
	FLDPD (const_imageFloats+0)(R9), (F0, F1)
	FLDPD (const_imageFloats+16)(R9), (F2, F3)
	FLDPD (const_imageFloats+32)(R9), (F4, F5)
	FLDPD (const_imageFloats+48)(R9), (F6, F7)
	CALL  (R10)
	MOVD  RSP, R9
	MOVD  (const_imageSize+8)(R9), R1
	CBZ   R1, done
	MOVD  R0, (R1)

done:
	MOVD const_imageSize(R9), R30
	ADD  $(const_imageSize+16), RSP
	RET

address:
	SUB R3, R9, R4
	B   store

#include "textflag.h"

// func callSite(stop uintptr) uint64
TEXT ·callSite(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ	stop+0(FP), SI
	MOVQ	$0x9e3779b97f4a7c15, DX
	XORL	AX, AX
	MOVQ	BP, CX

frame:
	MOVQ	8(CX), BX
	CMPQ	BX, SI
	JEQ	done
	ADDQ	BX, AX
	IMULQ	DX, AX
	MOVQ	(CX), CX
	TESTQ	CX, CX
	JNZ	frame

done:
	MOVQ	AX, ret+8(FP)
	RET

#include "textflag.h"

// func callSite() uint64
TEXT ·callSite(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ	$0x9e3779b97f4a7c15, DX
	XORL	AX, AX
	MOVQ	BP, CX

frame:
	ADDQ	8(CX), AX
	IMULQ	DX, AX
	MOVQ	(CX), CX
	TESTQ	CX, CX
	JNZ	frame
	MOVQ	AX, ret+0(FP)
	RET

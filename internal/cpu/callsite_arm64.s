#include "textflag.h"

// func callSite(stop uintptr) uint64
TEXT ·callSite(SB), NOSPLIT|NOFRAME, $0-16
	MOVD	stop+0(FP), R4
	MOVD	$0x9e3779b97f4a7c15, R2
	MOVD	ZR, R0
	MOVD	R29, R1

frame:
	MOVD	8(R1), R3
	CMP	R3, R4
	BEQ	done
	ADD	R3, R0
	MUL	R2, R0
	MOVD	(R1), R1
	CBNZ	R1, frame

done:
	MOVD	R0, ret+8(FP)
	RET

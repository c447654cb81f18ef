#include "textflag.h"

// func returnAddress(depth int) uintptr
TEXT ·returnAddress(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ depth+0(FP), CX
	MOVQ BP, AX

up:
	TESTQ AX, AX
	JZ    done
	TESTQ CX, CX
	JZ    found
	MOVQ  0(AX), AX
	DECQ  CX
	JMP   up

found:
	MOVQ 8(AX), AX

done:
	MOVQ AX, ret+8(FP)
	RET

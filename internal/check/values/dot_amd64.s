//go:build !noasm

#include "textflag.h"

TEXT ·dot(SB), NOSPLIT, $0-56
	MOVQ  x_base+0(FP), SI
	MOVQ  x_len+8(FP), CX
	MOVQ  y_base+24(FP), DI
	XORPS X0, X0
	XORQ  AX, AX

next:
	CMPQ  AX, CX
	JGE   done
	MOVSD (SI)(AX*8), X1
	MULSD (DI)(AX*8), X1
	ADDSD X1, X0
	INCQ  AX
	JMP   next

done:
	MOVSD X0, sum+48(FP)
	RET

#include "textflag.h"

GLOBL ·tracebackAddress(SB), NOPTR, $8
DATA ·tracebackAddress(SB)/8, $·traceback(SB)

// void traceback(struct { uintptr_t context, sigContext, *buf, max; } *arg), as runtime.SetCgoTraceback describes it.
TEXT ·traceback(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ	16(DI), DX
	MOVQ	$0, (DX)
	MOVQ	(TLS), AX
	TESTQ	AX, AX
	JNZ	done	// The thread is Go's, which knows its stack.
	MOVQ	8(DI), AX
	TESTQ	AX, AX
	JZ	done

	// With no loop under way, the answer is the interrupted instruction, as it is without this function.
	MOVQ	168(AX), AX	// ucontext_t's RIP
	MOVQ	AX, (DX)
	MOVQ	$0, 8(DX)
	LEAQ	·blamed(SB), SI
	CMPQ	(SI), $0
	JEQ	done
	MOVQ	24(DI), CX
	CMPQ	CX, $32	// stackWords
	JLT	done
	MOVQ	DX, DI
	MOVQ	$32, CX
	REP;	MOVSQ
done:
	RET

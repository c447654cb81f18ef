package opencl

import (
	"fmt"
	"strings"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// helper adds a definition to the top of the source, once. In its text, NAME and each first of a pair is replaced.
func (p *printer) helper(name, text string, pairs ...string) {
	if !p.defined[name] {
		p.defined[name] = true
		p.helpers.WriteString(strings.NewReplacer(append([]string{"NAME", name}, pairs...)...).Replace(text))
	}
}

// across returns the name of a function that tests any or all lanes of a mask, by folding it in halves.
func (p *printer) across(op ir.Op, mask ir.Type) string {
	t, fold := p.exactName(mask), map[ir.Op]string{ir.AnyLane: "|", ir.AllLanes: "&"}[op]
	name, rest := fmt.Sprintf("nu_%v_%s", op, t), "(m.lo "+fold+" m.hi) < 0"
	if mask.Lanes > 2 {
		rest = p.across(op, ir.Type{Kind: mask.Kind, Lanes: mask.Lanes / 2}) + "(m.lo " + fold + " m.hi)"
	}
	p.helper(name, "static inline bool NAME("+t+" m) { return "+rest+"; }\n")
	return name
}

// Drivers build their convert_ functions from scalar ones, which does not always optimise away.
const convertHelper = `#ifdef __clang__
#define NAME(type, x) __builtin_convertvector(x, type)
#else
#define NAME(type, x) convert_##type(x)
#endif
`

// OpenCL's own prefetch needs a valid address, and drivers ignore it.
const prefetchHelper = `#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define NAME(p) __builtin_prefetch((const void *)(size_t)(p))
#else
#define NAME(p)
#endif
`

const hasHelper = `#ifdef __has_builtin
#define NAME(name) __has_builtin(name)
#else
#define NAME(name) 0
#endif
`

// narrowSwapHelper swaps part of the aligned word that holds it.
const narrowSwapHelper = `static inline NARROW NAME(SPACE NARROW *p, NARROW want, NARROW next) {
	uint at = (size_t)p & 3, field = (uint)(NARROW)~0U << 8 * at, guess = (uint)want << 8 * at;
	for (;;) {
		uint seen = atomic_cmpxchg((SPACE uint *)((SPACE uchar *)p - at), guess, (guess & ~field) | (uint)next << 8 * at);
		if (seen == guess || (seen & field) != (guess & field)) return (NARROW)(seen >> 8 * at);
		guess = seen;
	}
}
`

// logRoomHelper returns where an entry of n words goes in the log, or 0 if that is full.
const logRoomHelper = `static uint NAME(volatile global ulong *prints, uint n) {
	volatile global uint *head = (volatile global uint *)prints;
	uint at = atomic_add(head + 1, 0U) ? WORDS : atomic_add(head, n) + 1;
	if (at + n < WORDS) return at;
	atomic_xchg(head + 1, 1U);
	return 0;
}
`

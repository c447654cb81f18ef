package opencl

import (
	"fmt"
	"strings"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// A CPU's driver gives each part of a grid to whichever thread asks first. Data
// that one core left in its cache then goes to another in the next launch, which
// is three times slower where the cores share no cache. So the grid has only a
// work-item for each compute unit, and those share out the tiles themselves.
//
// The tiles are cut into a home for each work-item, and a home into runs. A
// work-item claims the runs of its processor's home from the front, then what
// is left of the others from the back. None ever waits for another. A result
// depends only on a tile's number, never on who ran it.
//
// Each home has a counter on a cache line of its own: claims from the front in
// the low half, from the back in the high. Its owner stands beside it. The first
// line counts the work-items that have ended, and the last of them clears the counters.
const cursorHelper = `typedef struct { ulong tile, end; uint home, homes, tried; } nu_cursor;
static inline uint nu_home(volatile global uint *claims) {
	uint home = get_global_id(0);
#if defined(__x86_64__) && defined(__linux__)
	// Linux keeps the processor's number as the limit of this segment. Without it, lsl changes nothing.
	__asm__ volatile("lsl %1, %0" : "+r"(home) : "r"(0x7b) : "cc");
	return home & 0xfff;
#else
	// A thread is known by its stack, and mostly stays on one processor.
	uint thread = (size_t)&home >> 18 | 1 << 31;
	for (uint h = 0; h < get_global_size(0); h++) {
		uint owner = atomic_cmpxchg(claims + 32 * (h + 1) + 1, 0, thread);
		if (owner == 0 || owner == thread) return h;
	}
	atomic_xchg(claims + 32 * (home + 1) + 1, thread);
	return home;
#endif
}
static inline bool NAME(nu_cursor *c, volatile global uint *claims, ulong tiles) {
	if (++c->tile < c->end) return true;
	if (!c->homes) return false;
	uint homes = c->homes, runs = tiles < 64 * homes ? (tiles + homes - 1) / homes : 64;
	while (c->tried < homes) {
		uint home = (c->home + c->tried) % homes, seen = atomic_add(claims + 32 * (home + 1), c->tried ? 0x10000 : 1);
		uint front = seen & 0xffff, back = seen >> 16, run = home * runs + (c->tried ? runs - 1 - back : front);
		if (front + back >= runs) {
			c->tried++;
			continue;
		}
		c->tile = run * tiles / (homes * runs);
		c->end = (run + 1) * tiles / (homes * runs);
		if (c->tile < c->end) return true;
	}
	if (atomic_inc(claims) == homes - 1) {
		for (uint line = 0; line <= homes; line++) atomic_xchg(claims + 32 * line, 0);
	}
	return false;
}
`

// eachClaimed prints a loop over the iterations that its work-item claims.
func (p *printer) eachClaimed(s *ir.Stmt, depth int) {
	p.line(depth, "while (nu_next_tile(&cursor, claims, %s)) {", p.bare(s.Args[1]))
	p.line(depth+1, "const ulong %s = cursor.tile;", p.variable(s.Var))
	p.stmts(s.Body, depth+1)
	p.line(depth, "}")
}

// entryHelper is for the entry that plan.Step describes. The tiles' function is compiled only once, for it and the kernel,
// as long as it does not ask about the grid: PoCL inlines whatever does.
// OpenCL C has no pointers to functions, so the entry's address is that of a variable with the same name for the linker.
// No launch has three dimensions, but PoCL drops a function that the kernel does not call.
const entryHelper = `#ifdef NU_CALLABLE
#define NU_APART __attribute__((noinline))
#define NAME(entry) extern constant uchar entry##_code __asm__(#entry); \
	if (get_work_dim() == 2) { *(volatile global ulong *)claims = (ulong)&entry##_code; return; } \
	if (get_work_dim() == 3) entry((const ulong *)(ulong)claims, get_global_id(0), get_global_id(1));
#else
#define NU_APART
#define NAME(entry)
#endif
`

// callers prints the two ways into the function that runs a CPU's tiles: its entry, and the kernel. The last param is the claims.
func (p *printer) callers(name string, params []string) {
	p.helper("nu_next_tile", cursorHelper)
	p.helper("NU_REVEAL", entryHelper)
	words := max(len(p.module.Words), 1)
	names, unpacked := []string{"words"}, []string{"*(const nu_words *)a"}
	if p.module.Indirect {
		unpacked[0] = "(global const ulong *)(ulong)a"
	}
	for i, param := range params[1 : len(params)-1] {
		names, unpacked = append(names, param[strings.LastIndexAny(param, "* ")+1:]), append(unpacked, fmt.Sprintf("(global void *)a[%d]", words+i))
	}
	p.line(0, "NU_APART void %[1]s_entry(const ulong *a, ulong first, ulong end) { %[1]s_tiles(%[2]s, 0, (nu_cursor){first - 1, end}); }", name, strings.Join(unpacked, ", "))
	p.start(name, params)
	p.line(1, "NU_REVEAL(%s_entry)", name)
	p.line(1, "%s_tiles(%s, claims, (nu_cursor){0, 0, nu_home(claims), get_global_size(0)});", name, strings.Join(names, ", "))
	p.line(0, "}")
}

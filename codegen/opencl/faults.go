package opencl

import "github.com/nugo-gpu/nugo/internal/ir"

// fault prints the report of a failed check. A CPU's work-item only notes it, since
// the code that reports it, or a call to that, would take registers from the loop around it.
func (p *printer) fault(s *ir.Stmt, depth int) {
	p.helper("nu_fault", faultHelper)
	call := "nu_fault(faults"
	if p.module.ForCPU {
		p.helper("nu_note_fault", noteHelper)
		call = "nu_note_fault(lowest"
	}
	p.line(depth, "%s, %s, %d, %s);", call, p.bare(s.Args[0]), s.ID, p.list(s.Args[1:]))
}

// withLowestFault prints a CPU's kernel through body, and then the report of the lowest fault that it noted.
func (p *printer) withLowestFault(list []*ir.Stmt, body func()) {
	if !ir.Does(list, ir.Fault) {
		body()
		return
	}
	p.line(1, "volatile ulong lowest[4] = {~0UL, 0, 0, 0};")
	body()
	p.line(1, "if (lowest[0] != ~0UL) nu_fault(faults, lowest[0], lowest[1], lowest[2], lowest[3]);")
}

const noteHelper = `static inline void NAME(volatile private ulong *lowest, ulong iteration, ulong check, ulong x, ulong y) {
	if (iteration < lowest[0]) lowest[0] = iteration, lowest[1] = check, lowest[2] = x, lowest[3] = y;
}
`

const rarelyHelper = `#ifdef __clang__
#define NAME(x) __builtin_expect(x, 0)
#else
#define NAME(x) (x)
#endif
`

// faultHelper fills the buffer that plan.DecodeFault reads.
const faultHelper = `static void NAME(volatile global ulong *faults, ulong iteration, ulong check, ulong x, ulong y) {
#ifdef cl_khr_int64_base_atomics
	for (int k = 0; k < 9; k++) {
		ulong part = iteration << 16 | (k == 0 ? check : (k < 5 ? x : y) >> 16 * ((k - 1) & 3) & 0xffff);
		ulong guess = ~0UL;
		for (ulong seen; part < guess && (seen = atom_cmpxchg(faults + k, guess, part)) != guess;) guess = seen;
		if (guess < part) return;
	}
#else
	volatile global uint *halves = (volatile global uint *)faults;
	for (bool done = false; !done;) {
		if (atomic_cmpxchg(halves + 18, ~0U, 0U) == ~0U) {
			bool lowest = iteration < upsample(atomic_add(halves + 1, 0U), atomic_add(halves, 0U)) >> 16;
			for (int k = 0; k < 9 && lowest; k++) {
				ulong part = iteration << 16 | (k == 0 ? check : (k < 5 ? x : y) >> 16 * ((k - 1) & 3) & 0xffff);
				atomic_xchg(halves + 2 * k, (uint)part);
				atomic_xchg(halves + 2 * k + 1, (uint)(part >> 32));
			}
			mem_fence(CLK_GLOBAL_MEM_FENCE);
			atomic_xchg(halves + 18, ~0U);
			done = true;
		}
	}
#endif
}
`

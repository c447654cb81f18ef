package opencl

import "github.com/nugo-gpu/nugo/internal/ir"

// fault prints the report of a failed check or, if that is deferred, its noting.
func (p *printer) fault(s *ir.Stmt, depth int) {
	p.helper("nu_fault", faultHelper)
	call := "nu_fault(faults"
	if s.Manner == ir.Deferred {
		p.helper("nu_note_fault", noteHelper)
		call = "nu_note_fault(lowest"
	}
	p.line(depth, "%s, %s, %d, %s);", call, p.bare(s.Args[0]), s.ID, p.list(s.Args[1:]))
}

// withLowestFault prints a kernel's body, and then the report of the lowest fault that it noted.
func (p *printer) withLowestFault(list []*ir.Stmt) {
	if !ir.Contains(list, func(s *ir.Stmt) bool { return s.Manner == ir.Deferred }) {
		p.stmts(list, 1)
		return
	}
	p.line(1, "volatile ulong lowest[4] = {~0UL, 0, 0, 0};")
	p.stmts(list, 1)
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
	for (int k = 0; k < 144; k++) {
		uint part = (uint)iteration << 1 | (uint)(k < 64 ? x >> k : k < 128 ? y >> (k - 64) : check >> (k - 128)) & 1;
		if (atomic_min((volatile global uint *)(faults + 10) + k, part) < part) return;
	}
#endif
}
`

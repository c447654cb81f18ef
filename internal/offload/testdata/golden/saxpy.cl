// ---- cpu
// golden.Saxpy at saxpy.go:6
#pragma OPENCL FP_CONTRACT OFF
typedef struct { ulong w[9]; } nu_words;
typedef struct { ulong tile, end; uint home, tried; } nu_cursor;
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
static inline bool nu_next_tile(nu_cursor *c, volatile global uint *claims, ulong tiles) {
	if (++c->tile < c->end) return true;
	uint homes = get_global_size(0), runs = tiles < 64 * homes ? (tiles + homes - 1) / homes : 64;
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
static inline long nu_max_long(long a, long b) { return a > b ? a : b; }
static inline long nu_min_long(long a, long b) { return a < b ? a : b; }
typedef float16 __attribute__((aligned(4))) nu_loose_float16;
static inline float16 nu_load_global_float16(global uchar *p) {
	return *(global nu_loose_float16 *)p;
}
static inline void nu_store_global_float16(global uchar *p, float16 v) {
	*(global nu_loose_float16 *)p = v;
}

kernel void nu_Saxpy_main0(const nu_words words, global uchar *buffer0, global uchar *buffer1, volatile global uint *claims) {
	global uchar *m_y = buffer0 + (long)words.w[3];
	global uchar *m_x = buffer1 + (long)words.w[4];
	const float v_a = as_float((uint)words.w[1]);
	const ulong v_first = words.w[5];
	const ulong v_count = words.w[6];
	const ulong v_items = words.w[7];
	const ulong v_tiles = words.w[8];
	for (nu_cursor cursor = {0, 0, nu_home(claims), 0}; nu_next_tile(&cursor, claims, v_tiles);) {
		ulong v_item = cursor.tile;
		ulong v_hi = v_first + v_count;
		ulong v_blocks = ((ulong)nu_max_long((long)v_hi, (long)v_first) - v_first) / 32UL;
		bool v_special = (v_items == 0UL) | (v_items == 18446744073709551615UL);
		ulong v_each = v_special ? (v_blocks * v_items) : (ulong)((long)v_blocks / (long)(v_special ? 1UL : v_items));
		bool v_special_2 = (v_items == 0UL) | (v_items == 18446744073709551615UL);
		ulong v_extra = v_special_2 ? 0UL : (ulong)((long)v_blocks % (long)(v_special_2 ? 1UL : v_items));
		ulong v_next = v_item + 1UL;
		ulong v_from = v_first + (((v_item * v_each) + (ulong)nu_min_long((long)v_item, (long)v_extra)) * 32UL);
		ulong v_to = (v_next == v_items) ? v_hi : (v_first + (((v_next * v_each) + (ulong)nu_min_long((long)v_next, (long)v_extra)) * 32UL));
		if ((long)v_from < (long)v_to) {
			#pragma clang loop vectorize(disable)
			for (ulong v_i = v_from, v_i_end = v_from; (long)v_i < (long)v_i_end; v_i++) {
				// saxpy.go:7
				float v_y = *((global float *)m_y + v_i);
				float v_x = *((global float *)m_x + v_i);
				*((global float *)m_y + v_i) = v_y + (v_a * v_x);
			}
			ulong v_blocks_2 = ((ulong)nu_max_long((long)v_to, (long)v_from) - v_from) / 32UL;
			for (ulong v_block = 0UL, v_block_end = v_blocks_2; (long)v_block < (long)v_block_end; v_block++) {
				ulong v_i_2 = v_from + (v_block * 32UL);
				ulong v_at = (v_from + (ulong)((long)(v_i_2 - v_from) >> (long)1UL)) * 4UL;
				float16 v_y_2 = nu_load_global_float16(m_y + v_at);
				float16 v_x_2 = nu_load_global_float16(m_x + v_at);
				nu_store_global_float16(m_y + v_at, v_y_2 + (((float16)(v_a)) * v_x_2));
				ulong v_at_2 = ((v_from + (ulong)((long)(v_i_2 - v_from) >> (long)1UL)) + (v_blocks_2 * 16UL)) * 4UL;
				float16 v_y_3 = nu_load_global_float16(m_y + v_at_2);
				float16 v_x_3 = nu_load_global_float16(m_x + v_at_2);
				nu_store_global_float16(m_y + v_at_2, v_y_3 + (((float16)(v_a)) * v_x_3));
			}
			ulong v_rest = v_from + (v_blocks_2 * 32UL);
			#pragma clang loop vectorize(disable)
			for (ulong v_i_3 = v_rest, v_i_3_end = v_to; (long)v_i_3 < (long)v_i_3_end; v_i_3++) {
				float v_y_4 = *((global float *)m_y + v_i_3);
				float v_x_4 = *((global float *)m_x + v_i_3);
				*((global float *)m_y + v_i_3) = v_y_4 + (v_a * v_x_4);
			}
		}
	}
}

// ---- cpu-checked
// golden.Saxpy at saxpy.go:6
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#pragma OPENCL FP_CONTRACT OFF
typedef struct { ulong w[9]; } nu_words;
typedef struct { ulong tile, end; uint home, tried; } nu_cursor;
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
static inline bool nu_next_tile(nu_cursor *c, volatile global uint *claims, ulong tiles) {
	if (++c->tile < c->end) return true;
	uint homes = get_global_size(0), runs = tiles < 64 * homes ? (tiles + homes - 1) / homes : 64;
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
static inline long nu_max_long(long a, long b) { return a > b ? a : b; }
static inline long nu_min_long(long a, long b) { return a < b ? a : b; }
#ifdef __clang__
#define NU_RARELY(x) __builtin_expect(x, 0)
#else
#define NU_RARELY(x) (x)
#endif
static void nu_fault(volatile global ulong *faults, ulong iteration, ulong check, ulong x, ulong y) {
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
static inline void nu_note_fault(volatile private ulong *lowest, ulong iteration, ulong check, ulong x, ulong y) {
	if (iteration < lowest[0]) lowest[0] = iteration, lowest[1] = check, lowest[2] = x, lowest[3] = y;
}

kernel void nu_Saxpy_main0(const nu_words words, global uchar *buffer0, global uchar *buffer1, volatile global ulong *faults, volatile global uint *claims) {
	global uchar *m_y = buffer0 + (long)words.w[3];
	global uchar *m_x = buffer1 + (long)words.w[4];
	const ulong v_leny = words.w[0];
	const float v_a = as_float((uint)words.w[1]);
	const ulong v_lenx = words.w[2];
	const ulong v_first = words.w[5];
	const ulong v_count = words.w[6];
	const ulong v_items = words.w[7];
	const ulong v_tiles = words.w[8];
	volatile ulong lowest[4] = {~0UL, 0, 0, 0};
	for (nu_cursor cursor = {0, 0, nu_home(claims), 0}; nu_next_tile(&cursor, claims, v_tiles);) {
		ulong v_item = cursor.tile;
		ulong v_hi = v_first + v_count;
		ulong v_blocks = (ulong)nu_max_long((long)v_hi, (long)v_first) - v_first;
		bool v_special = (v_items == 0UL) | (v_items == 18446744073709551615UL);
		ulong v_each = v_special ? (v_blocks * v_items) : (ulong)((long)v_blocks / (long)(v_special ? 1UL : v_items));
		bool v_special_2 = (v_items == 0UL) | (v_items == 18446744073709551615UL);
		ulong v_extra = v_special_2 ? 0UL : (ulong)((long)v_blocks % (long)(v_special_2 ? 1UL : v_items));
		ulong v_next = v_item + 1UL;
		ulong v_from = v_first + ((v_item * v_each) + (ulong)nu_min_long((long)v_item, (long)v_extra));
		ulong v_to = (v_next == v_items) ? v_hi : (v_first + ((v_next * v_each) + (ulong)nu_min_long((long)v_next, (long)v_extra)));
		// saxpy.go:6
		#pragma clang loop vectorize(disable)
		for (ulong v_i = v_from, v_i_end = v_to; (long)v_i < (long)v_i_end; v_i++) {
			if (NU_RARELY((long)v_leny <= (long)v_i)) {
				// saxpy.go:7
				nu_note_fault(lowest, v_i, 0, v_i, v_leny);
			} else {
				float v_y = *((global float *)m_y + v_i);
				if (NU_RARELY((long)v_lenx <= (long)v_i)) {
					nu_note_fault(lowest, v_i, 1, v_i, v_lenx);
				} else {
					float v_x = *((global float *)m_x + v_i);
					*((global float *)m_y + v_i) = v_y + (v_a * v_x);
				}
			}
		}
	}
	if (lowest[0] != ~0UL) nu_fault(faults, lowest[0], lowest[1], lowest[2], lowest[3]);
}

// ---- gpu
// golden.Saxpy at saxpy.go:6
#pragma OPENCL FP_CONTRACT OFF
typedef struct { ulong w[7]; } nu_words;

kernel void nu_Saxpy_main0(const nu_words words, global uchar *buffer0, global uchar *buffer1) {
	global uchar *m_y = buffer0 + (long)words.w[3];
	global uchar *m_x = buffer1 + (long)words.w[4];
	const float v_a = as_float((uint)words.w[1]);
	const ulong v_first = words.w[5];
	const ulong v_count = words.w[6];
	ulong v_next = v_first + ((ulong)get_group_id(0) * (ulong)get_local_size(0));
	ulong v_next_2 = v_next;
	{
		#pragma clang loop vectorize(disable)
		for (;;) {
			ulong v_next_3 = v_next_2;
			if ((long)(v_first + v_count) <= (long)(v_next_3 + (ulong)get_local_id(0))) {
				goto l_done;
			}
			ulong v_i = v_next_3 + (ulong)get_local_id(0);
			uint v_at = (uint)v_i * 4U;
			// saxpy.go:7
			float v_y = *(global float *)(m_y + (ulong)v_at);
			float v_x = *(global float *)(m_x + (ulong)v_at);
			*(global float *)(m_y + (ulong)v_at) = v_y + (v_a * v_x);
			ulong v_next_4 = v_next_3 + (ulong)get_global_size(0);
			v_next_2 = v_next_4;
		}
	}
	l_done:;
}

// ---- gpu-checked
// golden.Saxpy at saxpy.go:6
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#pragma OPENCL FP_CONTRACT OFF
typedef struct { ulong w[7]; } nu_words;
#ifdef __clang__
#define NU_RARELY(x) __builtin_expect(x, 0)
#else
#define NU_RARELY(x) (x)
#endif
static void nu_fault(volatile global ulong *faults, ulong iteration, ulong check, ulong x, ulong y) {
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

kernel void nu_Saxpy_main0(const nu_words words, global uchar *buffer0, global uchar *buffer1, volatile global ulong *faults) {
	global uchar *m_y = buffer0 + (long)words.w[3];
	global uchar *m_x = buffer1 + (long)words.w[4];
	const ulong v_leny = words.w[0];
	const float v_a = as_float((uint)words.w[1]);
	const ulong v_lenx = words.w[2];
	const ulong v_first = words.w[5];
	const ulong v_count = words.w[6];
	ulong v_next = v_first + ((ulong)get_group_id(0) * (ulong)get_local_size(0));
	ulong v_next_2 = v_next;
	{
		#pragma clang loop vectorize(disable)
		for (;;) {
			ulong v_next_3 = v_next_2;
			if ((long)(v_first + v_count) <= (long)(v_next_3 + (ulong)get_local_id(0))) {
				goto l_done;
			}
			ulong v_i = v_next_3 + (ulong)get_local_id(0);
			if (NU_RARELY((long)v_leny <= (long)v_i)) {
				// saxpy.go:7
				nu_fault(faults, v_i, 0, v_i, v_leny);
			} else {
				float v_y = *((global float *)m_y + v_i);
				if (NU_RARELY((long)v_lenx <= (long)v_i)) {
					nu_fault(faults, v_i, 1, v_i, v_lenx);
				} else {
					float v_x = *((global float *)m_x + v_i);
					*((global float *)m_y + v_i) = v_y + (v_a * v_x);
				}
			}
			ulong v_next_4 = v_next_3 + (ulong)get_global_size(0);
			v_next_2 = v_next_4;
		}
	}
	l_done:;
}


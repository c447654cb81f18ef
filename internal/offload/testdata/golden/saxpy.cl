// ---- cpu
// golden.Saxpy at saxpy.go:6
#pragma OPENCL FP_CONTRACT OFF
typedef struct { ulong w[9]; } nu_words;
static inline long nu_max_long(long a, long b) { return a > b ? a : b; }
static inline long nu_min_long(long a, long b) { return a < b ? a : b; }
typedef float16 __attribute__((aligned(4))) nu_loose_float16;
static inline float16 nu_load_global_float16(global const uchar *p) {
	return *(global const nu_loose_float16 *)p;
}
static inline void nu_store_global_float16(global uchar *p, float16 v) {
	*(global nu_loose_float16 *)p = v;
}
typedef struct { ulong tile, end; uint home, homes, tried; } nu_cursor;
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
#ifdef NU_CALLABLE
#define NU_APART __attribute__((noinline))
#define NU_REVEAL(entry) extern constant uchar entry##_code __asm__(#entry); \
	if (get_work_dim() == 2) { *(volatile global ulong *)claims = (ulong)&entry##_code; return; } \
	if (get_work_dim() == 3) entry((const ulong *)(ulong)claims, get_global_id(0), get_global_id(1));
#else
#define NU_APART
#define NU_REVEAL(entry)
#endif
#ifndef NU_FIRST
#define NU_FIRST
#define NU_MORE
#endif

static NU_APART void nu_Saxpy_main0_tiles(nu_words words, global uchar *buffer0, global const uchar *buffer1, volatile global uint *claims, nu_cursor cursor) {
	global uchar *m_y = buffer0 + (long)words.w[3];
	global const uchar *m_x = buffer1 + (long)words.w[4];
	const float v_a = as_float((uint)words.w[1]);
	const ulong v_tiles = words.w[5];
	const ulong v_first = words.w[6];
	const ulong v_count = words.w[7];
	const ulong v_items = words.w[8];
	while (nu_next_tile(&cursor, claims, v_tiles)) {
		const ulong v_tile = cursor.tile;
		ulong v_item = v_tile;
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
			ulong v_blocks_2 = ((ulong)nu_max_long((long)v_to, (long)v_from) - v_from) / 32UL;
			for (ulong v_block = 0UL, v_block_end = v_blocks_2; (long)v_block < (long)v_block_end; v_block++) {
				ulong v_i = v_from + (v_block * 32UL);
				ulong v_at = (v_from + (ulong)((long)(v_i - v_from) >> (long)1UL)) * 4UL;
				// saxpy.go:7
				float16 v_y = nu_load_global_float16(m_y + v_at);
				float16 v_x = nu_load_global_float16(m_x + v_at);
				nu_store_global_float16(m_y + v_at, v_y + (((float16)(v_a)) * v_x));
				ulong v_at_2 = ((v_from + (ulong)((long)(v_i - v_from) >> (long)1UL)) + (v_blocks_2 * 16UL)) * 4UL;
				float16 v_y_2 = nu_load_global_float16(m_y + v_at_2);
				float16 v_x_2 = nu_load_global_float16(m_x + v_at_2);
				nu_store_global_float16(m_y + v_at_2, v_y_2 + (((float16)(v_a)) * v_x_2));
			}
			ulong v_rest = v_from + (v_blocks_2 * 32UL);
			#pragma clang loop vectorize(disable)
			for (ulong v_i_2 = v_rest, v_i_2_end = v_to; (long)v_i_2 < (long)v_i_2_end; v_i_2++) {
				float v_y_3 = *((global float *)m_y + v_i_2);
				float v_x_3 = *((global const float *)m_x + v_i_2);
				*((global float *)m_y + v_i_2) = v_y_3 + (v_a * v_x_3);
			}
		}
	}
}
NU_APART void nu_Saxpy_main0_entry(const ulong *a, ulong first, ulong end) { nu_Saxpy_main0_tiles(*(const nu_words *)a, (global void *)a[9], (global void *)a[10], 0, (nu_cursor){first - 1, end}); }
__attribute__((vec_type_hint(float16))) kernel void nu_Saxpy_main0(nu_words words, global uchar *buffer0, global const uchar *buffer1, volatile global uint *claims NU_MORE) {
	NU_FIRST
	NU_REVEAL(nu_Saxpy_main0_entry)
	nu_Saxpy_main0_tiles(words, buffer0, buffer1, claims, (nu_cursor){0, 0, nu_home(claims), get_global_size(0)});
}

// ---- cpu-checked
// golden.Saxpy at saxpy.go:6
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#pragma OPENCL FP_CONTRACT OFF
typedef struct { ulong w[9]; } nu_words;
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
	for (int k = 0; k < 144; k++) {
		uint part = (uint)iteration << 1 | (uint)(k < 64 ? x >> k : k < 128 ? y >> (k - 64) : check >> (k - 128)) & 1;
		if (atomic_min((volatile global uint *)(faults + 10) + k, part) < part) return;
	}
#endif
}
static inline void nu_note_fault(volatile private ulong *lowest, ulong iteration, ulong check, ulong x, ulong y) {
	if (iteration < lowest[0]) lowest[0] = iteration, lowest[1] = check, lowest[2] = x, lowest[3] = y;
}
typedef struct { ulong tile, end; uint home, homes, tried; } nu_cursor;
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
#ifdef NU_CALLABLE
#define NU_APART __attribute__((noinline))
#define NU_REVEAL(entry) extern constant uchar entry##_code __asm__(#entry); \
	if (get_work_dim() == 2) { *(volatile global ulong *)claims = (ulong)&entry##_code; return; } \
	if (get_work_dim() == 3) entry((const ulong *)(ulong)claims, get_global_id(0), get_global_id(1));
#else
#define NU_APART
#define NU_REVEAL(entry)
#endif
#ifndef NU_FIRST
#define NU_FIRST
#define NU_MORE
#endif

static NU_APART void nu_Saxpy_main0_tiles(nu_words words, global uchar *buffer0, global const uchar *buffer1, volatile global ulong *faults, volatile global uint *claims, nu_cursor cursor) {
	global uchar *m_y = buffer0 + (long)words.w[3];
	global const uchar *m_x = buffer1 + (long)words.w[4];
	const ulong v_leny = words.w[0];
	const float v_a = as_float((uint)words.w[1]);
	const ulong v_lenx = words.w[2];
	const ulong v_tiles = words.w[5];
	const ulong v_first = words.w[6];
	const ulong v_count = words.w[7];
	const ulong v_items = words.w[8];
	volatile ulong lowest[4] = {~0UL, 0, 0, 0};
	while (nu_next_tile(&cursor, claims, v_tiles)) {
		const ulong v_tile = cursor.tile;
		ulong v_item = v_tile;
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
					float v_x = *((global const float *)m_x + v_i);
					*((global float *)m_y + v_i) = v_y + (v_a * v_x);
				}
			}
		}
	}
	if (lowest[0] != ~0UL) nu_fault(faults, lowest[0], lowest[1], lowest[2], lowest[3]);
}
NU_APART void nu_Saxpy_main0_entry(const ulong *a, ulong first, ulong end) { nu_Saxpy_main0_tiles(*(const nu_words *)a, (global void *)a[9], (global void *)a[10], (global void *)a[11], 0, (nu_cursor){first - 1, end}); }
__attribute__((vec_type_hint(float16))) kernel void nu_Saxpy_main0(nu_words words, global uchar *buffer0, global const uchar *buffer1, volatile global ulong *faults, volatile global uint *claims NU_MORE) {
	NU_FIRST
	NU_REVEAL(nu_Saxpy_main0_entry)
	nu_Saxpy_main0_tiles(words, buffer0, buffer1, faults, claims, (nu_cursor){0, 0, nu_home(claims), get_global_size(0)});
}

// ---- gpu-blocked
// golden.Saxpy at saxpy.go:6
#pragma OPENCL FP_CONTRACT OFF
typedef struct { ulong w[7]; } nu_words;
#ifndef NU_FIRST
#define NU_FIRST
#define NU_MORE
#endif
static inline int nu_min_int(int a, int b) { return a < b ? a : b; }

kernel void nu_Saxpy_main0(nu_words words, global uchar *restrict buffer0, global const uchar *restrict buffer1 NU_MORE) {
	NU_FIRST
	global uchar *m_y = buffer0 + (long)words.w[3];
	global const uchar *m_x = buffer1 + (long)words.w[4];
	const float v_a = as_float((uint)words.w[1]);
	const ulong v_first = words.w[5];
	const ulong v_count = words.w[6];
	ulong v_id = (ulong)get_local_id(0);
	ulong v_lane = (ulong)(uint)v_id;
	uint v_at = (uint)(ulong)get_group_id(0) * 1024U;
	uint v_at_2 = (uint)v_first;
	uint v_at_3 = v_at + v_at_2;
	uint v_at_4 = (uint)v_count;
	uint v_at_5 = v_at_4 + v_at_2;
	ulong v_origin = (ulong)(int)(uint)nu_min_int((int)v_at_3, (int)(v_at_5 - 1024U));
	uint v_at_6 = (uint)v_origin;
	ulong v_repeats = (ulong)(int)(v_at_3 - v_at_6);
	uint v_at_7 = (uint)v_repeats;
	if ((int)v_at_7 < (int)1U) {
		uint v_at_8 = v_at_6 + (uint)v_lane;
		ulong v_i = (ulong)(int)v_at_8;
		// saxpy.go:7
		float v_y = *((global float *)m_y + v_i);
		float v_x = *((global const float *)m_x + v_i);
		*((global float *)m_y + v_i) = v_y + (v_a * v_x);
		float v_y_2 = *(((global float *)m_y + v_i) + 256L);
		float v_x_2 = *(((global const float *)m_x + v_i) + 256L);
		*(((global float *)m_y + v_i) + 256L) = v_y_2 + (v_a * v_x_2);
		float v_y_3 = *(((global float *)m_y + v_i) + 512L);
		float v_x_3 = *(((global const float *)m_x + v_i) + 512L);
		*(((global float *)m_y + v_i) + 512L) = v_y_3 + (v_a * v_x_3);
		float v_y_4 = *(((global float *)m_y + v_i) + 768L);
		float v_x_4 = *(((global const float *)m_x + v_i) + 768L);
		*(((global float *)m_y + v_i) + 768L) = v_y_4 + (v_a * v_x_4);
	} else {
		uint v_copy = 0U;
		{
			#pragma clang loop vectorize(disable)
			for (;;) {
				uint v_copy_2 = v_copy;
				if ((int)4U <= (int)v_copy_2) {
					goto l_done;
				}
				ulong v_copy_3 = (ulong)(int)v_copy_2;
				uint v_at_9 = (uint)v_copy_3 * 256U;
				uint v_at_10 = (uint)v_lane;
				uint v_at_11 = v_at_10 + v_at_9;
				if ((int)v_at_7 <= (int)v_at_11) {
					uint v_at_12 = v_at_6 + v_at_10;
					uint v_at_13 = v_at_12 + v_at_9;
					float v_y_5 = *((global float *)m_y + (ulong)(int)v_at_13);
					float v_x_5 = *((global const float *)m_x + (ulong)(int)v_at_13);
					*((global float *)m_y + (ulong)(int)v_at_13) = v_y_5 + (v_a * v_x_5);
				}
				uint v_copy_4 = v_copy_2 + 1U;
				v_copy = v_copy_4;
			}
		}
		l_done:;
	}
}

// ---- gpu
// golden.Saxpy at saxpy.go:6
#pragma OPENCL FP_CONTRACT OFF
typedef struct { ulong w[7]; } nu_words;
#ifndef NU_FIRST
#define NU_FIRST
#define NU_MORE
#endif

kernel void nu_Saxpy_main0(nu_words words, global uchar *buffer0, global const uchar *buffer1 NU_MORE) {
	NU_FIRST
	global uchar *m_y = buffer0 + (long)words.w[3];
	global const uchar *m_x = buffer1 + (long)words.w[4];
	const float v_a = as_float((uint)words.w[1]);
	const ulong v_first = words.w[5];
	const ulong v_count = words.w[6];
	uint v_at = (uint)(ulong)get_global_id(0);
	uint v_at_2 = (uint)v_first;
	uint v_at_3 = v_at + v_at_2;
	uint v_i = v_at_3;
	{
		#pragma clang loop vectorize(disable)
		for (;;) {
			uint v_i_2 = v_i;
			uint v_at_4 = (uint)v_count;
			uint v_at_5 = v_at_4 + v_at_2;
			if ((int)v_at_5 <= (int)v_i_2) {
				goto l_done;
			}
			ulong v_i_3 = (ulong)(int)v_i_2;
			uint v_at_6 = (uint)v_i_3;
			// saxpy.go:7
			float v_y = *((global float *)m_y + (ulong)(int)v_at_6);
			float v_x = *((global const float *)m_x + (ulong)(int)v_at_6);
			*((global float *)m_y + (ulong)(int)v_at_6) = v_y + (v_a * v_x);
			uint v_at_7 = (uint)(ulong)get_global_size(0);
			uint v_i_4 = v_i_2 + v_at_7;
			v_i = v_i_4;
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
#ifndef NU_FIRST
#define NU_FIRST
#define NU_MORE
#endif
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
	for (int k = 0; k < 144; k++) {
		uint part = (uint)iteration << 1 | (uint)(k < 64 ? x >> k : k < 128 ? y >> (k - 64) : check >> (k - 128)) & 1;
		if (atomic_min((volatile global uint *)(faults + 10) + k, part) < part) return;
	}
#endif
}

kernel void nu_Saxpy_main0(nu_words words, global uchar *buffer0, global const uchar *buffer1, volatile global ulong *faults NU_MORE) {
	NU_FIRST
	global uchar *m_y = buffer0 + (long)words.w[3];
	global const uchar *m_x = buffer1 + (long)words.w[4];
	const ulong v_leny = words.w[0];
	const float v_a = as_float((uint)words.w[1]);
	const ulong v_lenx = words.w[2];
	const ulong v_first = words.w[5];
	const ulong v_count = words.w[6];
	ulong v_i = v_first + (ulong)get_global_id(0);
	ulong v_i_2 = v_i;
	{
		#pragma clang loop vectorize(disable)
		for (;;) {
			ulong v_i_3 = v_i_2;
			if ((long)(v_first + v_count) <= (long)v_i_3) {
				goto l_done;
			}
			if (NU_RARELY((long)v_leny <= (long)v_i_3)) {
				// saxpy.go:7
				nu_fault(faults, v_i_3, 0, v_i_3, v_leny);
			} else {
				float v_y = *((global float *)m_y + v_i_3);
				if (NU_RARELY((long)v_lenx <= (long)v_i_3)) {
					nu_fault(faults, v_i_3, 1, v_i_3, v_lenx);
				} else {
					float v_x = *((global const float *)m_x + v_i_3);
					*((global float *)m_y + v_i_3) = v_y + (v_a * v_x);
				}
			}
			ulong v_i_4 = v_i_3 + (ulong)get_global_size(0);
			v_i_2 = v_i_4;
		}
	}
	l_done:;
}


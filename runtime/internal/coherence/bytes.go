package coherence

import "encoding/binary"

// StoreChanged stores in dst each byte at which now differs from before, and
// touches no other: another goroutine may own it.
func StoreChanged(dst, before, now []byte) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	le := binary.LittleEndian
	for len(now) > 0 {
		n := min(len(now), 8)
		var diff uint64 = 1 // some bytes differ and some do not
		if n == 8 {
			diff = le.Uint64(now) ^ le.Uint64(before)
		}
		switch {
		case diff == 0:
		case (diff-ones)&^diff&highs == 0: // no byte of diff is zero
			le.PutUint64(dst, le.Uint64(now))
		default:
			for i, b := range now[:n] {
				if b != before[i] {
					dst[i] = b
				}
			}
		}
		dst, before, now = dst[n:], before[n:], now[n:]
	}
}

//go:build race

package coherence

// RaceDetector says whether the program was built with -race.
const RaceDetector = true

// Snapshot copies the user's memory, unseen by the race detector: a range may
// include bytes that the loop never uses, and that other goroutines write.
//
//go:norace
func Snapshot(dst, src []byte) {
	for len(src) >= 64 {
		*(*[64]byte)(dst) = *(*[64]byte)(src)
		dst, src = dst[64:], src[64:]
	}
	for i, b := range src {
		dst[i] = b
	}
}

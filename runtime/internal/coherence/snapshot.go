//go:build !race

package coherence

// RaceDetector says whether the program was built with -race.
const RaceDetector = false

// Snapshot copies the user's memory.
func Snapshot(dst, src []byte) { copy(dst, src) }

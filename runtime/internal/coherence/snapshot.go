//go:build !race

package coherence

// Snapshot copies the user's memory.
func Snapshot(dst, src []byte) { copy(dst, src) }

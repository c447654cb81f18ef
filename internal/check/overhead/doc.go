// Package overhead has only benchmarks, of what a mark adds to a loop in a whole program:
//
//	go run ./cmd/nugo test ./internal/check/overhead -bench Small
//	NU_DEVICE=opencl go run ./cmd/nugo test ./internal/check/overhead -bench Launch
package overhead

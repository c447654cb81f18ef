// Package overhead has only benchmarks, of what a mark adds to a loop in a whole program:
//
//	go run ./cmd/nugo test ./internal/overhead -bench Small
//	NU_DEVICE=opencl go run ./cmd/nugo test ./internal/overhead -bench Launch
package overhead

// Package values has a marked loop for each kind of value in docs/values.md, and a benchmark that compares it with its plain twin:
//
//	go run ./cmd/nugo test ./internal/check/values -bench . -benchtime 5x
package values

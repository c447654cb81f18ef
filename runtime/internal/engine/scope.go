package engine

import (
	"sync"

	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// A Scope is launch.Scope.
type Scope struct{ held *coherence.Scope }

var scopes = sync.Pool{New: func() any { return new(coherence.Scope) }}

// IsEmpty reports whether Sync has nothing to do.
func (s *Scope) IsEmpty() bool { return s == nil || s.held == nil }

// Sync writes back what the scope holds. s may be nil.
func (s *Scope) Sync(why string) error {
	if s.IsEmpty() {
		return nil
	}
	held := s.held
	s.held = nil
	defer scopes.Put(held)
	return syncScope(held, why, "")
}

func syncScope(s *coherence.Scope, why, pos string) error {
	if s.IsEmpty() {
		return nil
	}
	device.Mu.Lock()
	defer device.Mu.Unlock()
	return s.Sync(why, pos)
}

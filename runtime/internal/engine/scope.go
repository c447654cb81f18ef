package engine

import (
	"cmp"
	"sync"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// A Scope is launch.Scope.
type Scope struct {
	held  *coherence.Scope
	offer *offer // during RunAhead
}

var scopes = sync.Pool{New: func() any { return new(coherence.Scope) }}

// IsEmpty reports whether Sync has nothing to do.
func (s *Scope) IsEmpty() bool { return s == nil || s.held == nil }

// Sync writes back what the scope holds, and then panics if a loop that the host has run ahead of does. s may be nil.
func (s *Scope) Sync(why string) error {
	if s.IsEmpty() {
		return nil
	}
	held := s.held
	s.held = nil
	defer scopes.Put(held)
	raise, err := backlogOf(held).end()
	if err = cmp.Or(syncScope(held, why, ""), err); raise != nil {
		raise()
	}
	return err
}

func syncScope(s *coherence.Scope, why, pos string) error {
	if s.IsEmpty() {
		return nil
	}
	device.Mu.Lock()
	defer device.Mu.Unlock()
	return s.Sync(why, pos)
}

// takeProgress returns the state for a loop whose order matters: the last one's, whose scratch memory the scope may still hold.
func (s *Scope) takeProgress() *plan.Progress {
	if !s.IsEmpty() {
		if p, ok := s.held.Scratch.(*plan.Progress); ok {
			s.held.Scratch = nil
			return p
		}
	}
	return progresses.Get().(*plan.Progress)
}

// putProgress ends the use of p. No other scope may have it while this one holds its memory.
func (s *Scope) putProgress(p *plan.Progress) {
	if s.IsEmpty() {
		progresses.Put(p)
	} else {
		s.held.Scratch = p
	}
}

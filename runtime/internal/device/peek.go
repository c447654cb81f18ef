package device

import "github.com/nugo-gpu/nugo/runtime/internal/record"

// Peek is [Mailbox.Fetch] for a mailbox that another launch may use as the kernel has left it.
func (m *Mailbox) Peek(q *Queue, pos string) error { return m.PeekAt(q, m.size/8, pos) }

// PeekAt is Peek for the first words.
func (m *Mailbox) PeekAt(q *Queue, words int64, pos string) (err error) {
	if m.card != nil {
		_, err = q.Read(m.card.Mem, 0, m.host.Host[:8*words], &record.Event{Name: m.name, Why: "the loop's outcome is in them", Pos: pos})
	}
	return err
}

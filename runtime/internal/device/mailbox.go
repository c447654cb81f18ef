package device

import (
	"unsafe"

	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// A Mailbox carries a few words between the host and one launch: records, a
// fault, a log, or arguments. A shared device uses the host's side directly.
type Mailbox struct {
	name       string
	size       int64
	host, card *Buffer
}

// Open makes room for words 64-bit words. alloc provides device memory.
func (m *Mailbox) Open(q *Queue, words int64, name string, alloc func(*Queue, int64) (*Buffer, error)) (err error) {
	*m = Mailbox{name: name, size: 8 * words}
	if m.host, err = q.Device.Staging(m.size); err == nil && !q.Device.Shared {
		m.card, err = alloc(q, m.size)
	}
	return err
}

// IsOpen reports whether the mailbox has been opened and not closed.
func (m *Mailbox) IsOpen() bool { return m.host != nil }

func (m *Mailbox) buffer() *Buffer {
	if m.card != nil {
		return m.card
	}
	return m.host
}

// Mem returns the kernel's argument.
func (m *Mailbox) Mem() Mem { return m.buffer().Mem }

// Words returns the host's side.
func (m *Mailbox) Words() []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(&m.host.Host[0])), m.size/8)
}

// Fill sets every byte that the kernel sees.
func (m *Mailbox) Fill(q *Queue, value byte) error { return m.buffer().fill(q, m.size, value, m.name) }

// Send gives the kernel what is in Words.
func (m *Mailbox) Send(q *Queue) (err error) {
	if m.card != nil {
		_, err = q.Write(m.card.Mem, 0, m.host.Host[:m.size], &record.Event{Name: m.name, Why: "the kernel reads them"})
	}
	return err
}

// Fetch arranges for Words to hold what the kernel wrote, once q's commands so far have ended.
func (m *Mailbox) Fetch(q *Queue, pos string) (err error) {
	if m.card != nil && m.size > 0 {
		_, err = q.Read(m.card.Mem, 0, m.host.Host[:m.size], &record.Event{Name: m.name, Why: "the loop's outcome is in them", Pos: pos})
		m.card.ReleaseAfter(q.Last())
		m.card = nil
	}
	return err
}

// Close frees the mailbox, whose last use is t.
func (m *Mailbox) Close(t Ticket) {
	if m.IsOpen() {
		m.release(t)
	}
}

func (m *Mailbox) release(t Ticket) {
	if m.host.ReleaseAfter(t); m.card != nil {
		m.card.ReleaseAfter(t)
	}
	m.host, m.card = nil, nil
}

// ReleaseAfter releases a buffer whose last use is t.
func (b *Buffer) ReleaseAfter(t Ticket) {
	b.Busy = append(b.Busy[:0], t)
	b.Release()
}

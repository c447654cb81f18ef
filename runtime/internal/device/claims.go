package device

import "github.com/nugo-gpu/nugo/internal/plan"

// Claims returns the counters that q's kernels share out tiles with. Each kernel leaves them zero for the next.
func (q *Queue) Claims() (Mem, error) {
	if q.claims == nil {
		b, err := q.Device.newBuffer(plan.ClaimBytes)
		if err != nil {
			return Mem{}, err
		}
		if err := b.fill(q, plan.ClaimBytes, 0, "tile counters"); err != nil {
			q.Device.api.ReleaseMem(b.Mem.handle)
			return Mem{}, err
		}
		q.claims = b
	}
	return q.claims.Mem, nil
}

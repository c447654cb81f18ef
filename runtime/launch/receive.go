package launch

// Receive serves a marked loop over a channel. It waits for one value, and returns it with those that are ready after it,
// in the memory of the previous batch. Once the channel is closed and empty, it returns nil.
func Receive[T any](ch <-chan T, previous []T) (batch []T) {
	const most = 1 << 16
	v, ok := <-ch
	if !ok {
		return nil
	}
	for batch = append(previous[:0], v); len(batch) < most; batch = append(batch, v) {
		select {
		case v, ok = <-ch:
		default:
			ok = false
		}
		if !ok {
			break
		}
	}
	return batch
}

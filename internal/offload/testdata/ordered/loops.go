// Package ordered has a loop of each form whose order matters, with what its report must say and its phases.
package ordered

type box struct{ low, high float32 }

func (a box) join(b box) box { return box{min(a.low, b.low), max(a.high, b.high)} }

// Loops has them.
func Loops(out, a, next []int, boxes []box, w int) (sum, n, last int, all box, list []int) {
	//nu:work
	for i, v := range a { // want "sum: a scan" "totals starts final"
		sum += v
		out[i] = sum
	}
	//nu:work
	for i := 1; i < len(a); i++ { // want "a[i - 1]: a scan" "totals starts final"
		a[i] += a[i-1]
	}
	//nu:work
	for _, v := range a { // want "n: a scan" "totals starts final"
		if v > 0 {
			out[n] = v
			n++
		}
	}
	//nu:work
	for _, v := range a { // want "list: a filter" "totals starts find final"
		if list = append(list, v); len(list) > w {
			break
		}
	}
	//nu:work
	for _, v := range a { // want "n: a running offset" ""
		for range w {
			out[n] = v
			n++
		}
	}
	//nu:work
	for i, k := range a { // want "on your word: out[next[k]]" "totals starts final"
		out[next[k]] = i
		next[k]++
	}
	//nu:work
	for i, k := range a { // want "out at loops.go:47 depends on next at loops.go:47" "totals starts totals starts final"
		if i*w > next[k] {
			next[k], out[k] = i*w, i
		}
	}
	//nu:work
	for i, v := range a { // want "sum: a scan" "find starts final"
		if sum += v; v == w {
			break
		}
		out[i] = sum
	}
	//nu:work
	for _, b := range boxes { // want "all.high: a reduction" ""
		all = all.join(b)
	}
	//nu:work
	for _, v := range a { // want "last keeps the last value" ""
		last = v
	}
	//nu:work
	for _, v := range a { // want "the loop may end at loops.go:" "find"
		if v == w {
			return
		}
	}
	return
}

func Guarded(most, keys, a []int, gain, limit float64) float64 {
	//nu:work
	for i, k := range keys { // want "most: updated by several iterations" ""
		if a[i] > 0 && i > most[k] {
			most[k] = i
		}
	}
	//nu:work
	for i, k := range keys { // want "gain: a latch" "totals starts final"
		if k > 0 && gain > limit {
			gain = limit
		}
		a[i] = int(gain)
	}
	return gain
}

// Package loops has loops whose order matters, over the same variables. The test both translates and calls them.
package loops

// Data is what they use. H and At have four elements, and A's are below 64.
type Data struct {
	A, Out, H, At []int
	S, U          int
}

func Scan(d *Data) (left bool) {
	//nu:work
	for i, v := range d.A {
		if v%7 == 0 {
			d.S = 0
		}
		d.S += v
		d.Out[i] = d.S
	}
	return false
}

func Filter(d *Data) (left bool) {
	//nu:work
	for _, v := range d.A {
		if v&1 == 0 {
			d.Out[d.S] = v
			d.S++
		}
	}
	return false
}

func Search(d *Data) (left bool) {
	//nu:work
	for _, v := range d.A {
		if v == 63 {
			return true
		}
	}
	return false
}

func Ranks(d *Data) (left bool) {
	//nu:work
	for i, v := range d.A {
		d.Out[i] = d.H[v&3]
		d.H[v&3]++
	}
	return false
}

func ScanAndLeave(d *Data) (left bool) {
	//nu:work
	for i, v := range d.A {
		if v == 63 {
			return true
		}
		d.Out[i] = d.S
		d.S += v
	}
	return false
}

func LeaveByRank(d *Data) (left bool) {
	//nu:work
	for i, v := range d.A {
		if d.H[v&3] > 20 {
			return true
		}
		d.Out[i] = d.H[v&3]
		d.H[v&3]++
	}
	return false
}

func Runs(d *Data) (left bool) {
	//nu:work
	for i, v := range d.A {
		if v&1 != d.U {
			d.U, d.S = v&1, 0
		}
		d.S++
		d.Out[i] = d.S
	}
	return false
}

func Best(d *Data) (left bool) {
	//nu:work
	for i, v := range d.A {
		if v > d.H[v&3] {
			d.At[v&3] = i
			d.H[v&3] = v
		}
	}
	return false
}

func Costly(d *Data) (left bool) {
	//nu:work
	for i, v := range d.A {
		for range 8 {
			v = (v ^ v>>5) * 77
		}
		d.S += v
		d.U ^= d.S
		d.Out[i] = d.U
	}
	return false
}

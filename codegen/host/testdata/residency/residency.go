// Package residency marks each line that gets a Sync, and each loop that gets a scope.
package residency

import "math"

var steps = 10

type cell struct{ heat float64 }

type plate struct {
	now, next []float64
	time      float64
	weights   [3]float64
}

func use(...any) bool { return true }

func alone(a []float64) {
	//nu:work
	for i := range a {
		a[i]++
	}
}

func alwaysLookedAt(a []float64) {
	for range steps {
		//nu:work
		for i := range a {
			a[i]++
		}
		use(a)
	}
}

func arithmetic(a, b []float64, p *plate, rows [][]float64) []float64 { // defer
	for t := 0; t < steps && p.time < 1; t++ {
		//nu:work
		for i := range len(rows[0]) { // scope
			b[i] = a[i]
		}
		a, b = b[1:], a
		p.now, p.next = p.next, p.now
		p.time += math.Sqrt(float64(min(t, len(a))))
		f := func() { use(a) }
		_ = f
	}
	return a
}

func touching(a []float64, cells []cell, c *cell, p *plate, x *float64, ch chan int, bytes []byte) (s float64) { // defer
	defer use() // defer
	for t := range steps {
		//nu:work
		for i := range a { // scope
			a[i] += cells[i].heat
		}
		switch t {
		case 0:
			s = a[0] // sync
			s += a[1]
		case 1:
			c.heat = 0 // sync
		case 2:
			s = *x // sync
		case 3:
			s = p.weights[0] // sync
		case 4:
			<-ch // sync
		case 5:
			ch <- t // sync
		case 6:
			go use() // sync
		case 7:
			return a[0] // sync
		case 8:
			a = make([]float64, t) // sync
		case 9:
			_ = string(bytes) // sync
		case 10:
			clear(a) // sync
		case 11:
			for _, v := range a { // sync
				s += v
			}
		case 12:
			goto end // sync
		case 13:
			s++
			fallthrough
		case 14:
			panic(t) // sync
		case 15:
			defer use() // sync defer
		}
		if t%100 == 0 && // the left operand decides first
			a[0] > 1 { // operand
			break
		} else if t > 5 && use() { // operand
			s++
		}
	}
end: // sync
	use()
	return s
}

func headers(a, dts []float64, bounds []int) { // defer
times:
	for _, dt := range dts {
		//nu:work
		for i := range a { // scope
			a[i] += dt
		}
		for range 2 {
			if dt < 0 {
				continue times // sync
			}
		}
		//nu:work
		for i := range a { // scope
			a[i] *= dt
		}
	} // sync
	for a[0] < 1 { // operand
		//nu:work
		for i := range bounds[0] { // scope
			a[i]++
		}
		//nu:work
		for i := range bounds[1] { // sync scope
			a[i]++
		}
	}
}

// An iterator runs between the iterations, and while a panic leaves them.
func iterator(a []float64, seq func(func() bool)) {
	for range seq {
		//nu:work
		for i := range a {
			a[i]++
		}
	}
}

// The loop's operand is a struct outside any array, so any pointer may reach it.
func inPlace(a []float64, p *plate) { // defer
	var total cell
	alias := &total
	for t := 0; t < 9; t++ {
		//nu:work
		for i := range a { // scope
			a[i] += total.heat
		}
		switch t {
		case 0:
			alias.heat++ // sync
		case 1:
			total.heat++ // sync
		case 2:
			p.time++ // sync
		}
	}
}

// A return stores into its named result.
func result(a []float64, fail bool) (total cell) { // defer
	for range 9 {
		//nu:work
		for i := range a { // scope
			a[i] += total.heat
		}
	}
	if fail {
		return cell{} // sync
	}
	return
}

// Each turn of a loop has a copy of the loop's variables.
func turns(a []float64) { // defer
	for total, t := (cell{}), 0; t < 9; t++ {
		//nu:work
		for i := range a { // scope
			a[i] += total.heat
		}
		//nu:work
		for i := range a { // scope
			a[i] *= total.heat
		}
	} // sync
}

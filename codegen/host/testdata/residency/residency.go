// Package residency says, after "=>", what each line does with its function's scope.
package residency

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

var steps = 10

type cell struct{ heat float64 }

type plate struct {
	now, next []float64
	time      float64
	weights   [3]float64
	link      *plate
}

var hook func(...any) bool

func alone(a []float64) {
	//nu:work
	for i := range a {
		a[i]++
	}
}

func alwaysLookedAt(a []float64) {
	for range steps {
		alone(a)
		hook(a)
	}
}

func arithmetic(a, b []float64, p *plate, rows [][]float64) []float64 {
	for t := 0; t < steps; t++ {
		//nu:work
		for i := range len(rows[0]) { // => scope
			b[i] = a[i] * math.Sqrt(float64(min(t, len(a))))
		}
		a, b = b[1:], make([]float64, len(a)) // => Confirm()
		p.now, p.next = p.next, p.now         // => Confirm()
		f := func() { hook(a) }
		_ = f
	}
	return a
} // => defer Sync()

func touching(a []float64, cells []cell, c *cell, p *plate, x *float64, ch chan int, bytes []byte, m map[int][]int) (s float64) {
	defer hook() // => defer Sync()
	for t := range steps {
		//nu:work
		for i := range a { // => scope
			a[i] += cells[i].heat
		}
		switch t {
		case 0:
			s = a[t/2]         // => Confirm().Reads(a, "[#]", t / 2)
			s += a[t/len(a)]   // => Confirm().Reads(a, "[]")
			a[len(a)-1] = s    // => Sets(a, "[#]", len(a) - 1)
			a[1] = s / a[0]    // => Reads(a, "[#]", 0).Updates(a, "[#]", 1)
			a[2] += s          // => Updates(a, "[#]", 2)
			a[3] = s / (s + 1) // => Updates(a, "[#]", 3)
			a[1:][0] = 1       // => Updates(a, "[:]")
		case 1:
			c.heat = 0        // => Updates(c, "*.heat")
			s = *x            // => Confirm().Reads(x, "*")
			s = p.weights[0]  // => Confirm().Reads(p, "*.weights[_]")
			_ = string(bytes) // => Reads(bytes, "[]")
			m[1][0]++         // => Updates(m, "~")
		case 2:
			<-ch // => Sync()
			s = a[0]
		case 3:
			ch <- t // => Sync()
		case 4:
			go alone(a) // => Sync()
		case 5:
			return a[0] // => Confirm().Reads(a, "[#]", 0)
		case 6:
			clear(a)       // => Clear
			copy(a, p.now) // => Move
		case 7:
			for i, b := 0, a; i < 2; i, b = i+1, p.now { // => Updates(a, "[]").Updates(p, "*.now[]")
				b[i] = 0
			}
		case 8:
			for range 2 { // => Updates(p, "*.now[#]", 0).Updates(p, "*.next~").Updates(p, "*.now~")
				p.now[0] = 1
				p.now, p.next = p.next, p.now
			}
		case 9:
			goto end // => Sync()
		case 10:
			s++ // => Confirm()
			fallthrough
		case 11:
			defer hook() // => Sync() defer Sync()
		}
		if t%100 == 0 &&
			a[0] > 1 { // => Reads(a, "[#]", 0)
			break
		} else if v := a[1]; v > 5 && hook() { // => Reads(a, "[#]", 1) Synced()
			s++ // => Confirm()
		}
	}
end: // => Sync()
	hook()
	return s
} // => defer Sync()

func (p *plate) row(i int) []float64 { return p.now[i*8 : i*8+8] }

func (p *plate) tick() { p.time++ }

func largest(x []float64) float64 {
	var own [4]float64
	copy(own[:], x)
	return slices.Max(own[:])
}

func depth(p *plate) int {
	if p == nil {
		return 0
	}
	return 1 + depth(p.link)
}

var watched []int

func peek() int { return watched[7] }

func callees(p *plate, a []float64, rng *rand.Rand) {
	poke := func() { a[0] = 1 }
	for t := range steps {
		//nu:work
		for i := range a { // => scope
			a[i]++
		}
		p.link.tick()                 // => Updates(p, "*.link*.time")
		_ = largest(p.row(t))         // => Confirm().Reads(p, "*.now[:]")
		poke()                        // => Updates(a, "[]")
		_ = peek()                    // => Reads(watched, "[]")
		_ = rng.IntN(9)               // => Calls("the source", rng, "*.src").Updates(rng, "~")
		fmt.Println("step", t, a[:2]) // => Prints().Reads(a, "~")
		switch watched := 0; t + watched {
		case 0:
			_ = peek() // => Sync()
		case 1:
			_ = depth(p) // => Sync()
		case 2:
			fmt.Println(time.Duration(t)) // => Sync()
		case 3:
			_ = time.Now() // => Sync()
		}
	}
} // => defer Sync()

type stepper interface{ step() float64 }

func (p *plate) step() (s float64) {
	a := p.now
	p.time++ // => Updates(p, "*.time")
	//nu:work
	for i := range a { // => scope
		a[i]++
	}
	return s
} // => defer Leave()

func calls(p *plate, all []stepper, sums []float64) {
	for p.step() > 0 { // => Ahead()
		sums[0] = p.step()   // => Open().Updates(sums, "[#]", 0) Then Updates(sums, "[#]", 0)
		all[1].step()        // => Ahead().Calls("step", all, "[#]", 1)
		hook(p.step())       // => Sync()
		p.step()             // => Ahead()
		p.now[0] += p.step() // => Sync()
	}
} // => defer Leave()

func headers(a, dts []float64, bounds []int, ch chan int) {
times:
	for _, dt := range dts { // => Over
		//nu:work
		for i := range a { // => scope
			a[i] += dt
		}
		if dt < 0 {
			continue times // => Turns(&nu_over1_)
		}
	} // => Turns(&nu_over1_)
	for t := 0; a[0] < 1; a[1]++ { // => Reads(a, "[#]", 0)
		//nu:work
		for i := range bounds[t] { // => Reads(bounds, "[#]", t) scope
			a[i]++
		}
	} // => Sync()
	for range ch { // => Sync()
		//nu:work
		for i := range a { // => scope
			a[i]++
		}
	} // => Sync()
} // => defer Sync()

// An iterator runs between the iterations, and while a panic leaves them.
func iterator(a []float64, seq func(func() bool)) {
	for range seq {
		//nu:work
		for i := range a {
			a[i]++
		}
		alone(a)
	}
}

// The loop's operand is a variable, and a return stores into it.
func result(a []float64, fail bool) (total cell) {
	for range 9 {
		//nu:work
		for i := range a { // => scope
			a[i] += total.heat
		}
		total.heat++ // => Updates(&total, "*.heat")
	}
	if fail {
		return cell{} // => Updates(&total, "*")
	}
	return
} // => defer Sync()

// Each turn of a loop has a copy of the loop's variables.
func turns(a []float64) {
	for total, t := (cell{}), 0; t < 9; t++ {
		//nu:work
		for i := range a { // => scope
			a[i] += total.heat
		}
		//nu:work
		for i := range a { // => scope
			a[i] *= total.heat
		}
	} // => Sync()
} // => defer Sync()

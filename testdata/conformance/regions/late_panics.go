// The host runs ahead of loops whose checks depend on data. After a panic, nothing that came later in the program has happened.
// conform: launches 100
// conform: waits 80
package main

import "fmt"

const n = 1 << 16

type state struct {
	index              []int32
	table, junk        []int32
	count, fresh, copy []int32
	steps              int
	notes              map[int]bool
}

// gather panics at the step that is given as bad. Nobody looks at what it writes.
func (s *state) gather(t, bad int) {
	//nu:work
	for i, k := range s.index {
		if t == bad && i > 1000 {
			k += int32(n + t)
		}
		s.junk[i] = s.table[k]
	}
}

func increment(x []int32) {
	//nu:work
	for i := range x {
		x[i]++
	}
}

func fill(x []int32, v int32) {
	//nu:work
	for i := range x {
		x[i] = v
	}
}

var global int

func (s *state) run(what, bad int) (result int) {
	captured := 0
	defer func() {
		fmt.Println(what, recover(), result, captured, global, s.steps, len(s.notes), s.count[7], s.fresh[7], s.copy[7])
	}()
	for t := 0; t < 100 || what == 0; t++ {
		increment(s.count)
		s.gather(t, bad)
		increment(s.count)
		s.gather(t+1, bad) // also panics, with another index
		s.gather(t, bad)
		if t != bad-1 {
			continue
		}
		switch what {
		case 1:
			result = 1
		case 2:
			captured++
		case 3:
			global++
		case 4:
			s.steps++
		case 5:
			s.notes[t] = true
		case 6:
			fill(s.fresh, 9)
		case 7:
			copy(s.copy, s.count)
		case 8:
			fmt.Println("unreached")
		case 9:
			return 5
		case 10:
			_ = s.table[n+t]
		case 11:
			increment(s.count[:8])
		case 12:
			s.steps = s.answer(t, bad)
		case 13:
			for captured = range 3 {
				increment(s.count)
			}
		}
	}
	return -1
}

func (s *state) answer(t, bad int) int {
	s.gather(t, bad)
	return 42
}

func (s *state) assigned(bad int) {
	defer func() { fmt.Println(recover(), s.steps) }()
	for t := range 9 {
		s.steps += s.answer(t, bad)
	}
}

func newState() *state {
	ints := func() []int32 { return make([]int32, n) }
	s := &state{ints(), ints(), ints(), ints(), ints(), ints(), 0, map[int]bool{}}
	for i := range s.index {
		s.index[i], s.fresh[i] = int32(i*31%n), 3
	}
	return s
}

func main() {
	newState().run(0, 25)
	for what := 1; what <= 13; what++ {
		newState().run(what, 3)
	}
	newState().assigned(6)
}

// An append fills spare capacity as Go does, may go through a pointer, and may decide when the loop ends.
package main

import "fmt"

type list struct{ items []byte }

func (l *list) add(text string) { l.items = append(l.items, text...) }

func evens(out, in []int) []int {
	//nu:work
	for _, v := range in {
		if v%2 == 0 {
			out = append(out, v)
		}
	}
	return out
}

func main() {
	in := make([]int, 3000)
	for i := range in {
		in[i] = i * i % 37
	}
	for _, room := range []int{2, 40, 3000} {
		backing := make([]int, room)
		out := evens(backing[:1], in)
		fmt.Println(len(out), out[len(out)-3:], backing[:min(room, 40)], &out[0] == &backing[0])
	}
	fmt.Println(evens(nil, []int{1, 3}) == nil)

	words, l := []string{"a", "", "bcd"}, &list{}
	//nu:work
	for _, v := range in[:200] {
		l.add(words[v%3])
	}
	fmt.Println(string(l.items))

	var first []int
	//nu:work
	for i, v := range in {
		if len(first) == 100 {
			break
		}
		if v > 30 {
			first = append(first, i)
		}
	}
	fmt.Println(first)

	// The spare capacity that is outgrown is still to be read.
	ahead := evens(in[:1000:1010], in)
	fmt.Println(len(ahead), ahead[1500:1600])

	// The result takes the place of what is still being read.
	kept := evens(in[:0], in)
	fmt.Println(len(kept), in[:20])
}

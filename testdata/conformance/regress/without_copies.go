// Arrays too large for an iteration's own memory, and bytes that are only looked at as a string, are not copied.
// conform: launches 3
package main

import (
	"bytes"
	"fmt"
	"strings"
)

type grid struct {
	base  int
	cells [40_000]int
}

func (g grid) at(i int) int { return g.base + g.cells[i] }

func main() {
	out, g := make([]int, 12), &grid{base: 1}
	g.cells[3], g.cells[39_999] = 4, 5
	//nu:work
	for i := range out {
		out[i] = g.at(i)
		for k, v := range g.cells {
			out[i] += k * v * i
		}
	}
	fmt.Println(out)

	rows := make([][200]int, len(out))
	//nu:work
	for i := range rows {
		old := rows[i] // a real copy, since the loop writes rows
		rows[i][i] = 7
		out[i] = old[i] + rows[i][i]
	}
	fmt.Println(out)

	text, data := "abracadabra é", []byte("cadabra cadabra")
	//nu:work
	for i := range out {
		out[i] = strings.Compare(text[i:], "bra") + 10*bytes.IndexByte(data[i:], 'c')
		for _, c := range []byte(text[i:]) {
			out[i] += 100 * int(c)
		}
		if string(data[:2]) == text[i:i+2] || bytes.HasPrefix(data[i:], data[:2]) {
			out[i] = -out[i]
		}
	}
	fmt.Println(out)
}

// Running values of other forms: flags, a float maximum that meets NaN, the previous element, and what an iteration has just stored.
package main

import (
	"fmt"
	"hash/crc32"
	"math"
)

func main() {
	const n = 9001
	text, x := make([]byte, n), make([]float64, n)
	for i := range text {
		text[i], x[i] = `ab"c<d>e,`[i*i/5%9], float64(i*7919%1013+i/9)
	}
	x[40] = math.NaN()

	state := make([][2]bool, n)
	quoted, inTag := false, false
	//nu:work
	for i, c := range text {
		if c == '"' {
			quoted = !quoted
		}
		if c == '<' {
			inTag = true
		} else if c == '>' {
			inTag = false
		}
		state[i] = [2]bool{quoted, inTag}
	}
	fmt.Println(quoted, inTag, hash(state))

	best, at, records, before := 0.0, -1, 0, 0.5
	steps := make([]float64, n)
	//nu:work
	for i, v := range x {
		if v > best {
			best, at = v, i
			records++
		}
		steps[i], before = v-before, v
	}
	fmt.Println(best, at, records, before, hash(steps))

	x[40] = 0
	total := 0.0 // of small integers, so that no order rounds it
	//nu:work
	for i := range x {
		x[i] *= 2
		total += x[i]
		steps[i] = total
	}
	fmt.Println(total, hash(steps))

	least, most := make([]float64, 256), make([]int, 256)
	//nu:work
	for i, c := range text {
		if e := -x[i]; e < least[c] {
			least[c] = e
		}
		if i%7 > 0 && i >= most[c] {
			most[c] = i
		}
	}
	fmt.Println(hash(least), hash(most))

	for _, gain := range []float64{0.5, 3, math.NaN()} {
		fmt.Println(latched(x, gain, 2))
	}
}

// latched clamps a parameter, and sets a flag, the first time that each is needed.
func latched(x []float64, gain, limit float64) (float64, int, uint32) {
	var loud []float64
	stage := -1
	//nu:work
	for i, v := range x {
		for range i % 3 {
			if v > 3000 && gain > limit {
				gain = limit
			}
		}
		if v*gain > 1500 && stage < 0 {
			stage = 7
		}
		if i%5 == 0 {
			loud = append(loud, v*gain+float64(stage))
		}
	}
	return gain, stage, hash(loud)
}

func hash(v any) uint32 { return crc32.ChecksumIEEE(fmt.Append(nil, v)) }

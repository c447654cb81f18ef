// Rows that stay on the device are seen with Go's values: by the host between loops, by loops over the flat slice
// that they were cut from or over other rows of it, and after the table itself has changed.
// conform: launches 40
package main

import (
	"fmt"
	"hash/crc32"
	"slices"
)

func mix(dst, src [][]int32, k int32) {
	//nu:work
	for y, row := range dst {
		for x := range row {
			row[x] = row[x]*3 + src[y%len(src)][x%5] + k
		}
	}
}

func bump(flat []int32) {
	//nu:work
	for i := range flat {
		flat[i] = flat[i]*5 + 1
	}
}

func sum(total *int32, rows [][]int32) {
	//nu:work
	for _, row := range rows {
		*total += row[1]
	}
}

func main() {
	flat := make([]int32, 240)
	wide, narrow := slices.Collect(slices.Chunk(flat, 40)), slices.Collect(slices.Chunk(flat[20:200], 9))
	own := [][]int32{make([]int32, 7), make([]int32, 5), make([]int32, 33)}
	for t := range int32(6) {
		mix(wide, own, t)
		wide[1][2] = t
		mix(own, narrow, wide[2][3])
		bump(flat[100:])
		mix(narrow, own, t)
		flat[30] += own[2][t]
		copy(flat[:10], flat[150:])
		mix(own, wide, 1)
		own[0], own[2] = own[2], own[0]
		own[1] = append(own[1], t)
		mix(wide[2:], own, 2)
		sum(&own[1][0], wide)
		clear(own[0][:3])
		bump(flat)
		mix(own, narrow[3:], 3)
	}
	fmt.Println(own, crc32.ChecksumIEEE(fmt.Append(nil, flat)))
}

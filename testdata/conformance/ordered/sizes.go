// Every form gives Go's result at sizes around those of tiles and pieces, whole and cut into three.
// conform: launches 60
package main

import (
	"fmt"
	"hash/crc32"
)

func forms(n, parts int) string {
	keys := make([]int32, n)
	for i := range keys {
		keys[i] = int32(i * i / 3 % 11)
	}
	sums, odd, sum := make([]int32, n), []int32(nil), int32(7)
	next, place := make([]int32, 11), make([]int32, n)
	//nu:work split=parts
	for i, k := range keys {
		if i == n-n/8 {
			break
		}
		if k == 3 {
			sum = 0
		}
		sum += k
		sums[i] = sum
		if k&1 == 1 {
			odd = append(odd, k, int32(len(odd)))
		}
		place[i] = next[k]
		next[k]++
	}
	return fmt.Sprint(sums, odd, odd == nil, sum, next, place)
}

func main() {
	for _, n := range []int{0, 1, 2, 63, 64, 65, 127, 128, 129, 351, 352, 353, 4095, 4096, 4097, 8191, 8193, 70001, 600011} {
		fmt.Println(n, crc32.ChecksumIEEE([]byte(forms(n, 1))), crc32.ChecksumIEEE([]byte(forms(n, 3))))
	}
}

// Conversions between int64 and floats are exact on both sides of 32 bits, and in vectors that mix the two. So are simple powers.
// conform: launches 2
package main

import (
	"fmt"
	"math"
)

func main() {
	var whole []int64
	for _, edge := range []int64{0, 1 << 24, 1 << 31, 1 << 32, 1 << 53, 1 << 61} {
		for d := int64(-300); d <= 300; d++ {
			whole = append(whole, edge+d)
		}
	}
	for _, v := range whole {
		whole = append(whole, -v)
	}
	n := len(whole)
	narrow, wide, back := make([]float32, n), make([]float64, n), make([]int64, 2*n)
	//nu:work
	//nu:dmine 8
	for i, v := range whole {
		narrow[i], wide[i] = float32(v), float64(v)
		back[i], back[n+i] = int64(float32(v)+0.75), int64(float64(v)-0.75)
	}
	for i := range whole {
		fmt.Println(narrow[i], wide[i], back[i], back[n+i])
	}

	powers := make([]float64, 16)
	//nu:work
	for i := range powers {
		powers[i] = math.Pow(10, float64(i)) + math.Pow(float64(i*i), 0.5)
	}
	fmt.Println(powers)
}

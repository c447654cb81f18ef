// Each form goes over 32 KiB, and then prints how often it may read them.
package main

import "fmt"

func scan(out, in []uint32) int {
	var sum uint32
	//nu:work
	for i, v := range in {
		if v == 0 {
			break
		}
		sum += v
		out[i] = sum
	}
	return int(out[len(out)/2])
}

func filter(out, in []uint32) int {
	out = out[:0]
	//nu:work
	for _, v := range in {
		if v>>30 == 0 {
			out = append(out, v)
		}
	}
	return len(out) + int(out[len(out)/2])
}

func match(_, in []uint32) int {
	want := in[len(in)-1]
	//nu:work
	for i, v := range in {
		if v == want {
			return i
		}
	}
	return -1
}

func main() {
	in, out := make([]uint32, 8192), make([]uint32, 8192)
	for i := range in {
		in[i] = uint32(i+1) * 0x9e3779b1
	}
	fmt.Println("passes 2: scan", scan(out, in))
	fmt.Println("passes 2: filter", filter(out, in))
	fmt.Println("passes 1: match", match(out, in))
}

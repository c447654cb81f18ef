package main

func main() {
	m := map[int]int{}
	//nu:work
	for i := range 9 {
		m[i] = i
	}
}

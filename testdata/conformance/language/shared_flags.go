// No iteration undoes another's update of a flag in memory.
// A flag is read while others may set it, which is harmless since all store the same value; a race detector cannot know that.
package main

import "fmt"

func main() {
	marks := make([]int8, 300_000)
	marks[1000], marks[150_007], marks[200_001] = 1, 1, 1
	seen, clean, some := make([]bool, 6), []bool{true, true, true, true, true, true}, make([]bool, 1)
	//nu:work
	for i := range marks {
		seen[i%6] = seen[i%6] || marks[i] > 0
		clean[i%6] = marks[i] == 0 && clean[i%6]
		some[0] = some[0] || marks[i] > 0
	}
	fmt.Println(seen, clean, some)
}

// unicode searches range tables through pointers to structs that hold slices.
package main

import (
	"fmt"
	"unicode"
)

func main() {
	out := make([]bool, 300)
	//nu:work
	for i := range out {
		out[i] = unicode.IsDigit(rune(i*47)) || unicode.IsUpper(rune(i*5))
	}
	fmt.Println(out)
}

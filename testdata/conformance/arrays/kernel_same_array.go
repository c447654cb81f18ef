// A kernel may be given one array for two parameters, and copy between them either way.
// conform: launches 2
package main

import (
	"fmt"
	"log"

	"github.com/nugo-gpu/nugo/runtime/nu"
)

//nu:kernel
func slide(t nu.Thread, dst, src []int32, to, from int) {
	row := 6 * t.Global(0)
	copy(dst[row+to:row+6], src[row+from:row+6])
}

func main() {
	a := nu.Wrap([]int32{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
	for _, move := range [][2]int{{1, 0}, {0, 2}} {
		if err := launchSlide(nu.Grid(2), a, a, move[0], move[1]); err != nil {
			log.Fatal(err)
		}
		fmt.Println(a.Read())
	}
}

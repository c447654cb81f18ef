package stats_test

import (
	"fmt"

	"github.com/nugo-gpu/nugo/examples/stats"
)

func ExampleMoments() {
	fmt.Println(stats.Moments([]float64{2, 4, 4, 4, 5, 5, 7, 9}))
	// Output: 5 4
}

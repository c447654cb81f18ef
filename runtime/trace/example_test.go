package trace_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/nugo-gpu/nugo/runtime/nu"
	"github.com/nugo-gpu/nugo/runtime/trace"
)

// A test can hold a computation to a budget. Run it with "nugo test" and NU_ZEROCOPY=0.
func ExampleStart() {
	var run bytes.Buffer
	stop := trace.Start(&run)

	a := nu.Wrap([]float32{1, 2, 3})
	for range 10 {
		//nu:work
		for i := range a.Len() {
			a.Set(i, 2*a.At(i))
		}
	}
	fmt.Println(a.Read())

	if err := stop(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(trace.Budget{Uploads: 1, Downloads: 1}.Check(&run))
	// Output:
	// [1024 2048 3072]
	// <nil>
}

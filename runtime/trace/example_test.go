package trace_test

import (
	"bytes"
	"fmt"
	"log"
	"os"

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

func ExampleReader() {
	text, err := os.ReadFile("testdata/version1.jsonl")
	if err != nil {
		log.Fatal(err)
	}
	r := trace.NewReader(bytes.NewReader(text))
	for e, err := r.Next(); err == nil; e, err = r.Next() {
		if e.Kind == trace.Copy {
			fmt.Println(e.Pos, e.Dir, e.Bytes, "bytes:", e.Why)
		}
	}
	// Output:
	// sample/main.go:8 upload 4096 bytes: the device reads it, and the host's copy is newer
	// sample/main.go:13 download 256 bytes: the loop's outcome is in them
	// sample/main.go:16 download 4096 bytes: the host reads it
}

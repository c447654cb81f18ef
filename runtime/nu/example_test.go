package nu_test

import (
	"fmt"
	"log"

	"github.com/nugo-gpu/nugo/runtime/nu"
)

// Built with nugo, the array stays on the device until it is printed.
func ExampleArray() {
	a := nu.New[int32](4)
	for range 3 {
		//nu:work
		for i := range a.Len() {
			a.Set(i, a.At(i)+int32(i))
		}
	}
	fmt.Println(a.Read())
	// Output: [0 3 6 9]
}

func ExampleWrap2() {
	m := nu.Wrap2([]float32{1, 2, 3, 4, 5, 6}, 2, 3)
	m.Set(1, 0, 40)
	fmt.Println(m.At(0, 2), m.Flat().Read())
	// Output: 3 [1 2 3 40 5 6]
}

func ExampleCompile() {
	scale, err := nu.Compile(`
		__kernel void scale(__global float *out, __global const float *in, float by) {
			out[get_global_id(0)] = by * in[get_global_id(0)];
		}`, "scale")
	if err != nil {
		log.Fatal(err)
	}
	in, out := nu.Wrap([]float32{1, 2, 3}), nu.New[float32](3)
	if err := scale.Launch(nu.Grid(in.Len()), nu.Out(out), nu.In(in), float32(2)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(out.Read())
	// Output: [2 4 6]
}

func ExampleStream() {
	s := nu.NewStream()
	a := nu.Wrap([]int32{1, 2, 3})
	a.Upload(s)
	//nu:work on=s
	for i := range a.Len() {
		a.Set(i, -a.At(i))
	}
	a.Download(s)
	// The host is free here.
	if err := s.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(a.Read())
	// Output: [-1 -2 -3]
}

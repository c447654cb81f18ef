// Runs makes the traces in this folder, each shape twice:
//
//	nugo build -trimpath -o runs . && ./runs split # fills the cache of kernels
//	NU_DEVICE=opencl NU_ZEROCOPY=0 NU_TRACE=split-1.jsonl ./runs split && gzip -9 split-1.jsonl
package main

import (
	"log"
	"os"
	"sync"

	"github.com/nugo-gpu/nugo/runtime/nu"
)

const n = 1 << 21

func iterate(x float32) float32 {
	for range 48 {
		x = x*x*0.25 + 0.5
	}
	return x
}

func pass(s *nu.Stream, a *nu.Array[float32]) {
	//nu:work on=s
	for i := range a.Len() {
		a.Set(i, iterate(a.At(i)))
	}
}

// bounce takes an array to the device and back, on each of some streams at once.
func bounce(streams int) {
	arrays := map[*nu.Stream]*nu.Array[float32]{}
	for range streams {
		arrays[nu.NewStream()] = nu.New[float32](n)
	}
	for range 12 {
		for s, a := range arrays {
			a.Write()[0]++
			pass(s, a)
			a.Download(s)
		}
	}
	for _, a := range arrays {
		a.Read()
	}
}

func staged(out, in []float32, pieces int) {
	//nu:work split=pieces
	for i := range out {
		out[i] = iterate(in[i])
	}
}

func main() {
	switch shape := os.Args[1]; shape {
	case "serial":
		bounce(1)
	case "streams":
		bounce(3)
	case "goroutines":
		var wg sync.WaitGroup
		for range 3 {
			wg.Go(func() { bounce(1) })
		}
		wg.Wait()
	case "whole", "split":
		out, in := make([]float32, 2*n), make([]float32, 2*n)
		for range 10 {
			staged(out, in, map[string]int{"whole": 1, "split": 4}[shape])
		}
	default:
		log.Fatal("want serial, streams, goroutines, whole or split")
	}
}

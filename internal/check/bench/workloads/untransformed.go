package main

// Each function here is its namesake in tuned.go, with factors of 1, which also switch off nugo's own choices.

func dgemmTNPlain(c, a, b []float64, n int) {
	//nu:work fma
	//nu:dmine 1 1
	for i := range n {
		for j := range n {
			s := 0.0
			//nu:unroll 1
			for k := range n {
				s += a[k*n+i] * b[k*n+j]
			}
			c[i*n+j] = s
		}
	}
}

func conv7Plain(dst, src, filter []float32, w, h int) {
	//nu:work
	//nu:dmine 1 1
	for y := radius; y < h-radius; y++ {
		for x := radius; x < w-radius; x++ {
			var s float32
			//nu:unroll 1
			for fy := range taps {
				//nu:unroll 1
				for fx := range taps {
					s += filter[fy*taps+fx] * src[(y+fy-radius)*w+x+fx-radius]
				}
			}
			dst[y*w+x] = s
		}
	}
}

package main

func Example() {
	main()
	// Output: [0 3 6 9] 3.145725e+06
}

package main

func Example() {
	main()
	// Output: [5 10 15 20]
}

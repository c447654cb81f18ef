package main

func Example() {
	main()
	// Output: 1048576 keys, sorted: true
}

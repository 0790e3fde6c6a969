package main

func Example() {
	main()
	// Output: density 1 comes out as 1.24 unweighed and 1.00 weighed, in 1 submission
}

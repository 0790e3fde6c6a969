package main

import (
	"testing"

	"github.com/scoria/scoria/internal/testkit/gputest"
)

func TestMain(m *testing.M) { gputest.Main(m) }

func Example() {
	main()
	// Output:
	// submissions: 1
	// [1.000 1.000 1.000 1.000]
	// [1.000 3.000 3.000 1.000]
	// [1.000 3.000 3.000 1.000]
	// [1.000 1.000 1.000 1.000]
}

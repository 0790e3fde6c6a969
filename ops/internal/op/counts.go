package op

import "math/bits"

// CeilDiv returns how many parts of b it takes to cover a.
func CeilDiv(a, b int) int { return (a + b - 1) / b }

// CeilPowerOfTwo returns the least power of two that is at least n, which must be positive.
func CeilPowerOfTwo(n int) int { return 1 << bits.Len(uint(n-1)) }

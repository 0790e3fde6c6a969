//go:build cgo

// Libscoria is Scoria's C interface, which scoria.h declares and documents. Build it with
//
//	go build -buildmode=c-shared ./cmd/libscoria
//
// A call passes from entry.c to the Go function of a like name. That checks the C arguments, and leaves all
// else to the catalog and the ops.
package main

func main() {}

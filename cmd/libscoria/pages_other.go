//go:build cgo && !linux

package main

func adviseHugePages([]byte) {}

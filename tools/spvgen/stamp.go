package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

var includeLine = regexp.MustCompile(`(?m)^\s*#\s*include\s+"([^"]+)"`)

// sourceStamp is an OpSourceExtension instruction that holds the hash of a shader and its includes.
// Drivers ignore that instruction.
func sourceStamp(source string) ([]byte, error) {
	hash := sha256.New()
	hash.Write([]byte(targetEnvironment))
	if err := hashSource(hash, source, map[string]bool{}); err != nil {
		return nil, err
	}
	const opSourceExtension = 4
	text := fmt.Appendf(nil, "source-sha256 %x", hash.Sum(nil))
	text = append(text, make([]byte, 4-len(text)%4)...)
	return append(binary.LittleEndian.AppendUint32(nil, uint32(1+len(text)/4)<<16|opSourceExtension), text...), nil
}

func hashSource(hash io.Writer, path string, seen map[string]bool) error {
	if seen[path] {
		return nil
	}
	seen[path] = true
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	// A checkout with CRLF line ends has the same shaders.
	fmt.Fprintf(hash, "%s\x00", bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
	for _, include := range includeLine.FindAllSubmatch(text, -1) {
		if err := hashSource(hash, filepath.Join(filepath.Dir(path), string(include[1])), seen); err != nil {
			return err
		}
	}
	return nil
}

func hasStamp(module, stamp []byte) bool { return bytes.Contains(module, stamp) }

// withStamp puts the stamp before the OpSource that glslang always writes, in the debug section.
func withStamp(module, stamp []byte) []byte {
	const headerBytes, opSource = 20, 3
	at := headerBytes
	for binary.LittleEndian.Uint16(module[at:]) != opSource {
		at += 4 * int(binary.LittleEndian.Uint16(module[at+2:]))
	}
	return slices.Concat(module[:at], stamp, module[at:])
}

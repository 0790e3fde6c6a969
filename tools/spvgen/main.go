// Spvgen compiles each NAME.comp under a folder to NAME.spv beside it, with glslangValidator,
// and checks the result with spirv-val. NAME.vert and NAME.frag become NAME.vert.spv and NAME.frag.spv.
//
// Each module is stamped with a hash of its source and includes. Only stale modules are rebuilt, and
// -check finds them without a compiler, whichever version of glslang built them.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const targetEnvironment = "vulkan1.1"

func main() {
	check := flag.Bool("check", false, "change nothing, and fail if a module is stale, missing or without a source")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() != 1 {
		log.Fatal("usage: spvgen [-check] FOLDER")
	}
	if err := update(flag.Arg(0), *check); err != nil {
		log.Fatal("spvgen: ", err)
	}
}

func update(root string, checkOnly bool) error {
	var problems []error
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if stem, ok := strings.CutSuffix(path, ".comp"); ok {
			problems = append(problems, updateModule(path, stem+".spv", checkOnly))
		} else if isGraphics(path) {
			problems = append(problems, updateModule(path, path+".spv", checkOnly))
		} else if source, ok := strings.CutSuffix(path, ".spv"); ok {
			if !isGraphics(source) {
				source += ".comp"
			}
			if _, err := os.Stat(source); err != nil {
				problems = append(problems, fmt.Errorf("%s has no source: delete it", path))
			}
		}
		return err
	})
	return errors.Join(append(problems, err)...)
}

func isGraphics(source string) bool {
	return strings.HasSuffix(source, ".vert") || strings.HasSuffix(source, ".frag")
}

func updateModule(source, target string, checkOnly bool) error {
	stamp, err := sourceStamp(source)
	if err != nil {
		return err
	}
	if module, err := os.ReadFile(target); err == nil && hasStamp(module, stamp) {
		return nil
	}
	if checkOnly {
		return fmt.Errorf("%s is stale against %s: run go generate", target, source)
	}

	draft := target + ".tmp"
	defer os.Remove(draft)
	if err := run("glslangValidator", "--quiet", "--target-env", targetEnvironment, "-o", draft, source); err != nil {
		return err
	}
	module, err := os.ReadFile(draft)
	if err != nil {
		return err
	}
	if err := os.WriteFile(draft, withStamp(module, stamp), 0o666); err != nil {
		return err
	}
	if err := run("spirv-val", "--target-env", targetEnvironment, draft); err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	return os.Rename(draft, target)
}

func run(program string, args ...string) error {
	output, err := exec.Command(program, args...).CombinedOutput()
	if errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("%w (Debian has it in glslang-tools or spirv-tools)", err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}

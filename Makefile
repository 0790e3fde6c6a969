# Each target installs what it needs, through tools/setup.sh.

export SCORIA_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/scoria
LINT := $(SCORIA_TOOLS)/lint/bin
DRIVER_FILE := lvp_icd.$(shell uname -m).json
CURRENT_LAVAPIPE := $(SCORIA_TOOLS)/lavapipe/share/vulkan/icd.d/$(DRIVER_FILE)
PYTEST := -m pytest -q -p no:cacheprovider "$(CURDIR)/python/tests"
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

.PHONY: build demo lavapipe wheel library test test-go test-python test-python-current test-torch test-silx test-install test-race test-current test-lanes test-slurm test-zarr test-astra test-compilers test-windows test-arm64 test-fft-sweep viewer viewer-screenshot lint generate check-generated record-api cross bundle chart bench bench-python bench-corrections pictures bench-reading

build:
	CGO_ENABLED=0 go build -o bin/scoria ./cmd/scoria

# A phantom, then a flawed scan: first as it is, for the warnings, and then with the flags that they name.
demo: build
	tools/setup.sh run hdf5
	bin/scoria demo -o out --force
	bin/scoria simulate -o out/scan.h5 --force
	bin/scoria recon out/scan.h5 -o out/flawed.h5 --preview out/flawed.png --force
	bin/scoria recon out/scan.h5 -o out/mended.h5 --preview out/mended.png --force --zingers --rings --ring-method columns

# Installs current lavapipe without root, and prints the setting that selects it: eval "$(make -s lavapipe)"
lavapipe:
	@tools/setup.sh lavapipe
	@bash -c 'printf "export VK_ICD_FILENAMES=%q\n" "$$0"' "$(CURRENT_LAVAPIPE)"

wheel:
	tools/setup.sh wheel
	rm -f dist/scoria-*.whl
	/usr/bin/python3 -m hatchling build -t wheel -d dist

library:
	go build -buildmode=c-shared -trimpath -o bin/libscoria.so ./cmd/libscoria
	cp cmd/libscoria/scoria.h bin/
	rm bin/libscoria.h

test: test-go test-python

test-go:
	tools/setup.sh test
	go test -timeout 45m ./...

test-python: wheel
	tools/setup.sh test python
	tools/with-wheel.sh /usr/bin/python3 $(PYTEST)

test-python-current: wheel
	tools/setup.sh test python-current
	tools/with-wheel.sh "$(SCORIA_TOOLS)/python-current/bin/python" $(PYTEST)

# Compiling, exporting and other libraries' layers. mmcv and the ONNX exporter's packages need an older PyTorch.
ON_OLDER_TORCH := mmcv or onnx or autocast
test-torch: wheel
	tools/setup.sh test torch
	tools/with-wheel.sh "$(SCORIA_TOOLS)/torch/bin/python" $(PYTEST)/modern -k 'autocast or not ($(ON_OLDER_TORCH))'
	tools/with-wheel.sh "$(SCORIA_TOOLS)/mmcv/bin/python" $(PYTEST)/modern -k '$(ON_OLDER_TORCH)'

# silx's own tests of its backprojection and FFT, on our classes.
test-silx: wheel
	tools/setup.sh test python
	tools/with-wheel.sh /usr/bin/python3 $(PYTEST)/silx_suite/check_silx.py

# pip install, from the wheel and from the last commit.
test-install: wheel
	tools/setup.sh test python
	tools/with-wheel.sh /usr/bin/python3 $(PYTEST)/check_install.py

# The packages that start goroutines.
test-race:
	tools/setup.sh test
	go test -race -skip TenThousand ./engine ./internal/files/arrayfile/... ./internal/files/atomicfile \
		./internal/files/parallel ./internal/files/rowcache
	go test -race -run 'Goroutines|Stream|Larger|Shards|Interrupted|Sweep|DoesNotDepend|BeyondItsSlab|EveryOutput' ./pipeline ./recon ./internal/files/volume

# The conformance tests again on current lavapipe with its own limits, and the kernels that only it runs.
test-current:
	tools/setup.sh test lavapipe
	VK_ICD_FILENAMES="$(CURRENT_LAVAPIPE)" SCORIA_TEST_DEVICE=lavapipe go test ./tests \
		-run 'Golden|Silx' -skip '//floor|///floor'
	VK_ICD_FILENAMES="$(CURRENT_LAVAPIPE)" SCORIA_TEST_DEVICE=lavapipe go test ./ops/fft ./ops/attention ./ops/interp ./ops/points \
		-run '/lavapipe/^software$$' -skip 'Large|Longest|EveryLength|AnyAxes|Tuned'
	VK_ICD_FILENAMES="$(CURRENT_LAVAPIPE)" SCORIA_TEST_DEVICE=lavapipe go test ./ops/array -run ReductionsOfLong
	VK_ICD_FILENAMES="$(CURRENT_LAVAPIPE)" SCORIA_TEST_DEVICE=lavapipe go test ./ops/tomo \
		-run '(Lanes|Beam|ConeInParts|AddAndAxis|Fourier|Project|Solvers)/lavapipe/^software$$'

# The self-checks with 4, 8 and 16 SIMD lanes. The device is chosen by its width, so one that ignores it fails.
# Mesa's shader cache must be off, since it mixes the widths up.
test-lanes: build
	tools/setup.sh run
	for bits in 128 256 512; do \
		MESA_SHADER_CACHE_DISABLE=true LP_NATIVE_VECTOR_WIDTH=$$bits bin/scoria selftest --device "$$bits bits" || exit 1; \
	done

# Shards under srun and a job array, on a one-node Slurm that the test starts on loopback.
test-slurm:
	tools/setup.sh test slurm
	go test -count 1 -tags slurm -run Slurm ./cmd/scoria

# OME-Zarr stores through zarr-python and ome-zarr, at every level.
test-zarr: build
	tools/setup.sh run zarr
	"$(SCORIA_TOOLS)/zarr/bin/python" tools/check_zarr.py bin/scoria

# The projector, SIRT and CGLS against ASTRA's CPU code.
test-astra: wheel
	tools/setup.sh run lavapipe astra
	VK_ICD_FILENAMES="$(CURRENT_LAVAPIPE)" tools/with-wheel.sh "$(SCORIA_TOOLS)/astra/bin/python" "$(CURDIR)/tools/peers/check_astra.py"

# Every kernel through AMD's and NVK's compilers, and to Metal.
test-compilers:
	tools/setup.sh test compilers
	go test -count 1 -v -tags compilers -timeout 20m ./engine/internal/compilers

# The self-checks and a TIFF scan, under Wine.
test-windows:
	tools/setup.sh windows
	go test -count 1 -v -tags platforms -run Windows ./tests/platforms

# The same under qemu.
test-arm64:
	tools/setup.sh arm64
	go test -count 1 -v -tags platforms -timeout 1h -run Arm64 ./tests/platforms

# Every FFT length to 4,096, on both drivers.
test-fft-sweep:
	tools/setup.sh test
	go test -timeout 0 ./ops/fft -run EveryLength -sweep 4096

# The viewer is a module of its own, since it needs GLFW. SINOGRAM names a file to show.
viewer:
	tools/setup.sh run viewer
	go -C examples/viewer run . $(if $(SINOGRAM),"$(abspath $(SINOGRAM))")

# Runs the viewer under Xvfb, presses keys, checks the window against the slice and saves it as PNG.
PNG ?= out/viewer.png
viewer-screenshot:
	tools/setup.sh test viewer
	mkdir -p "$$(dirname "$$PNG_PATH")"
	go -C examples/viewer test -count 1 . -png "$$(realpath "$$PNG_PATH")"
viewer-screenshot: export PNG_PATH = $(PNG)

# golangci-lint's cache keeps absolute paths, so one shared between checkouts reports on another's files.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/.lint_cache
lint:
	tools/setup.sh lint test viewer
	"$(LINT)/golangci-lint" run --build-tags slurm,compilers,platforms ./...
	cd examples/viewer && "$(LINT)/golangci-lint" run ./...
	cd tools/chart && "$(LINT)/golangci-lint" run ./...
	"$(LINT)/ruff" check .
	"$(LINT)/ruff" format --check .
	"$(LINT)/mypy"

generate:
	tools/setup.sh test
	go generate ./...

check-generated:
	go run ./tools/spvgen -check .
	go generate ./vk
	git diff --exit-code -- vk
	go mod tidy -diff
	go -C examples/viewer mod tidy -diff
	go -C tools/chart mod tidy -diff

# Adds what is new in the public interfaces to their records in api/.
record-api: wheel
	tools/setup.sh python
	SCORIA_RECORD_API=1 go test -count 1 -run APIOf ./tests ./cmd/scoria
	SCORIA_RECORD_API=1 tools/with-wheel.sh /usr/bin/python3 $(PYTEST) -k api_of

# Optimising would double the time, and prove no more.
cross:
	for platform in $(PLATFORMS); do \
		CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/} go build -gcflags='all=-N -l -dwarf=false' -ldflags='-s -w' ./... || exit 1; \
	done

bundle:
	tools/bundle.sh

# Draws the first table of docs/performance.md.
chart:
	go -C tools/chart run . ../../docs/performance.md ../../docs/images/speed.png

# WORKLOADS picks rows and passes options, as in: make bench WORKLOADS="fft:all msda --pairs 9"
# DRIVER is a driver's manifest. If it is empty, the system's best device is timed.
# A Python of your own comes last among the peers', in case its PyTorch has CUDA.
DRIVER ?= $(CURRENT_LAVAPIPE)
bench: build wheel
	tools/setup.sh run lavapipe peers
	$(if $(DRIVER),VK_ICD_FILENAMES="$(DRIVER)") tools/with-wheel.sh "$(SCORIA_TOOLS)/peers/bin/python" \
		"$(CURDIR)/tools/peers/compare.py" --scoria "$(CURDIR)/bin/scoria" \
		--python "$(SCORIA_TOOLS)/peers/bin/python" --python "$(SCORIA_TOOLS)/peers-torch/bin/python" \
		--python /usr/bin/python3 $$(python3 -c 'import numpy' 2>/dev/null && echo --python python3) $(WORKLOADS)

bench-corrections: build
	tools/setup.sh run lavapipe peers
	VK_ICD_FILENAMES="$(CURRENT_LAVAPIPE)" "$(SCORIA_TOOLS)/peers/bin/python" tools/peers/corrections.py --scoria bin/scoria

pictures:
	tools/setup.sh run
	go run ./tools/pictures docs/images

# Current lavapipe needs a newer C++ library than the system's PyTorch would load.
bench-python: build wheel
	tools/setup.sh run lavapipe python-current
	VK_ICD_FILENAMES="$(CURRENT_LAVAPIPE)" tools/with-wheel.sh "$(SCORIA_TOOLS)/python-current/bin/python" \
		"$(CURDIR)/tools/peers/overhead.py" --scoria "$(CURDIR)/bin/scoria" $(WORKLOADS)

# READING passes layouts and options, as in: make bench-reading READING="gzip-10-frames --memory 256M"
bench-reading: build
	tools/setup.sh compilers reading
	"$(SCORIA_TOOLS)/reading/bin/python" tools/peers/reading.py --scoria bin/scoria $(READING)

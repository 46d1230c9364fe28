# Short names for the CMake presets. A failed package install does not stop a build: CMake says what it lacks.
BUILD = cmake --preset release -DTILEWRIGHT_TESTS=$(1) && cmake --build build
TEST = ctest --test-dir build --parallel $(shell nproc) --output-on-failure --no-tests=error

.PHONY: all demo test test-all test-gpu lint deb wheel

all:
	@tools/install-packages --only-list build
	$(call BUILD,OFF)

demo:
	-@tools/install-packages build
	$(call BUILD,OFF)
	rm -f build/demo.db build/demo.db-*
	build/bin/tilewright tune examples/demo.csv --store build/demo.db --budget 45

test:
	-@tools/install-packages build test
	$(call BUILD,ON)
	$(TEST) --exclude-regex Thorough

test-all:
	-@tools/install-packages build test amd
	$(call BUILD,ON)
	$(TEST)

test-gpu:
	-@tools/install-packages build test
	$(call BUILD,ON)
	@build/bin/tilewright devices --json - | grep -q '"kind": "gpu"' || { echo 'There is no GPU to test on.' >&2; exit 1; }
	$(TEST)

deb:
	-@tools/install-packages build deb
	$(call BUILD,OFF)
	cd build && cpack

wheel:
	-@tools/install-packages build wheel
	tools/make-wheel

lint:
	-@tools/install-packages build test lint
	cmake --preset release -DTILEWRIGHT_TESTS=ON
	tools/lint

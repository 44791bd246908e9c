# A thin front to Meson and to scripts/. Each target installs what it needs.

.PHONY: all run test lint check-staging check-module check-arm64 check-install check-stress check-deploy
.PHONY: bench bench-cameras gpu-bundle check-bundle install uninstall deb clean

all:
	@scripts/setup build
	@test -f build/build.ninja || meson setup build
	@meson compile -C build

# make run INPUT=clip.mp4 runs the demo on that video. The name reaches the shell as a variable, so
# that any character may be in it.
run: export MGVISION_INPUT := $(value INPUT)
run: all
	@scripts/setup run
	@build/mgvision demo $${MGVISION_INPUT:+-- "$$MGVISION_INPUT"}

test: all
	@scripts/setup test
	@scripts/test $(TESTFLAGS)

lint: all
	@scripts/setup lint
	@scripts/lint-go
	@scripts/lint-others

check-staging: all
	@scripts/setup run
	@scripts/check-staging

check-module: all
	@scripts/setup run
	@scripts/check-module

check-arm64:
	@scripts/setup build
	@scripts/setup arm64
	@scripts/check-arm64 $(TESTFLAGS)

check-install:
	@scripts/setup root
	@scripts/clean-root scripts/check-install

check-stress: all
	@scripts/setup test
	@scripts/check-stress

check-deploy:
	@scripts/setup deploy
	@scripts/check-deploy

bench: all
	@scripts/setup bench
	@/usr/bin/python3 -m bench $(BENCHFLAGS)

DURATION = 10m
CAMERAS = 32
SCENE = mixed
bench-cameras: all
	@scripts/setup run
	@scripts/go test ./cmd/mgvision -run '^$$' -bench Cameras -benchtime 1x -timeout 0 -cameras-for $(DURATION) -cameras $(CAMERAS) -cameras-scene $(SCENE)

gpu-bundle: all
	@scripts/setup run
	@scripts/gpu-bundle

check-bundle: gpu-bundle
	@scripts/check-bundle

install:
	@scripts/install

uninstall:
	@ninja -C build uninstall
	@scripts/return-build build

deb:
	@scripts/setup build
	@scripts/setup deb
	@scripts/deb

clean:
	rm -rf build

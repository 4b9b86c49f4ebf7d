GOLANGCI_LINT_VERSION := 2.15.0
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
# The packages with assembly, for which -tags purego selects portable Go code.
KERNELS := ./internal/counting/words/... ./internal/counting/count/... ./internal/reading/compressed/... ./internal/reading/format/jsonrecord

TOOLS := $(CURDIR)/.tools
GOLANGCI_LINT := $(TOOLS)/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
CONDA_CLIENT = $(shell command -v micromamba || command -v mamba || command -v conda)
AXE_VERSION := 4.14.1
SKIPS := $(TOOLS)/skips
LDFLAGS := -s -w $(if $(VERSION),-X github.com/wordmill/wordmill/internal/presenting/cli.version=$(VERSION))

IMAGE ?= wordmill:local
# Which benchmarks to run, and flags for them. docs/performance.md lists both.
BENCH ?= Speed
BENCHFLAGS ?=

export PATH := $(PATH):$(TOOLS)/minio/bin:$(TOOLS)/kustomize/bin:$(TOOLS)/actionlint/bin:$(TOOLS)/duckdb/bin
export PATH := $(PATH):$(TOOLS)/weed/bin:$(TOOLS)/qemu-execve-aarch64/bin

.PHONY: build test test-slow soak bench tools axe soak-tools lint cross dist image clean

# Builds the programs into bin/. VERSION=1.2.3 overrides what --version says.
build:
	CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...

# Nothing is taken from the test cache, which knows neither of the programs that
# tests build nor of a MinIO that has been installed since. Many tests
# mostly wait, so more of them run at once than a small machine has cores.
test: tools axe
	@mkdir -p '$(TOOLS)' && : >'$(SKIPS)'
	WORDMILL_TEST_SKIPS='$(SKIPS)' go test -count=1 -timeout 30m -parallel 4 -skip '^TestSlow' ./...
	@sort -u '$(SKIPS)'

# What make test leaves out: the full crash sweep, the drills and other slow tests, the race detector, and the portable kernels.
test-slow: tools axe
	go test -count=1 -timeout 30m -run '^TestSlow' ./e2e/...
	go test -race -count=1 -timeout 30m . ./cmd/... ./internal/...
	go test -count=1 -tags purego $(KERNELS)

# The long round of faults, the tests on other servers, on arm64 and under Wine, and a sample of the crash sweep
# under the race detector. One package runs at a time, because some drills check promised times.
soak: tools soak-tools
	WORDMILL_SOAK=1 go test -p 1 -count=1 -timeout 2h -v -run '^TestSoak' ./e2e/... ./internal/store
	go test -race -count=1 -timeout 1h -skip '^TestSlow' ./e2e/crash

bench: tools
	go test -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 0 ./bench $(BENCHFLAGS)

# Programs that tests use, as program:package. Without one, its tests are skipped
# with a line that says so, except that MinIO's first turn to Docker.
tools: PROGRAMS := minio:minio-server kustomize:kustomize actionlint:actionlint duckdb:duckdb-cli=1.5.1
soak-tools: PROGRAMS := weed:seaweedfs qemu-execve-aarch64:qemu-execve-aarch64
tools soak-tools:
	@for tool in $(PROGRAMS); do \
		program=$${tool%:*}; \
		command -v $$program >/dev/null || [ -z '$(CONDA_CLIENT)' ] || { \
			echo "Installing $$program from conda-forge into .tools"; \
			'$(CONDA_CLIENT)' create --yes --quiet --prefix "$(TOOLS)/$$program" --override-channels --channel conda-forge $${tool#*:} || \
				echo "$$program could not be installed"; \
		}; \
	done

# The accessibility checker that the tests run in Chromium.
axe:
	@grep -qs '"version": "$(AXE_VERSION)"' '$(TOOLS)/axe/node_modules/axe-core/package.json' || ! command -v npm >/dev/null || { \
		echo "Installing axe-core from npm into .tools"; \
		mkdir -p '$(TOOLS)/axe' && npm install --silent --no-save --ignore-scripts --prefix '$(TOOLS)/axe' axe-core@$(AXE_VERSION) || \
			echo "axe-core could not be installed"; \
	}

lint:
	@[ -x '$(GOLANGCI_LINT)' ] || GOBIN='$(dir $(GOLANGCI_LINT))' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION)
	@files=$$(go list -f '{{.Dir}}' ./... | tr '\n' '\0' | xargs -0 gofmt -l) && [ -z "$$files" ] || { echo "Run gofmt -w on: $$files"; exit 1; }
	go vet ./...
	go vet -tags purego $(KERNELS)
	'$(GOLANGCI_LINT)' run

# Checks that every package compiles for every platform.
cross:
	@for platform in $(PLATFORMS); do \
		echo "$$platform"; \
		CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/} go build ./... || exit; \
	done

# Writes an archive for each platform, and their checksums, into dist/.
dist:
	rm -rf dist
	@for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name=wordmill-$(or $(VERSION),dev)-$$os-$$arch; \
		echo "$$name"; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -trimpath -ldflags '$(LDFLAGS)' -o "dist/$$name/" ./cmd/... && \
		cp -R README.md CHANGELOG.md LICENSE NOTICE docs examples "dist/$$name/" && \
		mkdir -p "dist/$$name/deploy/kubernetes" && cp -R deploy/access "dist/$$name/deploy/" && \
		cp deploy/kubernetes/*.yaml "dist/$$name/deploy/kubernetes/" && \
		(cd dist && if [ $$os = windows ]; then zip -qr "$$name.zip" "$$name"; else tar -czf "$$name.tar.gz" "$$name"; fi) && \
		rm -r "dist/$$name" || exit; \
	done
	cd dist && shasum -a 256 wordmill-* >SHA256SUMS

image:
	docker build --build-arg 'VERSION=$(VERSION)' --tag '$(IMAGE)' .

clean:
	rm -rf bin dist .tools

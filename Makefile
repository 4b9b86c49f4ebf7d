GOLANGCI_LINT_VERSION := 2.15.0
PLATFORMS := linux/amd64 linux/arm64 darwin/arm64 windows/amd64
# The packages with assembly, whose portable twins -tags purego selects.
KERNELS := ./internal/words/... ./internal/count/...

TOOLS := $(CURDIR)/.tools
GOLANGCI_LINT := $(TOOLS)/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
SKIPS := $(TOOLS)/skips
LDFLAGS := -s -w $(if $(VERSION),-X github.com/wordmill/wordmill/internal/cli.version=$(VERSION))

.PHONY: build test lint cross minio clean

# Builds the programs into bin/. VERSION=1.2.3 overrides what --version says.
build:
	CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...

# Nothing is taken from the test cache, which knows neither of the programs that
# tests build nor of a MinIO that has been installed since.
test: minio
	@mkdir -p '$(TOOLS)' && : >'$(SKIPS)'
	PATH="$$PATH:$(TOOLS)/minio/bin" WORDMILL_TEST_SKIPS='$(SKIPS)' go test -race -count=1 ./...
	go test -race -count=1 -tags purego $(KERNELS)
	@sort -u '$(SKIPS)'

# Without a minio program, the tests turn to Docker, and without that they skip.
minio:
	@if ! command -v minio >/dev/null && [ ! -x '$(TOOLS)/minio/bin/minio' ] && command -v micromamba >/dev/null; then \
		echo 'Installing MinIO from conda-forge into .tools/minio'; \
		micromamba create --yes --quiet --prefix '$(TOOLS)/minio' --override-channels --channel conda-forge minio-server || \
			echo 'MinIO could not be installed'; \
	fi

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

clean:
	rm -rf bin dist .tools

LINT_VERSION := v2.15.0
# The version is part of the path, so that raising it installs the new one.
LINT_DIR := bin/golangci-lint-$(LINT_VERSION)
# Empty, these mean the version in internal/version, and every platform that the target supports.
VERSION :=
PLATFORMS :=
BUILD_FLAGS := -trimpath -ldflags='-s -w$(if $(VERSION), -X github.com/krmpipe/krmpipe/internal/version.Version=$(VERSION))'
# Built as the programs are, so that it shares their compiled packages.
RELEASE := CGO_ENABLED=0 go run -trimpath ./internal/tools/release

.DEFAULT_GOAL := help
.PHONY: help build install dist images load push demo test e2e lint bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-8s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build krmpipe and each function into bin/
	CGO_ENABLED=0 go build $(BUILD_FLAGS) -o bin/ ./cmd/...

install: ## Install krmpipe into Go's bin directory
	CGO_ENABLED=0 go install $(BUILD_FLAGS) ./cmd/krmpipe

dist: ## Write archives for Linux, macOS and Windows, with checksums, into dist/
	$(RELEASE) dist $(if $(VERSION),--version='$(VERSION)') $(if $(PLATFORMS),--platforms='$(PLATFORMS)')

images: ## Write an OCI layout for each function and for krmpipe into dist/images/
	@$(RELEASE) images $(if $(VERSION),--version '$(VERSION)') $(if $(PLATFORMS),--platforms '$(PLATFORMS)')

load: images ## Load the images into docker, or into what KRM_FN_RUNTIME names
	@$(RELEASE) load

push: $(if $(IMAGE_PREFIX),images) ## Publish the images under IMAGE_PREFIX, and print their digests
	$(if $(IMAGE_PREFIX),,$(error say where to publish: make push IMAGE_PREFIX=registry.example.com/team))
	@$(RELEASE) push --prefix '$(IMAGE_PREFIX)'

demo: build ## Render a good package, then catch a broken one
	examples/demo.sh

test: ## Run the tests
	go test ./...

e2e: build ## Test against real programs; needs etcd, kube-apiserver, kubectl, podman and runc on PATH
	go test -tags e2e -count=1 -timeout=30m -v ./internal/tools/e2e

lint: $(LINT_DIR)/golangci-lint ## Run go vet and golangci-lint
	go vet -tags e2e ./...
	$(LINT_DIR)/golangci-lint run

bench: build ## Compare time and memory with kpt and its catalog; BENCH=-h lists the flags
	go run ./internal/tools/bench $(BENCH)

$(LINT_DIR)/golangci-lint:
	CGO_ENABLED=0 GOBIN="$(CURDIR)/$(LINT_DIR)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

LINT_VERSION := v2.15.0
# The version is part of the path, so that raising it installs the new one.
LINT_DIR := bin/golangci-lint-$(LINT_VERSION)
BUILD_FLAGS := -trimpath -ldflags='-s -w'

.DEFAULT_GOAL := help
.PHONY: help build install demo test e2e lint bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-8s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build krmpipe and each function into bin/
	CGO_ENABLED=0 go build $(BUILD_FLAGS) -o bin/ ./cmd/...

install: ## Install krmpipe into Go's bin directory
	CGO_ENABLED=0 go install $(BUILD_FLAGS) ./cmd/krmpipe

demo: build ## Render a good package, then catch a broken one
	examples/demo.sh

test: ## Run the tests
	go test ./...

e2e: build ## Test against a real API server; needs etcd, kube-apiserver and kubectl on PATH
	go test -tags e2e -count=1 -v ./pkg/internal/e2e

lint: $(LINT_DIR)/golangci-lint ## Run go vet and golangci-lint
	go vet -tags e2e ./...
	$(LINT_DIR)/golangci-lint run

bench: build ## Compare time and memory with kpt and its catalog; BENCH=-h lists the flags
	go run ./pkg/internal/bench $(BENCH)

$(LINT_DIR)/golangci-lint:
	CGO_ENABLED=0 GOBIN="$(CURDIR)/$(LINT_DIR)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

# make demo    run the photo filter on a drawn picture, or on IMAGE=file
# make test    run the tests; make test-all adds those that take longest, and cross-compiles
# make lint    check formatting, and run the linters
# make dist    build archives of the command for Linux, macOS and Windows, in dist/
# make fuzz    test a million random pairs of a loop and a schedule, 20,000 on drivers, and fuzz the directive parser (hours; it resumes)
# make drivers run every conformance case under both schedules on PoCL 3.1, PoCL 7.1 and Intel's runtime
# make bench   time the workloads beside their peers, and rewrite the figures of docs/performance.md
# make whole   time whole programs beside plain Go, and rewrite their table there
# make tuned   tune the workloads on PoCL 7.1 and Intel's runtime, and rewrite their table there
# make bundle  build programs that check and time nugo on a machine without Go, in bundle/
# make counters count what the GPU schedule asks of a GPU, beside hand-written kernels
# make spills  check the workloads' GPU kernels with NVIDIA's assembler
# make cluster run an example over two PoCL-Remote servers, in a network namespace of their own; also cluster-test and cluster-bench

.PHONY: demo test test-all lint dist fuzz drivers bench whole tuned bundle counters spills cluster cluster-test cluster-bench

MODULES := $(patsubst %/go.mod,%,$(shell find . -name go.mod -not -path '*/testdata/*' -not -path '*/node_modules/*'))
WEB := internal/tracetool/web
TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/nugo-tools
FUZZER := go run ./internal/check/difftest/fuzz
# The linter's cache holds file paths, so each checkout has its own: a finding cached by one that is gone cannot be matched to its nolint.
GOLANGCI := PATH="$(CURDIR)/bin/lint/bin:$$PATH" GOLANGCI_LINT_CACHE="$(CURDIR)/bin/lint/cache" golangci-lint

demo:
	@.ci/need driver || echo "The demo will run on goroutines."
	go run ./cmd/nugo run ./examples/photo $(if $(IMAGE),"$(IMAGE)",-demo)

test: $(WEB)/node_modules
	@.ci/need driver oclgrind rusticl chromium
	go test -timeout 60m ./...
	go -C internal/check/bench test ./...

test-all:
	TEST_ALL=1 $(MAKE) test
	GOOS=darwin GOARCH=arm64 go build ./cmd/... ./runtime/...
	GOOS=windows GOARCH=amd64 go build ./cmd/... ./runtime/...

lint: $(WEB)/node_modules
	@.ci/need golangci-lint
	@unformatted=$$(git ls-files -co --exclude-standard '*.go' | xargs gofmt -l); \
		[ -z "$$unformatted" ] || { echo "gofmt would change:" $$unformatted; exit 1; }
	@for module in $(MODULES); do echo "linting $$module"; \
		(cd $$module && go mod tidy -diff && go vet ./... && $(GOLANGCI) run --config "$(CURDIR)/.golangci.yml" ./...) || exit 1; done
	npm run --silent --prefix $(WEB) check
	go vet -tags nuhost ./runtime/...

dist:
	go run ./internal/build/dist

fuzz:
	@.ci/need driver oclgrind
	go test -run '^$$' -fuzz FuzzParse -fuzztime 1m ./annotate
	$(FUZZER) -on interpreter -pairs 1000000
	$(FUZZER) -on oclgrind -pairs 15000 -trials 1 -schedules 10
	$(FUZZER) -on driver -pairs 5000 -trials 8 -schedules 5
	$(FUZZER) -on builds -loops 1000

drivers: $(TOOLS)/pocl7 $(TOOLS)/intel
	@.ci/need driver
	go run ./internal/check/conformance/conform -schedule cpu,gpu \
		-drivers ",$(TOOLS)/pocl7/etc/OpenCL/vendors,$(TOOLS)/intel/etc/OpenCL/vendors" testdata/conformance

bench: $(TOOLS)/numba
	@.ci/need driver
	go -C internal/check/bench run ./cmd/bench -python "$(TOOLS)/numba/bin/python" -rounds $(or $(ROUNDS),1)

whole:
	@.ci/need driver
	go -C internal/check/bench run ./cmd/bench -whole -rounds $(or $(ROUNDS),3)

tuned: $(TOOLS)/pocl7 $(TOOLS)/intel
	@.ci/need driver
	go -C internal/check/bench run ./cmd/bench -rounds $(or $(ROUNDS),1) \
		-drivers "PoCL 7.1=$(TOOLS)/pocl7/etc/OpenCL/vendors,Intel=$(TOOLS)/intel/etc/OpenCL/vendors"

bundle:
	go -C internal/check/bench run ./cmd/bench -bundle "$(CURDIR)/bundle"

counters:
	go run ./internal/check/counters

spills: $(TOOLS)/cuda
	go -C internal/check/bench run ./cmd/spills -ptxas "$(TOOLS)/cuda/bin/ptxas"

cluster: $(TOOLS)/pocl6
	@.ci/need iproute2
	go run ./cmd/nugo build -o bin/cluster ./examples/cluster
	go run ./internal/check/cluster -pocl "$(TOOLS)/pocl6" bin/cluster

cluster-test: $(TOOLS)/pocl6
	@.ci/need iproute2
	POCL_REMOTE="$(TOOLS)/pocl6" go test ./internal/check/cluster -run 'Halos|SharesMove|DeadServer' -skip /here

cluster-bench: $(TOOLS)/pocl6
	@.ci/need iproute2
	POCL_REMOTE="$(TOOLS)/pocl6" go test ./internal/check/cluster -run '^$$' -bench . -benchtime 3x

# Drivers and peers from conda-forge.
$(TOOLS)/pocl6: PACKAGE = pocl-remote=6.0 pocl-cpu=6.0
$(TOOLS)/pocl7: PACKAGE = pocl-cpu=7.1
$(TOOLS)/intel: PACKAGE = intel-opencl-rt
$(TOOLS)/numba: PACKAGE = numba
$(TOOLS)/cuda: PACKAGE = cuda-nvcc-tools
$(TOOLS)/%:
	@command -v micromamba >/dev/null || { echo "This needs micromamba, to install $(PACKAGE) from conda-forge."; exit 1; }
	micromamba create -y -q -p "$@" -c conda-forge $(PACKAGE)

# What the tests of the trace viewer need.
$(WEB)/node_modules: $(WEB)/package-lock.json
	@.ci/need npm
	npm ci --silent --no-audit --no-fund --prefix $(WEB)
	@touch $@

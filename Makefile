# make demo    run the photo filter on a drawn picture, or on IMAGE=file
# make test    run all the tests
# make lint    check formatting, run the linters, and cross-compile
# make dist    build archives of the command for Linux, macOS and Windows, in dist/

.PHONY: demo test lint dist

MODULES := $(patsubst %/go.mod,%,$(shell find . -name go.mod -not -path '*/testdata/*' -not -path '*/node_modules/*'))
WEB := internal/tracetool/web
GOLANGCI := PATH="$(CURDIR)/bin/lint/bin:$$PATH" golangci-lint

demo:
	@.ci/need driver || echo "The demo will run on goroutines."
	go run ./cmd/nugo run ./examples/photo $(if $(IMAGE),"$(IMAGE)",-demo)

test: $(WEB)/node_modules
	@.ci/need driver oclgrind chromium
	go test -timeout 30m ./...

lint: $(WEB)/node_modules
	@.ci/need golangci-lint
	@unformatted=$$(git ls-files -co --exclude-standard '*.go' | xargs gofmt -l); \
		[ -z "$$unformatted" ] || { echo "gofmt would change:" $$unformatted; exit 1; }
	@for module in $(MODULES); do echo "linting $$module"; \
		(cd $$module && go mod tidy -diff && go vet ./... && $(GOLANGCI) run --config "$(CURDIR)/.golangci.yml" ./...) || exit 1; done
	npm run --silent --prefix $(WEB) check
	go vet -tags nuhost ./runtime/...
	GOOS=darwin GOARCH=arm64 go build ./cmd/... ./runtime/...
	GOOS=windows GOARCH=amd64 go build ./cmd/... ./runtime/...

dist:
	go run ./internal/dist

# What the tests of the trace viewer need.
$(WEB)/node_modules: $(WEB)/package-lock.json
	@.ci/need npm
	npm ci --silent --no-audit --no-fund --prefix $(WEB)
	@touch $@

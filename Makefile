# Every target installs what it lacks. Tools for development go into .tools/.
GOLANGCI := .tools/golangci-lint-2.12.2
PYTHON := .tools/python/bin
CONDA := micromamba create --quiet --yes --override-channels --channel conda-forge --no-deps
WHITEBOX := .tools/whitebox/bin/whitebox_tools
CONVERTERS := .tools/converters/bin/dwg2dxf
NODE := test/node_modules/.package-lock.json
WEB := web/node_modules/.package-lock.json
ALIDADE := bin/alidade
export PATH := $(CURDIR)/.tools/node/bin:$(PATH):$(CURDIR)/.tools/converters/bin

# Every test program links DuckDB's static libraries. mold does that several times as fast as the system's linker.
LINKER = $(shell c++ -fuse-ld=mold -Wl,--version >/dev/null 2>&1 && echo -extldflags=-fuse-ld=mold)
# The program is stripped, so debugging information is not worth the time that it takes to write.
export GOFLAGS := -gcflags=all=-dwarf=false $(shell go env GOFLAGS 2>/dev/null)

# The shell reads these from the environment, so a path or a query needs no second layer of quotes.
export ROOT SQL LISTEN
override ROOT := $(value ROOT)
override SQL := $(value SQL)

.PHONY: run build deps test-deps tools test lint bench bench-peers bench-spatial bench-postgis bench-cliffs bench-checks drills package docs format web gallery screenshots sedona test-sedona

run: build
	@scripts/run.sh

build: deps
	go build -ldflags="-s -w $(LINKER)" -o $(ALIDADE) ./cmd/alidade

deps:
	@scripts/deps.sh build

test-deps:
	@scripts/deps.sh test
	@scripts/deps.sh linker

tools: $(NODE) $(WEB) $(PYTHON)/ruff $(WHITEBOX) $(CONVERTERS) $(GOLANGCI)

# `make lint` runs go vet's checks.
test: build $(NODE) $(PYTHON)/ruff $(WHITEBOX) $(CONVERTERS)
	go test -vet=off -ldflags="$(LINKER)" -timeout 25m ./...
	npm --prefix test test

lint: deps $(GOLANGCI) $(PYTHON)/ruff $(NODE) web
	git diff --exit-code --stat web/dist
	test -z "$$(git ls-files --others web/dist)"
	npm --prefix web run lint
	go mod tidy -diff
	$(GOLANGCI) run
	npm --prefix test run lint
	$(PYTHON)/ruff check bench internal
	$(PYTHON)/ruff format --check bench internal
	$(PYTHON)/mypy --strict --ignore-missing-imports bench

bench: build $(PYTHON)/ruff
	@scripts/deps.sh test && scripts/deps.sh bench
	$(PYTHON)/python bench/run.py $(if $(ONLY),--only $(ONLY)) $(if $(OSM),--osm "$(OSM)")

bench-peers: build $(PYTHON)/ruff test-deps
	$(PYTHON)/pip install --quiet --disable-pip-version-check -r bench/requirements.txt

bench-spatial: bench-peers
	$(PYTHON)/python bench/spatial.py $(if $(SCALE),--scale $(SCALE))

bench-postgis: bench-peers
	$(PYTHON)/python bench/spatial.py --only sixteen --peers PostGIS --patience 120 $(if $(SCALE),--scale $(SCALE))

bench-cliffs: bench-peers
	$(PYTHON)/python bench/cliffs.py

bench-checks: bench-peers
	go build -o bin/checkcost ./bench/checkcost
	$(PYTHON)/python bench/checks.py $(if $(SCALE),--scale $(SCALE))

sedona:
	@scripts/sedona.sh

test-sedona: deps
	scripts/sedona.sh go test -tags sedona -count 1 -timeout 30m -v ./internal/remote/sedona

drills: deps
	scripts/drills.sh

package: deps
	scripts/package.sh

format: $(GOLANGCI)
	$(GOLANGCI) fmt

docs: deps
	go test ./internal/app/reference -update

web: $(WEB)
	npm --prefix web run build

gallery: build
	scripts/gallery.sh

screenshots: build $(NODE)
	cd test && SCREENSHOTS=../bin/screenshots LOOKS="en-light en-dark zh-light zh-dark" node --test views.test.js
	cp bin/screenshots/en-light-map.png docs/gallery/workbench.png

# Building it takes minutes, so conda-forge's is used where it can be had.
$(GOLANGCI):
	if command -v micromamba && $(CONDA) --prefix "$(CURDIR)/.tools/golangci" golangci-lint=2.12.2; then cp .tools/golangci/bin/golangci-lint $@; else \
	  GOBIN="$(CURDIR)/.tools" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2 && mv .tools/golangci-lint $@; fi

# Only conda-forge packages it, so without micromamba its test is skipped.
$(WHITEBOX):
	if command -v micromamba; then $(CONDA) --prefix "$(CURDIR)/.tools/whitebox" whitebox_tools=2.4.0; fi

# Likewise for the programs that read DWG and LAZ.
$(CONVERTERS):
	if command -v micromamba; then $(CONDA) --prefix "$(CURDIR)/.tools/converters" libredwg=0.11.3876 lastools=20171231; fi

$(PYTHON)/ruff: requirements.txt
	@scripts/deps.sh python
	python3 -m venv .tools/python
	$(PYTHON)/pip install --quiet --no-compile --disable-pip-version-check -r $<
	touch $@

%/node_modules/.package-lock.json: %/package-lock.json | test-deps
	npm --prefix $* ci --no-audit --no-fund

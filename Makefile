PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: run test lint browser

run: .venv/product
	$(BIN)/quoth serve --sample

test: .venv/dev browser
	$(BIN)/pytest

# mypy reads an installed copy: only there are the top-level folders one package.
lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build && $(BIN)/pip install --quiet --no-deps --target build/installed .
	cd build/installed && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache -p quoth
	cd build/installed && ../../$(BIN)/lint-imports --config ../../pyproject.toml --no-cache

# The page's tests use the Chromium on PATH, or else Playwright's own.
browser: .venv/dev
	@command -v chromium >/dev/null || \
	if [ "$$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release; \
	then apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
		chromium fontconfig fonts-dejavu-core fonts-noto-cjk; \
	else $(BIN)/playwright install chromium; fi

.venv/pyvenv.cfg: .python-version
	$(PYTHON) -m venv --clear .venv

.venv/product: pyproject.toml constraints.txt .venv/pyvenv.cfg
	$(BIN)/pip install --constraint constraints.txt --editable .
	touch $@

.venv/dev: pyproject.toml constraints.txt .venv/pyvenv.cfg
	$(BIN)/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/product

package duckdb

import "errors"

// Lend needs the linker to redirect DuckDB's calls of open(), which Apple's cannot. The caller copies the file instead.
func Lend(_, _ string) (standIn string, release func(), err error) {
	return "", nil, errors.ErrUnsupported
}

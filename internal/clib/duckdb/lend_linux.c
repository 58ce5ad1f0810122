// The linker sends the calls that DuckDB makes to open() here. See Lend.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>

#include "_cgo_export.h"

int __real_open(const char *path, int flags, ...);

int __wrap_open(const char *path, int flags, ...) {
	mode_t mode = 0;
	if ((flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE) {
		va_list rest;
		va_start(rest, flags);
		mode = va_arg(rest, mode_t);
		va_end(rest);
	}
	const char *extension = strrchr(path, '.');
	if (!extension || strcmp(extension, ".lent") != 0) return __real_open(path, flags, mode);
	int descriptor = (flags & O_ACCMODE) == O_RDONLY ? alidadeBorrow((char *)path) : -1;
	if (descriptor < 0) errno = EROFS;
	return descriptor;
}

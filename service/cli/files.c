#include "service/cli/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "service/cli/command.h"
#include "workers/replica/limits.h"
#include "workers/replica/uploads.h"

/* `file` is NULL if it could not be opened. */
static bool read_to_end(FILE *file, const char *name, size_t max_bytes, yard_owned_bytes *bytes)
{
    enum { PIECE = 1 << 20 };
    bool ok = file != NULL;
    while (ok && !feof(file) && bytes->count <= max_bytes) {
        ok = YARD_RESERVE(*bytes, bytes->count + PIECE);
        bytes->count += ok ? fread(bytes->items + bytes->count, 1, PIECE, file) : 0;
        ok = ok && !ferror(file);
    }
    if (!ok)
        return !yard_complain("cannot read %s: %s", name, strerror(errno));
    return bytes->count <= max_bytes ||
           !yard_complain("%s is over the limit of %zu bytes", name, max_bytes);
}

static bool read_path(const char *path, size_t max_bytes, yard_owned_bytes *bytes)
{
    FILE *file = fopen(path, "re");
    bool ok = read_to_end(file, path, max_bytes, bytes);
    if (file)
        fclose(file);
    return ok;
}

bool yard_file_read(const char *path, yard_owned_bytes *bytes)
{
    return read_path(path, YARD_MAX_EDIT_BYTES, bytes);
}

bool yard_file_read_saved(const char *path, yard_owned_bytes *bytes)
{
    struct stat facts;
    bool is_device = stat(path, &facts) == 0 && S_ISCHR(facts.st_mode); /* it may have no end */
    return read_path(path, is_device ? YARD_MAX_EDIT_BYTES : (size_t)YARD_MAX_UPLOAD_BYTES, bytes);
}

/* Opening /dev/stdin would fail where it is a socket, as in a program that Node starts. */
bool yard_file_read_stdin(yard_owned_bytes *bytes)
{
    return read_to_end(stdin, "stdin", YARD_MAX_EDIT_BYTES, bytes);
}

bool yard_file_is_replaceable(const char *path)
{
    /* The rename would put a file in the place of a device or a pipe. */
    struct stat facts;
    return stat(path, &facts) != 0 || S_ISREG(facts.st_mode) ||
           !yard_complain("cannot write %s: it is not a regular file", path);
}

bool yard_file_replace(const char *path, const void *bytes, size_t size)
{
    if (!yard_file_is_replaceable(path))
        return false;
    char *draft;
    if (asprintf(&draft, "%s.XXXXXX", path) < 0)
        return !yard_complain("out of memory");
    int descriptor = mkstemp(draft);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    bool ok = file && fwrite(bytes, 1, size, file) == size && fflush(file) == 0 &&
              fsync(descriptor) == 0 && rename(draft, path) == 0;
    if (!ok)
        yard_complain("cannot write %s: %s", path, strerror(errno));
    if (file)
        fclose(file);
    if (!ok && descriptor >= 0)
        unlink(draft);
    free(draft);
    return ok;
}

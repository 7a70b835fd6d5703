#include "service/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "service/command.h"
#include "workers/replica/limits.h"

/* `file` is NULL if it could not be opened. */
static bool read_to_end(FILE *file, const char *name, yard_owned_bytes *bytes)
{
    enum { PIECE = 1 << 20 };
    bool ok = file != NULL;
    while (ok && !feof(file) && bytes->count <= YARD_MAX_EDIT_BYTES) {
        ok = YARD_RESERVE(*bytes, bytes->count + PIECE);
        bytes->count += ok ? fread(bytes->items + bytes->count, 1, PIECE, file) : 0;
        ok = ok && !ferror(file);
    }
    if (!ok)
        return !yard_complain("cannot read %s: %s", name, strerror(errno));
    return bytes->count <= YARD_MAX_EDIT_BYTES ||
           !yard_complain("%s is over the limit of %d bytes", name, YARD_MAX_EDIT_BYTES);
}

bool yard_file_read(const char *path, yard_owned_bytes *bytes)
{
    FILE *file = fopen(path, "re");
    bool ok = read_to_end(file, path, bytes);
    if (file)
        fclose(file);
    return ok;
}

/* Opening /dev/stdin would fail where it is a socket, as in a program that Node starts. */
bool yard_file_read_stdin(yard_owned_bytes *bytes)
{
    return read_to_end(stdin, "stdin", bytes);
}

bool yard_file_replace(const char *path, const void *bytes, size_t size)
{
    /* The rename would put a file in the place of a device or a pipe. */
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return !yard_complain("cannot write %s: it is not a regular file", path);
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

#include "bake/import.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <stdlib.h>

typedef struct {
    struct aiFileIO io;
    const char *name;
    const yard_bytes *files;
    size_t count;
} file_set;

typedef struct {
    struct aiFile file;
    yard_bytes bytes;
    size_t position;
} open_file;

static size_t read_file(struct aiFile *file, char *to, size_t size, size_t count)
{
    open_file *open = (open_file *)file;
    size_t left = size ? (open->bytes.size - open->position) / size : 0;
    count = count < left ? count : left;
    memcpy(to, open->bytes.at + open->position, size * count);
    open->position += size * count;
    return count;
}

static size_t position_of(struct aiFile *file)
{
    return ((open_file *)file)->position;
}

static size_t size_of(struct aiFile *file)
{
    return ((open_file *)file)->bytes.size;
}

static enum aiReturn seek(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    offset += origin == aiOrigin_CUR   ? position_of(file)
              : origin == aiOrigin_END ? size_of(file)
                                       : 0;
    if (offset > size_of(file))
        return aiReturn_FAILURE;
    ((open_file *)file)->position = offset;
    return aiReturn_SUCCESS;
}

static struct aiFile *open_named(struct aiFileIO *io, const char *path, const char *mode)
{
    const file_set *set = (file_set *)io;
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    int64_t index = 0;
    if (mode[0] != 'r' ||
        (strcmp(name, set->name) != 0 && !yard_integer(name, 1, (int64_t)set->count - 1, &index)))
        return NULL;
    open_file *open = malloc(sizeof *open);
    if (open)
        *open = (open_file){.file = {.ReadProc = read_file,
                                     .TellProc = position_of,
                                     .FileSizeProc = size_of,
                                     .SeekProc = seek},
                            .bytes = set->files[index]};
    return (struct aiFile *)open;
}

static void close_file(struct aiFileIO *io, struct aiFile *file)
{
    (void)io;
    free(file);
}

/* Assimp drops such faces with only a warning, which would leave holes in the ground. */
static void watch_log(const char *message, char *has_bad_indexes)
{
    if (strstr(message, "out-of-range indices"))
        *has_bad_indexes = true;
}

const struct aiScene *yard_import_files(const yard_reading *in, const char *name,
                                        const yard_bytes *files, size_t count)
{
    file_set set = {{.OpenProc = open_named, .CloseProc = close_file}, name, files, count};
    char has_bad_indexes = false;
    aiAttachLogStream(&(struct aiLogStream){watch_log, &has_bad_indexes});
    const struct aiScene *scene = aiImportFileEx(name, aiProcess_Triangulate, &set.io);
    aiDetachAllLogStreams();
    if (scene && !has_bad_indexes)
        return scene;
    const char *cause = has_bad_indexes ? "faces use vertices that it lacks" : aiGetErrorString();
    if (strstr(cause, "bad_alloc"))
        yard_got_memory(in, false);
    else
        yard_reading_fault(in, 0, "it is damaged (%.300s); export it again", cause);
    aiReleaseImport(scene);
    return NULL;
}

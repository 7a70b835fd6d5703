#include "service/embedded/aof_repair.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "maps/base/array.h"
#include "service/base/complain.h"
#include "service/embedded/aof_scan.h"
#include "workers/runtime/base/aof.h"

typedef struct {
    char name[NAME_MAX + 1];
    uint64_t number;
} increment;

typedef struct {
    const char *data_folder;
    const yard_logger *logger;
    int folder;
    YARD_ARRAY(increment) increments; /* in order */
    bool has_synced_file;             /* a folder that release 0.1 wrote has none */
    yard_aof_position synced;
} aof_files;

static bool fail(const aof_files *aof, const char *verb, const char *name)
{
    yard_complain("cannot %s %s/" YARD_AOF_FOLDER "/%s: %s", verb, aof->data_folder, name,
                  strerror(errno));
    return false;
}

static FILE *open_to_read(const aof_files *aof, const char *name)
{
    int descriptor = openat(aof->folder, name, O_RDONLY | O_CLOEXEC);
    return descriptor < 0 ? NULL : fdopen(descriptor, "r");
}

/* An increment's line is "file NAME seq NUMBER type i". */
static bool read_manifest(aof_files *aof)
{
    const char *name = "appendonly.aof.manifest";
    FILE *file = open_to_read(aof, name);
    if (!file)
        return errno == ENOENT || fail(aof, "read", name);
    bool ok = true;
    for (char line[1024]; ok && fgets(line, sizeof line, file);) {
        increment listed;
        char number[21];
        char type;
        if (sscanf(line, "file %255s seq %20s type %c", listed.name, number, &type) != 3 ||
            type != 'i')
            continue;
        listed.number = strtoull(number, NULL, 10);
        ok = YARD_PUSH(aof->increments, listed);
    }
    ok = (ok && !ferror(file)) || fail(aof, "read", name);
    fclose(file);
    return ok;
}

static bool read_synced(aof_files *aof)
{
    FILE *file = open_to_read(aof, YARD_AOF_SYNCED);
    if (!file)
        return errno == ENOENT || fail(aof, "read", YARD_AOF_SYNCED);
    aof->has_synced_file = true;
    char line[64];
    if (fgets(line, sizeof line, file)) {
        char *end;
        yard_aof_position position = {.increment = strtoull(line, &end, 10)};
        position.bytes = strtoull(end, &end, 10);
        if (*end == '\n')
            aof->synced = position;
    }
    fclose(file);
    return true;
}

static bool truncate_file(const aof_files *aof, const char *name, int flags, uint64_t size)
{
    int file = openat(aof->folder, name, O_WRONLY | O_CLOEXEC | flags, S_IRUSR | S_IWUSR);
    bool ok = (file >= 0 && ftruncate(file, (off_t)size) == 0 && fsync(file) == 0) ||
              fail(aof, "write", name);
    if (file >= 0)
        close(file);
    return ok;
}

static bool copy_tail(const aof_files *aof, int file, off_t from, off_t size, char *path)
{
    int copy = mkostemp(path, O_CLOEXEC);
    bool ok = copy >= 0;
    while (ok && from < size)
        ok = sendfile(copy, file, &from, (size_t)(size - from)) > 0;
    ok = ok && fsync(copy) == 0 && yard_sync_path(AT_FDCWD, aof->data_folder);
    if (!ok)
        yard_complain("cannot write %s: %s", path, strerror(errno));
    if (copy >= 0)
        close(copy);
    if (!ok && copy >= 0)
        unlink(path);
    return ok;
}

static bool cut(const aof_files *aof, const char *name, uint64_t at)
{
    struct stat facts;
    int file = openat(aof->folder, name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return fail(aof, "read", name);
    bool ok = fstat(file, &facts) == 0 || fail(aof, "read", name);
    if (ok && (uint64_t)facts.st_size > at) {
        char copy[2 * PATH_MAX];
        snprintf(copy, sizeof copy, "%s/%s.cut-at-%" PRIu64 ".XXXXXX", aof->data_folder, name, at);
        ok =
            copy_tail(aof, file, (off_t)at, facts.st_size, copy) && truncate_file(aof, name, 0, at);
        if (ok)
            yard_log(aof->logger, YARD_LOG_WARN, "cut a torn end off the embedded Redis's log",
                     "file", name, "bytes", yard_log_number((uint64_t)facts.st_size - at).text,
                     "copy", copy, NULL);
    }
    close(file);
    return ok;
}

static bool refuse(const aof_files *aof, const char *name, uint64_t at)
{
    yard_complain(
        "%s/" YARD_AOF_FOLDER "/%s is damaged or ends early at byte %" PRIu64
        ", so acknowledged edits may be lost. Nothing was changed. Put back a copy of the "
        "folder, or accept the loss with: truncate -s 0 %s/" YARD_AOF_FOLDER "/" YARD_AOF_SYNCED,
        aof->data_folder, name, at, aof->data_folder);
    return false;
}

static bool was_synced(const aof_files *aof, yard_aof_position position)
{
    return position.increment != aof->synced.increment ? position.increment < aof->synced.increment
                                                       : position.bytes < aof->synced.bytes;
}

static bool repair(const aof_files *aof)
{
    const increment *files = aof->increments.items;
    size_t count = aof->increments.count;
    /* Redis would start empty, and write over the files that are left. */
    if (count == 0)
        return !was_synced(aof, (yard_aof_position){0}) ||
               !yard_complain("%s/" YARD_AOF_FOLDER " has lost its manifest. Put back a copy of "
                              "the folder, or move it away to start empty",
                              aof->data_folder);
    yard_aof_scan scan = {0};
    size_t last = 0; /* the first file that is torn, if any is */
    for (size_t i = 0; i < count && scan.complete_bytes == scan.size; i++) {
        last = i;
        FILE *file = open_to_read(aof, files[i].name);
        bool ok = (file && yard_aof_scan_file(file, &scan)) || fail(aof, "read", files[i].name);
        if (file)
            fclose(file);
        if (!ok)
            return false;
        if (files[i].number == aof->synced.increment && scan.size < aof->synced.bytes)
            return refuse(aof, files[i].name, scan.valid_bytes);
    }
    if (was_synced(aof, (yard_aof_position){files[last].number, scan.valid_bytes}) ||
        (!aof->has_synced_file && scan.resumes))
        return refuse(aof, files[last].name, scan.valid_bytes);
    if (scan.complete_bytes == scan.size)
        return true;
    /* The synced position may lie inside the torn command. The later files go before the torn end
     * does, so that a second power cut cannot leave them after a gap. */
    bool ok = truncate_file(aof, YARD_AOF_SYNCED, O_CREAT, 0);
    for (size_t i = count - 1; ok && i > last; i--)
        ok = cut(aof, files[i].name, 0);
    return ok && cut(aof, files[last].name, scan.complete_bytes);
}

/* Some file systems cannot sync a folder, and a parent may be closed to us, so these may fail. */
static void sync_entries(const aof_files *aof)
{
    yard_sync_path(aof->folder, ".");
    yard_sync_path(AT_FDCWD, aof->data_folder);
    yard_sync_path(aof->folder, "../..");
}

bool yard_aof_repair(const char *data_folder, const yard_logger *logger)
{
    char path[PATH_MAX + sizeof YARD_AOF_FOLDER];
    snprintf(path, sizeof path, "%s/" YARD_AOF_FOLDER, data_folder);
    mkdir(path, S_IRWXU);
    aof_files aof = {data_folder, logger, .folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (aof.folder < 0)
        return fail(&aof, "open", "");
    bool ok = read_manifest(&aof) && read_synced(&aof) && repair(&aof) &&
              (aof.has_synced_file || truncate_file(&aof, YARD_AOF_SYNCED, O_CREAT, 0));
    sync_entries(&aof);
    free(aof.increments.items);
    close(aof.folder);
    return ok;
}

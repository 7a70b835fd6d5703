#include "workers/runtime/base/aof.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define INCREMENT_PREFIX "appendonly.aof."
#define INCREMENT_SUFFIX ".incr.aof"

bool yard_aof_init(yard_aof *aof, const yard_url *url)
{
    *aof = (yard_aof){0};
    snprintf(aof->socket, sizeof aof->socket, "%s", url->hosts[0].host);
    return url->hosts[0].port == 0;
}

int yard_aof_open(const yard_aof *aof)
{
    char path[PATH_MAX + sizeof YARD_AOF_FOLDER];
    if (!realpath(aof->socket, path))
        return -1;
    char *name = strrchr(path, '/') + 1;
    stpcpy(name, YARD_EMBEDDED_LOCK);
    if (access(path, F_OK) != 0) {
        errno = ENOENT;
        return -1;
    }
    stpcpy(name, YARD_AOF_FOLDER);
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* 0 if it is not an increment's name. */
static uint64_t increment_number(const char *name)
{
    if (strncmp(name, INCREMENT_PREFIX, strlen(INCREMENT_PREFIX)) != 0)
        return 0;
    char *end;
    uint64_t number = strtoull(name + strlen(INCREMENT_PREFIX), &end, 10);
    return strcmp(end, INCREMENT_SUFFIX) == 0 ? number : 0;
}

bool yard_sync_path(int folder, const char *name)
{
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool ok = fsync(file) == 0;
    int cause = errno;
    close(file);
    errno = cause;
    return ok;
}

static void write_synced(int folder, yard_aof_position position)
{
    int file = openat(folder, YARD_AOF_SYNCED, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return;
    /* One write of a fixed width, so that any number of workers leave one of their positions. */
    dprintf(file, "%020" PRIu64 " %020" PRIu64 "\n", position.increment, position.bytes);
    close(file);
}

static bool sync_listed(yard_aof *aof, int folder, struct dirent **files, int count)
{
    /* The end is measured before anything is synced, so that all before it will have been. */
    yard_aof_position end = {0};
    yard_hash listing = {0};
    for (int i = 0; i < count; i++) {
        const char *name = files[i]->d_name;
        listing = yard_hash_extend(listing, name, strlen(name));
        listing = yard_hash_extend(listing, &files[i]->d_ino, sizeof files[i]->d_ino);
        uint64_t number = increment_number(name);
        struct stat facts;
        if (number > end.increment && fstatat(folder, name, &facts, 0) == 0 && facts.st_size > 0)
            end = (yard_aof_position){number, (uint64_t)facts.st_size};
    }
    /* During a rewrite there are several, and Redis cannot load one unless the earlier are whole.
     * A file that is gone has been replaced by a base file, which Redis has synced. */
    for (int i = 0; i < count; i++)
        if (increment_number(files[i]->d_name) > 0 && !yard_sync_path(folder, files[i]->d_name) &&
            errno != ENOENT)
            return false;
    if (!yard_hash_equal(listing, aof->listing) && fsync(folder) != 0)
        return false;
    aof->listing = listing;
    if (end.increment != aof->synced.increment || end.bytes != aof->synced.bytes)
        write_synced(folder, end);
    aof->synced = end;
    return true;
}

bool yard_aof_sync(yard_aof *aof, int folder)
{
    struct dirent **files;
    int count = scandirat(folder, ".", &files, NULL, NULL);
    if (count < 0)
        return false;
    bool ok = sync_listed(aof, folder, files, count);
    int cause = errno;
    for (int i = 0; i < count; i++)
        free(files[i]);
    free(files);
    errno = cause;
    return ok;
}

/* Preloaded into a process, it records what each sync made durable, for simulated_disk.py.
 *
 * In the folder $SIMULATED_DISK it appends to `journal` a line for each sync that has returned:
 * "file INODE SIZE", or "folder INODE NAME/INODE...", as things stood when the sync began. Each
 * file gets a hard link there, named by its inode, so that it outlives being deleted. While a file
 * `stalled` is there syncs wait, and while `broken` is they fail. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void keep(int folder, const char *name, int records, ino_t inode)
{
    char number[24];
    snprintf(number, sizeof number, "%lu", inode);
    (void)!linkat(folder, name, records, number, AT_SYMLINK_FOLLOW);
}

static void describe(int descriptor, int records, FILE *line)
{
    struct stat facts;
    fstat(descriptor, &facts);
    if (!S_ISDIR(facts.st_mode)) {
        fprintf(line, "file %lu %ld\n", facts.st_ino, facts.st_size);
        char path[32];
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
        keep(AT_FDCWD, path, records, facts.st_ino);
        return;
    }
    fprintf(line, "folder %lu", facts.st_ino);
    DIR *listing = fdopendir(openat(descriptor, ".", O_RDONLY | O_CLOEXEC));
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        if (entry->d_name[0] == '.' || fstatat(descriptor, entry->d_name, &facts, 0) != 0)
            continue;
        fprintf(line, " %s/%lu", entry->d_name, facts.st_ino);
        keep(descriptor, entry->d_name, records, facts.st_ino);
    }
    fputc('\n', line);
    if (listing)
        closedir(listing);
}

static int record_sync(int descriptor, const char *function)
{
    const char *folder = getenv("SIMULATED_DISK");
    const char *delay_ms = getenv("SIMULATED_DISK_DELAY_MS");
    int records = open(folder ? folder : "", O_RDONLY | O_CLOEXEC);
    char *text = NULL;
    size_t size = 0;
    FILE *line = open_memstream(&text, &size);
    describe(descriptor, records, line);
    fclose(line);

    if (delay_ms)
        usleep(1000 * (useconds_t)strtoul(delay_ms, NULL, 10));
    while (faccessat(records, "stalled", F_OK, 0) == 0)
        usleep(1000);
    int (*real)(int) = (int (*)(int))dlsym(RTLD_NEXT, function);
    int result = faccessat(records, "broken", F_OK, 0) == 0 ? -1 : real(descriptor);
    int journal = openat(records, "journal", O_WRONLY | O_APPEND | O_CLOEXEC);
    if (result == 0 && write(journal, text, size) < 0)
        abort();
    close(journal);
    close(records);
    free(text);
    errno = EIO;
    return result;
}

int fsync(int fd)
{
    return record_sync(fd, "fsync");
}

int fdatasync(int fildes)
{
    return record_sync(fildes, "fdatasync");
}

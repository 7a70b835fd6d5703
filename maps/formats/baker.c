#include "maps/formats/baker.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "maps/base/array.h"
#include "maps/formats/legend.h"

/* Whether a line has the keyword, a blank, and then a number. */
static bool has_statement(const char *text, char keyword)
{
    for (yard_lines lines = {.next = text}; yard_lines_next(&lines);) {
        const char *at = lines.start + strspn(lines.start, " \t");
        if (at[0] == keyword && yard_is_blank(at[1]) &&
            strspn(at + 1 + strspn(at + 1, " \t"), "-0123456789") > 0)
            return true;
    }
    return false;
}

bool yard_is_mesh(const char *path, const yard_source *source)
{
    if (source->is_glb || source->is_png || source->is_exported)
        return source->is_glb;
    const char *text = source->text + strspn(source->text, " \t\n");
    if (text[0] == '{' && strstr(text, "\"asset\"") && strstr(text, "\"accessors\""))
        return true;
    return (has_statement(text, 'v') && has_statement(text, 'f')) ||
           yard_has_extension(path, YARD_MESH_EXTENSIONS);
}

/* Both streams are files in memory, so neither program ever waits for the other to read. */
static int memory_file(const char *bytes, size_t size)
{
    int file = memfd_create(YARD_BAKER, MFD_CLOEXEC);
    while (file >= 0 && size > 0) {
        ssize_t written = write(file, bytes, size);
        if (written < 0) {
            close(file);
            return -1;
        }
        bytes += written;
        size -= (size_t)written;
    }
    return file;
}

/* Returns 0 or an error number. */
static int spawn(char *const *words, int input, int output, pid_t *child)
{
    char path[PATH_MAX + sizeof YARD_BAKER] = "";
    char *slash = readlink("/proc/self/exe", path, PATH_MAX) > 0 ? strrchr(path, '/') : NULL;
    if (slash)
        memcpy(slash + 1, YARD_BAKER, sizeof YARD_BAKER);
    const char *program = slash && access(path, X_OK) == 0 ? path : YARD_BAKER;
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none; /* a worker blocks the signals that should end the baker too */
    sigemptyset(&none);
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    error = error ? error : posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    error = error ? error : posix_spawnp(child, program, &files, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

static bool run(const yard_reading *in, int input, int output)
{
    json_auto_t *flags = yard_legend_as_flags(in->legend);
    size_t count = json_array_size(flags);
    const char **words = flags ? calloc(count + 4, sizeof *words) : NULL;
    if (!yard_got_memory(in, words))
        return false;
    words[0] = YARD_BAKER;
    words[1] = YARD_BAKER_PIPED;
    words[2] = in->path;
    for (size_t i = 0; i < count; i++)
        words[3 + i] = json_string_value(json_array_get(flags, i));
    pid_t child = 0;
    int error = spawn((char *const *)words, input, output, &child);
    free(words);
    if (error == ENOENT)
        return YARD_REFUSE(
            in, 0,
            "a mesh needs the program " YARD_BAKER ", which is neither beside this "
            "one nor on PATH; install it, or bake the mesh where it is installed and "
            "load the result");
    if (error)
        return YARD_REFUSE(in, 0, "cannot run " YARD_BAKER ": %s", strerror(error));
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return !WIFSIGNALED(status) ||
           YARD_REFUSE(in, 0,
                       YARD_BAKER " was ended (%s); the file may be damaged, or need more "
                                  "memory than there is",
                       strsignal(WTERMSIG(status)));
}

static bool read_answer(const yard_reading *in, const char *text, size_t size)
{
    const char *end = text + size;
    for (const char *stop; (stop = memchr(text, '\n', (size_t)(end - text))); text = stop + 1) {
        if (strncmp(text, "note ", strlen("note ")) == 0) {
            text += strlen("note ");
            yard_reading_note(in, "%.*s", (int)(stop - text), text);
        } else if (strncmp(text, "fault ", strlen("fault ")) == 0) {
            char *cause;
            size_t line = strtoul(text + strlen("fault "), &cause, 10);
            return YARD_REFUSE(in, line, "%.*s", yard_max((int)(stop - cause - 1), 0), cause + 1);
        } else if (strncmp(text, "world\n", strlen("world\n")) == 0) {
            return yard_reading_keep_exported(in, stop + 1, (size_t)(end - stop - 1));
        }
    }
    return YARD_REFUSE(in, 0, YARD_BAKER " gave no answer");
}

bool yard_baker_read(const yard_reading *in, const yard_source *source)
{
    if (!in->path)
        return YARD_REFUSE(in, 0, "a mesh must be read from a file");
    int input = memory_file(source->text, source->size);
    int output = memory_file(NULL, 0);
    bool ok = ((input >= 0 && output >= 0) ||
               YARD_REFUSE(in, 0, "cannot run " YARD_BAKER ": %s", strerror(errno))) &&
              run(in, input, output);
    size_t size = ok ? (size_t)lseek(output, 0, SEEK_END) : 0;
    char *answer = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, output, 0) : NULL;
    ok = ok && yard_got_memory(in, answer != MAP_FAILED) &&
         read_answer(in, answer ? answer : "", size);
    if (answer && answer != MAP_FAILED)
        munmap(answer, size);
    if (input >= 0)
        close(input);
    if (output >= 0)
        close(output);
    in->map->is_baked = true;
    return ok;
}

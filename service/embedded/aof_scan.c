#include "service/embedded/aof_scan.h"

#include <ctype.h>
#include <strings.h>
#include <sys/stat.h>

enum { MAX_DIGITS = 18, NAME_SIZE = sizeof "MULTI", WORTH_SEEKING = 4096 };

typedef struct {
    FILE *file;
    uint64_t at, size;
    int next; /* the byte at `at`, or EOF */
} reader;

static void advance(reader *in)
{
    in->at++;
    in->next = getc_unlocked(in->file);
}

static bool take(reader *in, const char *text)
{
    for (; *text && in->next == *text; text++)
        advance(in);
    return !*text;
}

static bool take_number_line(reader *in, const char *label, uint64_t *number)
{
    if (!take(in, label) || !isdigit(in->next))
        return false;
    *number = 0;
    for (int digits = 0; digits < MAX_DIGITS && isdigit(in->next); digits++, advance(in))
        *number = *number * 10 + (uint64_t)(in->next - '0');
    return take(in, "\r\n");
}

/* Copies it to `name` if that is not NULL and it fits. */
static bool take_argument(reader *in, char *name)
{
    uint64_t size;
    if (!take_number_line(in, "$", &size))
        return false;
    uint64_t end = size < in->size - in->at ? in->at + size : in->size;
    if (end - in->at >= WORTH_SEEKING && fseeko(in->file, (off_t)end, SEEK_SET) == 0) {
        in->at = end - 1;
        advance(in);
    }
    for (; in->at < end; advance(in))
        if (name && size < NAME_SIZE)
            *name++ = (char)in->next;
    return take(in, "\r\n");
}

/* `name` must be zeroed. */
static bool take_command(reader *in, char name[NAME_SIZE])
{
    uint64_t count;
    if (!take_number_line(in, "*", &count) || count == 0 || !take_argument(in, name))
        return false;
    while (--count > 0)
        if (!take_argument(in, NULL))
            return false;
    return true;
}

bool yard_aof_scan_file(FILE *file, yard_aof_scan *scan)
{
    struct stat facts;
    if (fstat(fileno(file), &facts) != 0)
        return false;
    reader in = {file, 0, (uint64_t)facts.st_size, getc_unlocked(file)};
    *scan = (yard_aof_scan){.size = in.size};
    for (bool is_in_multi = false;;) {
        char name[NAME_SIZE] = {0};
        uint64_t timestamp; /* written under aof-timestamp-enabled */
        if (!(in.next == '#' ? take_number_line(&in, "#TS:", &timestamp) : take_command(&in, name)))
            break;
        is_in_multi =
            strcasecmp(name, "MULTI") == 0 || (is_in_multi && strcasecmp(name, "EXEC") != 0);
        if (!is_in_multi)
            scan->complete_bytes = in.at;
    }
    scan->valid_bytes = in.at;
    while (in.next != EOF && !scan->resumes) {
        if (in.next == '*')
            scan->resumes = take_command(&in, (char[NAME_SIZE]){0});
        else
            advance(&in);
    }
    return !ferror(file);
}

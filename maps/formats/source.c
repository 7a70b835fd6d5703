#include "maps/formats/source.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "maps/base/bytes.h"
#include "maps/formats/foreign.h"

static bool is_png(yard_bytes bytes)
{
    return yard_bytes_begin_with(bytes, "\x89PNG");
}

/* The format's number follows, whose NULs tell it from a text map that begins so. */
static bool is_exported(yard_bytes bytes)
{
    return yard_bytes_begin_with(bytes, "PATHYARD") && memchr(bytes.at, '\0', bytes.size);
}

static bool is_glb(yard_bytes bytes)
{
    return yard_bytes_begin_with(bytes, "glTF") && memchr(bytes.at, '\0', bytes.size);
}

static bool has_utf16_mark(yard_bytes bytes)
{
    return yard_bytes_begin_with(bytes, "\xFF\xFE") || yard_bytes_begin_with(bytes, "\xFE\xFF");
}

/* iconv takes the byte order from the mark. */
static bool convert_utf16(const yard_reading *in, yard_source *source)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return YARD_REFUSE(in, 0, "this system cannot read UTF-16; save the file as UTF-8");
    size_t room = source->size / 2 * 3;
    char *converted = malloc(room + 1);
    char *from = source->text;
    char *to = converted;
    size_t left = source->size;
    bool ok = yard_got_memory(in, converted) &&
              (iconv(converter, &from, &left, &to, &room) != (size_t)-1 ||
               YARD_REFUSE(in, 0, "its UTF-16 is cut short or damaged; save it again as UTF-8"));
    iconv_close(converter);
    free(source->text);
    *source = (yard_source){converted, ok ? (size_t)(to - converted) : 0, .was_utf16 = true};
    return ok;
}

static void tidy_text(yard_source *source)
{
    static const char mark[] = "\xEF\xBB\xBF";
    char *text = source->text;
    size_t size = source->size;
    size_t from = 0;
    while (yard_bytes_begin_with((yard_bytes){text + from, size - from}, mark))
        from += strlen(mark);
    if (size > from && text[size - 1] == '\x1A') /* how DOS ends a file */
        size--;
    size_t to = 0;
    while (from < size) {
        size_t returns = 0;
        while (from + returns < size && text[from + returns] == '\r')
            returns++;
        from += returns;
        /* Python on Windows writes "\r\r\n" for one line ending. */
        if (from < size && text[from] == '\n')
            returns = 0;
        for (; returns > 0; returns--)
            text[to++] = '\n';
        if (from < size)
            text[to++] = text[from++];
    }
    text[to] = '\0';
    source->size = to;
}

/* The bytes must have room for one more. */
static bool decode(const yard_reading *in, yard_source *source)
{
    source->text[source->size] = '\0';
    source->is_png = is_png((yard_bytes){source->text, source->size});
    source->is_exported = is_exported((yard_bytes){source->text, source->size});
    source->is_glb = is_glb((yard_bytes){source->text, source->size});
    if (source->is_png || source->is_glb || source->is_exported)
        return true;
    if (has_utf16_mark((yard_bytes){source->text, source->size}) && !convert_utf16(in, source))
        return false;
    tidy_text(source);
    if (!yard_foreign_check_bytes(in, source->text, source->size))
        return false;
    bool is_binary = memchr(source->text, '\0', source->size);
    if (is_binary && yard_has_extension(in->path, YARD_MESH_EXTENSIONS))
        return YARD_REFUSE(in, 0,
                           "it is damaged, or is not an OBJ, glTF or GLB file; export it again");
    if (is_binary)
        return YARD_REFUSE(in, 0,
                           "it is neither text nor a PNG; save text as UTF-8 (UTF-16 needs a byte "
                           "order mark), a picture as PNG, or a spreadsheet as CSV");
    return source->text[strspn(source->text, " \t\n")] || YARD_REFUSE(in, 0, "the file is empty");
}

bool yard_source_read(const yard_reading *in, yard_source *source)
{
    enum { PIECE = 1 << 16 };
    *source = (yard_source){0};
    FILE *file = fopen(in->path, "re");
    if (!file)
        return YARD_REFUSE(in, 0, "cannot open it: %s", strerror(errno));
    YARD_ARRAY(char) bytes = {0};
    bool ok = true;
    for (bool has_more = true; ok && has_more;) {
        ok = yard_got_memory(in, YARD_RESERVE(bytes, bytes.count + PIECE + 1) && bytes.items);
        if (!ok)
            break;
        char *piece = bytes.items + bytes.count;
        size_t size = fread(piece, 1, PIECE, file);
        bytes.count += size;
        /* What `decode` is sure to refuse is not read to its end. */
        yard_bytes start = {bytes.items, size};
        has_more = size == PIECE && (!memchr(piece, '\0', size) || is_png(start) || is_glb(start) ||
                                     is_exported(start) || has_utf16_mark(start));
        if (ferror(file))
            ok = YARD_REFUSE(in, 0, "cannot read it: %s", strerror(errno));
        else if (bytes.count > YARD_MAX_SOURCE_BYTES)
            ok = YARD_REFUSE(in, 0, "it is over the limit of %d MiB", YARD_MAX_SOURCE_BYTES >> 20);
    }
    fclose(file);
    *source = (yard_source){.text = bytes.items, .size = bytes.count};
    return ok && decode(in, source);
}

bool yard_source_read_regular(const yard_reading *in, yard_source *source)
{
    *source = (yard_source){0};
    struct stat facts;
    if (stat(in->path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return YARD_REFUSE(in, 0, "it is not a regular file");
    return yard_source_read(in, source);
}

bool yard_source_copy(const yard_reading *in, const void *bytes, size_t size, yard_source *source)
{
    *source = (yard_source){.text = malloc(size + 1), .size = size};
    if (!yard_got_memory(in, source->text))
        return false;
    memcpy(source->text, bytes, size);
    return decode(in, source);
}

char *yard_source_beside(const yard_reading *in, const char *name)
{
    if (!in->path) {
        yard_reading_fault(in, 0, "it names \"%.200s\" but has no folder to find it in", name);
        return NULL;
    }
    const char *slash = name[0] == '/' ? NULL : strrchr(in->path, '/');
    int folder_length = slash ? (int)(slash - in->path + 1) : 0;
    char *path;
    if (!yard_got_memory(in, asprintf(&path, "%.*s%s", folder_length, in->path, name) >= 0))
        return NULL;
    for (char *letter = path + folder_length; *letter; letter++)
        if (*letter == '\\') /* typed on Windows */
            *letter = '/';
    return path;
}

json_t *yard_source_parse_json(const yard_reading *in, const yard_source *source)
{
    json_error_t error;
    json_t *root = json_loadb(source->text, source->size, 0, &error);
    if (!root)
        yard_reading_fault(in, (size_t)yard_max(error.line, 0), "not valid JSON: %s",
                           json_error_code(&error) == json_error_premature_end_of_input
                               ? "the file is cut short"
                               : error.text);
    return root;
}

json_t *yard_source_load(const yard_reading *in, size_t *total_bytes,
                         json_t *(*parse)(const yard_reading *in, const yard_source *source))
{
    yard_source source;
    bool ok = yard_source_read_regular(in, &source);
    *total_bytes += source.size;
    if (ok && *total_bytes > YARD_MAX_SOURCE_BYTES)
        ok = YARD_REFUSE(in, 0, "the files that the map names are over the limit of %d MiB in all",
                         YARD_MAX_SOURCE_BYTES >> 20);
    json_t *root = ok ? parse(in, &source) : NULL;
    free(source.text);
    return root;
}

bool yard_lines_next(yard_lines *lines)
{
    if (!*lines->next)
        return false;
    lines->start = lines->next;
    lines->end = strchrnul(lines->start, '\n');
    lines->next = lines->end + (*lines->end != '\0');
    lines->number++;
    return true;
}

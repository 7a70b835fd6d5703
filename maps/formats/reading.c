#include "maps/formats/reading.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "maps/world/snapshot.h"

/* Messages quote the file's text, which must not be able to drive a terminal. */
__attribute__((format(printf, 3, 0))) static void format_plainly(char *text, size_t size,
                                                                 const char *format, va_list values)
{
    vsnprintf(text, size, format, values);
    for (unsigned char *byte = (unsigned char *)text; *byte; byte++) {
        if (byte[0] == 0xC2 && byte[1] >= 0x80 && byte[1] < 0xA0) /* a C1 control in UTF-8 */
            byte[0] = byte[1] = '?';
        if (iscntrl(*byte))
            *byte = '?';
    }
}

void yard_reading_fault(const yard_reading *in, size_t line, const char *format, ...)
{
    yard_map_error error = {.line = line};
    va_list values;
    va_start(values, format);
    format_plainly(error.cause, sizeof error.cause, format, values);
    va_end(values);
    snprintf(error.file, sizeof error.file, "%s", in->path ? in->path : "");
    *in->error = error;
}

void yard_reading_note(const yard_reading *in, const char *format, ...)
{
    enum { MAX_NOTES = 100 };
    char note[sizeof in->error->cause];
    va_list values;
    va_start(values, format);
    format_plainly(note, sizeof note, format, values);
    va_end(values);
    if (!in->map->notes)
        in->map->notes = json_array();
    size_t count = json_array_size(in->map->notes);
    for (size_t i = 0; i < count; i++)
        if (strcmp(json_string_value(json_array_get(in->map->notes, i)), note) == 0)
            return;
    if (count < MAX_NOTES)
        json_array_append_new(in->map->notes, json_string_nocheck(note));
}

bool yard_reading_tolerate(const yard_reading *in)
{
    if (in->has_world_file)
        yard_reading_note(in, "ambiguous: %s", in->error->cause);
    return in->has_world_file;
}

bool yard_reading_check_size(const yard_reading *in, size_t line, int64_t width, int64_t height)
{
    if (width < 1 || height < 1)
        return YARD_REFUSE(in, line, "the map has no cells");
    if (width > YARD_MAX_SIDE || height > YARD_MAX_SIDE)
        return YARD_REFUSE(in, line,
                           "%" PRId64 " x %" PRId64 " cells is over the limit of %d a side", width,
                           height, YARD_MAX_SIDE);
    return true;
}

bool yard_reading_allocate(const yard_reading *in, int64_t width, int64_t height)
{
    if (!yard_reading_check_size(in, 0, width, height))
        return false;
    in->map->width = (int32_t)width;
    in->map->height = (int32_t)height;
    in->map->terrain = calloc((size_t)width, (size_t)height);
    return yard_got_memory(in, in->map->terrain);
}

bool yard_reading_keep_exported(const yard_reading *in, const char *bytes, size_t size)
{
    in->map->exported = malloc(size + 1);
    if (!yard_got_memory(in, in->map->exported))
        return false;
    memcpy(in->map->exported, bytes, size);
    in->map->exported_size = size;
    return true;
}

bool yard_reading_spend(const yard_reading *in, uint64_t *work, uint64_t steps)
{
    enum { MAX_WORK = 1 << 29 }; /* eight full layers of the largest map */
    *work += steps;
    return *work <= MAX_WORK ||
           YARD_REFUSE(in, 0,
                       "its layers and shapes come to over the limit of %d cells; leave some out "
                       "with --layer NAME=ignore (world file: layers)",
                       MAX_WORK);
}

bool yard_reading_add_change(const yard_reading *in, json_t *change)
{
    if (!in->map->changes)
        in->map->changes = json_array();
    return yard_got_memory(in, json_array_append_new(in->map->changes, change) == 0);
}

void yard_listing_add(yard_listing *listing, const char *name)
{
    if (listing->is_full)
        return;
    char quoted[96];
    snprintf(quoted, sizeof quoted, "\"%.80s\"", name);
    if (strstr(listing->text, quoted))
        return;
    size_t used = strlen(listing->text);
    listing->is_full = used + strlen(quoted) + sizeof ", , ..." > sizeof listing->text;
    snprintf(listing->text + used, sizeof listing->text - used, "%s%s", used ? ", " : "",
             listing->is_full ? "..." : quoted);
}

void yard_reading_note_names(const yard_reading *in, const char *what, const yard_listing *names)
{
    if (names->text[0])
        yard_reading_note(in, "%s: %s", what, names->text);
}

yard_string yard_sprintf(const char *format, ...)
{
    yard_string string;
    va_list values;
    va_start(values, format);
    vsnprintf(string.text, sizeof string.text, format, values);
    va_end(values);
    return string;
}

bool yard_has_extension(const char *path, const char *const *extensions)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    while (dot && *extensions && strcasecmp(dot + 1, *extensions) != 0)
        extensions++;
    return dot && *extensions;
}

const char *yard_node_text(const json_t *node, const char *key)
{
    const char *text = json_string_value(json_object_get(node, key));
    return text ? text : "";
}

bool yard_integer(const char *text, int64_t min, int64_t max, int64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return end != text && !*end && !errno && *number >= min && *number <= max;
}

json_t *yard_json_scalar(const char *text)
{
    int64_t integer;
    if (yard_integer(text, INT64_MIN, INT64_MAX, &integer))
        return json_integer(integer);
    if (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0)
        return json_boolean(tolower((unsigned char)text[0]) == 't');
    char *end;
    double real = strtod(text, &end);
    return strchr(text, '.') && !*end && isfinite(real) ? json_real(real) : json_string(text);
}

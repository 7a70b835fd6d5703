#include "maps/formats/movingai.h"

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "maps/world/snapshot.h"

enum { MAX_HEADER_LINE = 64, NOT_A_CELL = -1 };

typedef struct {
    FILE *file;
    int current; /* the next unused byte, or EOF; every line ending reads as '\n' */
    size_t line; /* that `current` is on */
    yard_map_error *error;
} reader;

__attribute__((format(printf, 3, 4))) static void describe(yard_map_error *error, size_t line,
                                                           const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->cause, sizeof error->cause, format, arguments);
    va_end(arguments);
    error->line = line;
}

static void advance(reader *in)
{
    if (in->current == '\n')
        in->line++;
    in->current = getc_unlocked(in->file);
    if (in->current == '\r') {
        int next = getc_unlocked(in->file);
        if (next != '\n')
            ungetc(next, in->file);
        in->current = '\n';
    }
}

static bool is_space(int byte)
{
    return byte == ' ' || byte == '\t';
}

static bool is_printable(int byte)
{
    return byte >= ' ' && byte <= '~';
}

static bool at_line_end(const reader *in)
{
    return in->current == '\n' || in->current == EOF;
}

static void skip_blank_text(reader *in)
{
    while (in->current == '\n' || is_space(in->current))
        advance(in);
}

static yard_status skip_byte_order_mark(reader *in)
{
    if (in->current == 0xFF || in->current == 0xFE) {
        describe(in->error, 1, "the file looks like UTF-16; save it as UTF-8 or ASCII");
        return YARD_ERR_INVALID;
    }
    for (const char *mark = "\xEF\xBB\xBF"; *mark && in->current == (unsigned char)*mark; mark++)
        advance(in);
    return YARD_OK;
}

/* Takes the line with its unprintable bytes as '?'. Returns false if it is too long to be one of
 * the header's. */
static bool read_header_line(reader *in, char text[static MAX_HEADER_LINE])
{
    size_t length = 0;
    for (; !at_line_end(in); advance(in)) {
        if (is_space(in->current) && length > 0 && text[length - 1] == ' ')
            continue;
        if (length == MAX_HEADER_LINE - 1)
            break;
        int byte = is_space(in->current) ? ' ' : in->current;
        text[length++] = (char)(is_printable(byte) ? byte : '?');
    }
    if (length > 0 && text[length - 1] == ' ')
        length--;
    text[length] = '\0';
    return at_line_end(in);
}

/* What follows `keyword` and a space, or NULL if the line begins otherwise. */
static const char *value_after(const char *text, const char *keyword)
{
    size_t length = strlen(keyword);
    return strncasecmp(text, keyword, length) == 0 && text[length] == ' ' ? text + length + 1
                                                                          : NULL;
}

static yard_status read_side(const reader *in, const char *name, const char *digits, int32_t *side)
{
    if (*side != 0) {
        describe(in->error, in->line, "%s is given twice", name);
        return YARD_ERR_INVALID;
    }
    unsigned long long value = strtoull(digits, NULL, 10);
    if (digits[strspn(digits, "0123456789")] != '\0' || value == 0) {
        describe(in->error, in->line, "%s must be a whole number from 1 to %d, not \"%s\"", name,
                 YARD_MAX_SIDE, digits);
        return YARD_ERR_INVALID;
    }
    if (value > YARD_MAX_SIDE) {
        describe(in->error, in->line, "%s %s is over the limit of %d", name, digits, YARD_MAX_SIDE);
        return YARD_ERR_TOO_LARGE;
    }
    *side = (int32_t)value;
    return YARD_OK;
}

static yard_status read_header_entry(const reader *in, const char *text, yard_map *map)
{
    const char *height = value_after(text, "height");
    const char *width = value_after(text, "width");
    if (height)
        return read_side(in, "height", height, &map->height);
    if (width)
        return read_side(in, "width", width, &map->width);
    if (strcasecmp(text, "type octile") == 0)
        return YARD_OK;
    describe(in->error, in->line,
             "expected a Moving AI header (\"type octile\", \"height N\", \"width N\", \"map\"), "
             "found \"%.40s\"",
             text);
    return YARD_ERR_INVALID;
}

static yard_status read_header(reader *in, yard_map *map)
{
    for (;;) {
        skip_blank_text(in);
        if (in->current == EOF) {
            describe(in->error, in->line, "the file ends before the header's \"map\" line");
            return YARD_ERR_INVALID;
        }
        char text[MAX_HEADER_LINE];
        if (!read_header_line(in, text)) {
            describe(in->error, in->line, "the line is too long for a Moving AI header");
            return YARD_ERR_INVALID;
        }
        if (strcasecmp(text, "map") == 0)
            break;
        yard_status status = read_header_entry(in, text, map);
        if (status != YARD_OK)
            return status;
    }
    if (map->width == 0 || map->height == 0) {
        describe(in->error, in->line, "the header has no %s", map->height ? "width" : "height");
        return YARD_ERR_INVALID;
    }
    return YARD_OK;
}

static int terrain_of(int letter)
{
    switch (letter) {
    case '.':
    case 'G':
    case 'S':
        return 1;
    case '@':
    case 'O':
    case 'T':
    case 'W':
        return 0;
    default:
        return NOT_A_CELL;
    }
}

static yard_status refuse_letter(const reader *in, int letter, int32_t x)
{
    char shown[16];
    snprintf(shown, sizeof shown, is_printable(letter) ? "'%c'" : "byte 0x%02X", letter);
    describe(in->error, in->line, "unknown terrain %s in column %d; expected one of . G S @ O T W",
             shown, x + 1);
    return YARD_ERR_INVALID;
}

static yard_status read_row(reader *in, int32_t width, uint8_t *row)
{
    int32_t x = 0;
    for (; terrain_of(in->current) != NOT_A_CELL; advance(in)) {
        if (x == width) {
            describe(in->error, in->line, "the row has more than the %d cells of the width", width);
            return YARD_ERR_INVALID;
        }
        row[x++] = (uint8_t)terrain_of(in->current);
    }
    int after_cells = in->current;
    while (is_space(in->current))
        advance(in);
    if (!at_line_end(in))
        return refuse_letter(in, after_cells, x);
    if (x < width) {
        describe(in->error, in->line, "the row has %d cells but the width is %d", x, width);
        return YARD_ERR_INVALID;
    }
    return YARD_OK;
}

static yard_status read_rows(reader *in, yard_map *map)
{
    size_t width = (size_t)map->width;
    map->terrain = malloc(width * (size_t)map->height);
    if (!map->terrain) {
        describe(in->error, 0, "out of memory");
        return YARD_ERR_NOMEM;
    }
    for (int32_t y = 0; y < map->height; y++) {
        skip_blank_text(in);
        if (in->current == EOF) {
            describe(in->error, in->line, "the file ends after %d of its %d rows", y, map->height);
            return YARD_ERR_INVALID;
        }
        yard_status status = read_row(in, map->width, map->terrain + (size_t)y * width);
        if (status != YARD_OK)
            return status;
    }
    skip_blank_text(in);
    if (in->current != EOF) {
        describe(in->error, in->line, "there is more after the %d rows of the height", map->height);
        return YARD_ERR_INVALID;
    }
    return YARD_OK;
}

/* Closes `file`. NULL stands for one that did not open, with the cause in errno. */
static yard_status read_and_close(FILE *file, yard_map *map, yard_map_error *error)
{
    *map = (yard_map){0};
    *error = (yard_map_error){0};
    if (!file) {
        describe(error, 0, "cannot open it: %s", strerror(errno));
        return YARD_ERR_INVALID;
    }
    reader in = {.file = file, .line = 1, .error = error};
    advance(&in);
    yard_status status = skip_byte_order_mark(&in);
    if (status == YARD_OK)
        status = read_header(&in, map);
    if (status == YARD_OK)
        status = read_rows(&in, map);
    if (ferror(file)) {
        describe(error, 0, "cannot read it: %s", strerror(errno));
        status = YARD_ERR_INVALID;
    }
    fclose(file);
    if (status != YARD_OK)
        yard_map_free(map);
    return status;
}

yard_status yard_movingai_parse(const char *text, size_t size, yard_map *map, yard_map_error *error)
{
    /* A stream opened for reading never writes to its buffer. */
    return read_and_close(fmemopen((void *)text, size, "r"), map, error);
}

yard_status yard_movingai_read(const char *path, yard_map *map, yard_map_error *error)
{
    return read_and_close(fopen(path, "re"), map, error);
}

void yard_map_free(yard_map *map)
{
    free(map->terrain);
    *map = (yard_map){0};
}

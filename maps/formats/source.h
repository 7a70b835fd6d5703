/* A file in memory. A PNG, a GLB or an exported world stays as it is. Text loses its byte order
 * mark, which alone says whether it is UTF-16 or UTF-8. It becomes UTF-8, with '\n' for every line
 * ending. Other content is refused. */
#pragma once
#include "maps/formats/reading.h"

enum { YARD_MAX_SOURCE_BYTES = 512 << 20 };

#define YARD_MESH_EXTENSIONS YARD_ANY_OF("obj", "gltf", "glb")

/* Free `text` whether or not it was read. */
typedef struct {
    char *text; /* a NUL follows it, and in text there is none within it */
    size_t size;
    bool is_png, is_glb, is_exported, was_utf16;
} yard_source;

/* Reads in->path, which may be a pipe. */
bool yard_source_read(const yard_reading *in, yard_source *source);

/* For a path that another file gave: a pipe or a device there could block for ever. */
bool yard_source_read_regular(const yard_reading *in, yard_source *source);

bool yard_source_copy(const yard_reading *in, const void *bytes, size_t size, yard_source *source);

/* Where `name` is, if in->path names it. The caller frees it. NULL after describing the fault. */
char *yard_source_beside(const yard_reading *in, const char *name);

/* The caller owns it. NULL after describing the fault. */
json_t *yard_source_parse_json(const yard_reading *in, const yard_source *source);

/* Reads and parses a file that a map names, such as a tileset or a level. A map's parts share one
 * limit, and *total_bytes counts them. The caller owns it. NULL after describing the fault. */
json_t *yard_source_load(const yard_reading *in, size_t *total_bytes,
                         json_t *(*parse)(const yard_reading *in, const yard_source *source));

/* Walks over text line by line. Start with `next` at the text and the rest zero. */
typedef struct {
    const char *next, *start, *end; /* the line is from `start` up to `end`, with no '\n' */
    size_t number;                  /* from 1 */
} yard_lines;

bool yard_lines_next(yard_lines *lines);

static inline bool yard_is_blank(char letter)
{
    return letter == ' ' || letter == '\t';
}

/* What every reader works with. A call that returns false has described the fault. */
#pragma once
#include "maps/base/status.h"
#include "maps/formats/types.h"

typedef struct {
    const char *path; /* NULL for bytes that are no file */
    struct yard_legend *legend;
    yard_map *map;
    yard_map_error *error;
    bool has_world_file; /* which names this map */
} yard_reading;

/* Sets in->error. Its present cause may be one of the arguments, to be quoted in the new one. */
__attribute__((format(printf, 3, 4))) void yard_reading_fault(const yard_reading *in, size_t line,
                                                              const char *format, ...);

/* Describes the fault and is false. */
#define YARD_REFUSE(in, line, ...) (yard_reading_fault(in, line, __VA_ARGS__), false)

static inline bool yard_got_memory(const yard_reading *in, bool got)
{
    return got || YARD_REFUSE(in, 0, "out of memory");
}

/* Adds a sentence to the map's notes, unless they have it or are full. */
__attribute__((format(printf, 2, 3))) void yard_reading_note(const yard_reading *in,
                                                             const char *format, ...);

/* Follows the description of an ambiguity, and says whether to go on with the format's default
 * reading. A map by itself is refused. A world file must keep opening with the meaning that it has
 * always had, so there the fault becomes a note. */
bool yard_reading_tolerate(const yard_reading *in);

#define YARD_AMBIGUOUS(in, line, ...)                                                              \
    (yard_reading_fault(in, line, __VA_ARGS__), yard_reading_tolerate(in))

bool yard_reading_check_size(const yard_reading *in, size_t line, int64_t width, int64_t height);

/* Checks the size, and gives the map blocked terrain of that size. */
bool yard_reading_allocate(const yard_reading *in, int64_t width, int64_t height);

/* Gives the map a copy of an exported world. */
bool yard_reading_keep_exported(const yard_reading *in, const char *bytes, size_t size);

/* Adds steps of about one cell to *work, and refuses far more than any real map needs. */
bool yard_reading_spend(const yard_reading *in, uint64_t *work, uint64_t steps);

/* Adds to the map's changes. Takes over `change`, which is NULL if it could not be built. */
bool yard_reading_add_change(const yard_reading *in, json_t *change);

/* Different names in quotes, for a message: as many as fit, then "...". Zeroed, it is empty. */
typedef struct {
    char text[640];
    bool is_full;
} yard_listing;

void yard_listing_add(yard_listing *listing, const char *name);

/* Adds the note "`what`: `names`", unless there are no names. */
void yard_reading_note_names(const yard_reading *in, const char *what, const yard_listing *names);

/* Short text as a value, for keys, paths and parts of messages. What does not fit is cut off. */
typedef struct {
    char text[512];
} yard_string;

__attribute__((format(printf, 1, 2))) yard_string yard_sprintf(const char *format, ...);

/* `extensions` ends with NULL. It ignores letter case, and the path may be NULL. */
bool yard_has_extension(const char *path, const char *const *extensions);

#define YARD_ANY_OF(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A field of a JSON object; "" if it is missing or not text. The node may be NULL. */
const char *yard_node_text(const json_t *node, const char *key);

/* False unless all of `text` is an integer in the range. */
bool yard_integer(const char *text, int64_t min, int64_t max, int64_t *number);

/* Text that holds a number or truth value as that value, and other text as a string. */
json_t *yard_json_scalar(const char *text);

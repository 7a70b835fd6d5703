/* Option tables. A table describes one JSON object of a request, with a row for each field: its
 * name, type, range, default and help, and the member of a struct that holds its value. The JSON
 * reader, the checks of the typed C calls, the command-line flags and the request schema are all
 * made from these rows. */
#pragma once
#include "workers/protocol/option_row.h"

struct yard_option_table {
    const char *name; /* in the schema, and the value of its tag if it has one */
    const char *help; /* a sentence */
    size_t size;      /* of the struct */
    const yard_option_row *rows;
    size_t row_count;
    const yard_option_table *base; /* rows that it shares with others, which come first */

    /* Checks rules between fields and derives members, once the rows are read. May be NULL. */
    bool (*finish)(const yard_json *object, void *target);
};

#define YARD_ROWS(array) .rows = (array), .row_count = sizeof(array) / sizeof *(array)

enum { YARD_MAX_ROWS = 32 }; /* of a table and its base */

/* The tables of one kind, such as the jobs, by number from 0. NULL past the last. */
typedef const yard_option_table *(*yard_table_list)(size_t number);

/* Finds the table that the object's field `tag` names. */
bool yard_table_choose(const yard_json *object, const char *tag, yard_table_list list,
                       size_t *number);

/* Gives a zeroed struct the defaults of the table's own rows. */
void yard_table_init(const yard_option_table *table, void *target);

/* Refuses unknown fields, then missing ones, then reads the rest in the order of the rows, with
 * lists of objects last. The base's rows go into `base_target`. A member whose field is absent is
 * left alone. After a failure the struct is of no use, but release it either way. */
bool yard_table_read(const yard_option_table *table, const yard_json *object, void *target,
                     void *base_target);

/* Reads only the base's rows that mean the same in any coordinates, and ignores other fields. */
bool yard_table_read_heading(const yard_option_table *table, const yard_json *object,
                             void *base_target);

/* Frees what reading allocated for the table's own rows. */
void yard_table_release(const yard_option_table *table, void *target);

/* Checks a struct that was filled without JSON, as reading would have. `place` has no value, and
 * only names the fields in a refusal. */
bool yard_table_check(const yard_option_table *table, const yard_json *place, void *target);

/* NULL if the table's own rows have none of this name. */
const yard_option_row *yard_table_row(const yard_option_table *table, const char *name);

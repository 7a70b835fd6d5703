/* Borrowed byte strings, and the decimal numbers and names that they may hold. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { YARD_MAX_NAME = 128 }; /* bytes in a name, and in a client's `id` */

/* Borrowed bytes, not NUL-terminated. `at` is NULL for something absent. */
typedef struct {
    const char *at;
    size_t size;
} yard_bytes;

/* The bytes of a string, without its NUL. */
yard_bytes yard_bytes_of(const char *text);

bool yard_bytes_are(yard_bytes bytes, const char *text);
bool yard_bytes_begin_with(yard_bytes bytes, const char *start);

/* Accepts digits alone. */
bool yard_number_parse(yard_bytes text, uint64_t *number);

/* Writes up to 20 digits and no NUL, and returns how many. */
size_t yard_number_format(uint64_t number, char *text);

#define YARD_NAME_RULE "1 to 128 characters of A-Z a-z 0-9 . _ - : /"
bool yard_name_valid(yard_bytes name);

/* Why a partition cannot have this name, as a static text; or NULL. */
const char *yard_partition_name_fault(const char *name);

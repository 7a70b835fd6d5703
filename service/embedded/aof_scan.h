/* Finds how much of one of Redis's append-only files is well formed. The file is a series of
 * commands, each "*COUNT\r\n" and that many of "$SIZE\r\nBYTES\r\n". */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    uint64_t size;
    uint64_t valid_bytes; /* before the first byte that is wrong or missing */
    uint64_t
        complete_bytes; /* up to the end of the last complete command that leaves no MULTI open */
    bool resumes;       /* a whole command comes somewhere after the wrong byte */
} yard_aof_scan;

/* False, with errno set, if the file cannot be read. */
bool yard_aof_scan_file(FILE *file, yard_aof_scan *scan);

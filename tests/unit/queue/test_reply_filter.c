#include <stdio.h>
#include <stdlib.h>

#include "queue/reply_filter.h"
#include "tests/support/rng.h"
#include "tests/support/unit.h"

enum { STRINGS = 12, LONGEST = 5 * YARD_ALWAYS_KEPT_BYTES };

typedef struct {
    char *bytes;
    size_t size;
    FILE *file;
} text;

static void open_text(text *opened)
{
    opened->file = open_memstream(&opened->bytes, &opened->size);
}

/* Its bytes look like lines of the protocol, which the filter must not take them for. */
static void put_string(FILE *out, size_t length)
{
    static const char pattern[] = "$99999\r\n";
    fprintf(out, "$%zu\r\n", length);
    for (size_t i = 0; i < length; i++)
        fputc(pattern[i % (sizeof pattern - 1)], out);
    fputs("\r\n", out);
}

static void write_replies(rng *random, size_t allowance, FILE *sent, FILE *expected)
{
    for (int i = 0; i < STRINGS; i++) {
        size_t length = (size_t)rng_between(random, 0, rng_percent(random, 50) ? 9 : LONGEST);
        fputs("*3\r\n$-1\r\n:7\r\n", sent);
        fputs("*3\r\n$-1\r\n:7\r\n", expected);
        put_string(sent, length);
        bool is_large = length + 2 > YARD_ALWAYS_KEPT_BYTES;
        if (is_large && length + 2 > allowance) {
            fprintf(expected, ":%zu\r\n", length);
        } else {
            put_string(expected, length);
            allowance -= is_large ? length + 2 : 0;
        }
    }
}

static void filter_in_pieces(rng *random, yard_reply_filter *filter, const text *sent, FILE *out)
{
    int32_t longest_piece = rng_percent(random, 20) ? 7 : 2 * YARD_FILTER_BYTES;
    for (size_t done = 0;;) {
        yard_bytes next = yard_reply_filter_next(filter);
        fwrite(next.at, 1, next.size, out);
        if (next.size > 0)
            continue;
        if (done == sent->size)
            return;
        size_t room = yard_reply_filter_make_room(filter);
        size_t piece = (size_t)rng_between(random, 1, longest_piece);
        piece = piece < room ? piece : room;
        piece = piece < sent->size - done ? piece : sent->size - done;
        memcpy(filter->bytes + filter->to, sent->bytes + done, piece);
        filter->to += piece;
        done += piece;
    }
}

static void strings_past_the_allowance_become_their_lengths(NO_STATE)
{
    static yard_reply_filter filter;
    for (uint64_t seed = 0; seed < 60; seed++) {
        rng random = {seed};
        filter.is_limited = seed % 4 > 0;
        filter.allowance = (size_t)rng_between(&random, 0, 4 * LONGEST);
        text sent;
        text expected;
        text passed;
        open_text(&sent);
        open_text(&expected);
        open_text(&passed);
        write_replies(&random, filter.is_limited ? filter.allowance : SIZE_MAX, sent.file,
                      expected.file);
        fclose(sent.file);
        fclose(expected.file);
        filter_in_pieces(&random, &filter, &sent, passed.file);
        fclose(passed.file);
        assert_int_equal(passed.size, expected.size);
        assert_memory_equal(passed.bytes, expected.bytes, expected.size);
        free(sent.bytes);
        free(expected.bytes);
        free(passed.bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strings_past_the_allowance_become_their_lengths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

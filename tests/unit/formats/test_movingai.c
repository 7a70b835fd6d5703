#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "maps/formats/map.h"
#include "maps/world/snapshot.h"
#include "tests/support/unit.h"

#define HEADER "type octile\nheight 2\nwidth 4\nmap\n"
#define ROWS ".GS@\nOTW.\n"

static const struct spelling {
    const char *name, *text;
} spellings[] = {
    {"plain", HEADER ROWS},
    {"no final newline", HEADER ".GS@\nOTW."},
    {"CRLF", "type octile\r\nheight 2\r\nwidth 4\r\nmap\r\n.GS@\r\nOTW.\r\n"},
    {"CR", "type octile\rheight 2\rwidth 4\rmap\r.GS@\rOTW.\r"},
    {"byte order mark", "\xEF\xBB\xBF" HEADER ROWS},
    {"blank lines", "\n" HEADER ROWS "\n \r\n\n"},
    {"spaces", "type  octile \nheight\t2\n width 4\t\nmap \n.GS@ \n  OTW.\t\n"},
    {"width first, in capitals", "Type Octile\nWIDTH 4\nHEIGHT 2\nMAP\n" ROWS},
};

static const struct fault {
    const char *name, *text;
    size_t line;
    const char *cause;
} faults[] = {
    {"empty", "", 0, "is empty"},
    {"half a header", "type octile\n", 1, "ends before"},
    {"another format", "type octile\nversion 1\n", 2, "found \"version 1\""},
    {"another type", "type hex\n", 1, "found \"type hex\""},
    {"terminal codes", "type \x1B[2J\n", 1, "found \"type ?[2J\""},
    {"UTF-16", "\xFF\xFEt", 0, "UTF-16"},
    {"no width", "type octile\nheight 2\nmap\n", 3, "no width"},
    {"two heights", "height 2\nheight 3\n", 2, "height is given twice"},
    {"zero width", "width 0\n", 1, "not \"0\""},
    {"negative width", "width -4\n", 1, "not \"-4\""},
    {"too wide", "width 8193\n", 1, "limit of 8192"},
    {"past 64 bits", "height 18446744073709551617\n", 1, "limit of 8192"},
    {"truncated", HEADER ".GS@\n", 6, "after 1 of its 2 rows"},
    {"short row", HEADER ".GS\nOTW.\n", 5, "3 cells but the width is 4"},
    {"long row", HEADER ".GS@\r\nOTW..\r\n", 6, "more than the 4 cells"},
    {"extra row", HEADER ROWS "....\n", 7, "more after the 2 rows"},
    {"unknown letter", HEADER ".G#@\n", 5, "'#' in column 3"},
    {"space in a row", HEADER ". S@\n", 5, "' ' in column 2"},
    {"control byte", HEADER "\x07", 5, "byte 0x07 in column 1"},
};

enum {
    SPELLING_COUNT = sizeof spellings / sizeof spellings[0],
    FAULT_COUNT = sizeof faults / sizeof faults[0],
};

static void spelling_gives_the_same_map(void **state)
{
    const struct spelling *row = *state;
    yard_map map;
    yard_map_error error;
    assert_true(yard_map_parse(row->text, strlen(row->text), (yard_map_flags){0}, &map, &error));
    assert_int_equal(map.width, 4);
    assert_int_equal(map.height, 2);
    assert_memory_equal(map.terrain, "\1\1\1\0\0\0\0\1", 8);
    yard_map_free(&map);
}

static void fault_is_named(void **state)
{
    const struct fault *row = *state;
    yard_map map;
    yard_map_error error;
    assert_false(yard_map_parse(row->text, strlen(row->text), (yard_map_flags){0}, &map, &error));
    assert_null(map.terrain);
    assert_int_equal(error.line, row->line);
    if (!strstr(error.cause, row->cause))
        fail_msg("\"%s\" is not in \"%s\"", row->cause, error.cause);
}

static void widest_map_is_read(void **state)
{
    (void)state;
    char text[YARD_MAX_SIDE + 64];
    size_t header = (size_t)sprintf(text, "height 1\nwidth %d\nmap\n", YARD_MAX_SIDE);
    memset(text + header, '.', YARD_MAX_SIDE);
    yard_map map;
    yard_map_error error;
    assert_true(yard_map_parse(text, header + YARD_MAX_SIDE, (yard_map_flags){0}, &map, &error));
    assert_int_equal(map.terrain[YARD_MAX_SIDE - 1], 1);
    yard_map_free(&map);
}

static void unusable_files_are_refused(void **state)
{
    (void)state;
    yard_map map;
    yard_map_error error;
    assert_false(yard_map_read("no-such.map", (yard_map_flags){0}, &map, &error));
    assert_string_equal(error.cause, "cannot open it: No such file or directory");
    assert_false(yard_map_read(".", (yard_map_flags){0}, &map, &error));
    assert_string_equal(error.cause, "cannot read it: Is a directory");
    assert_false(yard_map_read("/dev/zero", (yard_map_flags){0}, &map, &error));
    assert_non_null(strstr(error.cause, "neither text nor"));
}

int main(void)
{
    struct CMUnitTest tests[2 + SPELLING_COUNT + FAULT_COUNT] = {
        cmocka_unit_test(widest_map_is_read),
        cmocka_unit_test(unusable_files_are_refused),
    };
    size_t count = 2;
    for (size_t i = 0; i < SPELLING_COUNT; i++)
        tests[count++] = (struct CMUnitTest){.name = spellings[i].name,
                                             .test_func = spelling_gives_the_same_map,
                                             .initial_state = (void *)&spellings[i]};
    for (size_t i = 0; i < FAULT_COUNT; i++)
        tests[count++] = (struct CMUnitTest){.name = faults[i].name,
                                             .test_func = fault_is_named,
                                             .initial_state = (void *)&faults[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

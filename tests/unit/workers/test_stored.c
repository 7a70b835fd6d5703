/* Checkpoints and hashes outlive a release, so both are pinned to the fixtures. */
#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

#include "tests/support/unit.h"
#include "workers/replica/checkpoint.h"

enum { HEADER_SIZE = 12, FORMAT_AT = 8, ROOM = 1 << 17 };

static const struct row {
    const char *name;
    uint8_t written_format;
    yard_hash sum; /* of its worlds' hashes */
} rows[] = {
    {"checkpoint-1.bin", 2, {0x80f1b1101f4a0d06, 0x2ac663eb45823c30}},
    {"checkpoint-2.bin", 2, {0xeddd957b8ac9d86e, 0x34de554109380e4b}},
    {"checkpoint-3.bin", 3, {0xeddd957b8ac9d86e, 0x34de554109380e4b}},
    {"checkpoint-4.bin", 4, {0x1d711e322352e387, 0x3bcb1589148a3840}},
    {"worlds-4-floors.bin", 4, {0x5fc24b6b01716e6e, 0xf0dfbe29f67f419e}},
};

static size_t read_fixture(const char *name, char bytes[ROOM])
{
    char path[4096];
    snprintf(path, sizeof path, FIXTURES "/%s", name);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(bytes, 1, ROOM, file);
    fclose(file);
    return size;
}

static size_t unpack(const void *file, size_t size, char content[ROOM])
{
    size = ZSTD_decompress(content, ROOM, (const char *)file + HEADER_SIZE, size - HEADER_SIZE);
    assert_false(ZSTD_isError(size));
    return size;
}

static void it_keeps_its_hashes_and_is_written_with_the_same_bytes(void **state)
{
    const struct row *row = *state;
    static char file[ROOM], before[ROOM], after[ROOM];
    size_t size = read_fixture(row->name, file);
    yard_checkpoint checkpoint = {0};
    yard_fault fault;
    assert_true(yard_checkpoint_decode((yard_bytes){file, size}, ROOM, &checkpoint, &fault));
    yard_hash sum = {0};
    for (size_t i = 0; i < checkpoint.worlds.count; i++)
        sum = yard_hash_plus(sum, yard_snapshot_hash(checkpoint.worlds.items[i].world.snapshot));
    assert_int_equal(sum.low, row->sum.low);
    assert_int_equal(sum.high, row->sum.high);

    yard_archive written = {0};
    assert_true(yard_checkpoint_encode(&checkpoint, &written));
    assert_int_equal(written.items[FORMAT_AT], row->written_format);
    size_t old_size = unpack(file, size, before);
    size_t new_size = unpack(written.items, written.count, after);
    /* Format 1 has nothing after the terrain. */
    size_t added = file[FORMAT_AT] == 1 ? 4 * (1 + 6 * checkpoint.worlds.count) : 0;
    assert_int_equal(new_size, old_size + added);
    assert_memory_equal(after, before, old_size);
    free(written.items);
    yard_checkpoint_clear(&checkpoint);

    /* Each fixture needs its format. What format 4 adds says so itself, whatever the header. */
    file[FORMAT_AT] = (char)yard_min(file[FORMAT_AT] - 1, 2);
    if (file[FORMAT_AT] > 0)
        assert_false(yard_checkpoint_decode((yard_bytes){file, size}, ROOM, &checkpoint, &fault));
    yard_checkpoint_clear(&checkpoint);
}

int main(void)
{
    struct CMUnitTest tests[YARD_COUNT_OF(rows)];
    for (size_t i = 0; i < YARD_COUNT_OF(rows); i++)
        tests[i] = row_test(it_keeps_its_hashes_and_is_written_with_the_same_bytes, rows[i]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

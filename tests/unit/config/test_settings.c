#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "config/file.h"
#include "config/settings.h"
#include "config/table.h"
#include "tests/support/unit.h"

static const struct fault {
    const char *name, *yaml, *message;
} faults[] = {
    {"mistyped key", "threads: 2\nthraeds: 3\n",
     "a/b.yaml:2: thraeds: unknown key; did you mean \"threads\"?"},
    {"dashes", "cache-size: 1GiB\n", "did you mean \"cache_size\"?"},
    {"repeat", "lease: 1s\nlease: 2s\n", "a/b.yaml:2: lease: given twice"},
    {"too many threads", "\nthreads: 257\n",
     "a/b.yaml:2: threads: expected a whole number from 0 to 256"},
    {"fraction", "threads: 1.5\n", "not \"1.5\""},
    {"negative", "threads: -1\n", "not \"-1\""},
    {"time with no unit", "lease: 5\n", "expected a time with its unit"},
    {"unknown unit", "cache_size: 5 bananas\n", "expected a size"},
    {"list for a value", "redis: [a, b]\n", "a/b.yaml:1: redis: expected one value"},
    {"bad name", "partitions:\n- a\n- \"{b}\"\n", "a/b.yaml:3: partitions: a partition's name is"},
    {"no partitions", "partitions: []\n", "expected at least one"},
    {"world with no file", "worlds:\n- name: a\n",
     "a/b.yaml:2: worlds: each needs a name and a file"},
    {"world's key", "worlds:\n- name: a\n  fiel: b\n",
     "a/b.yaml:3: fiel: unknown key; did you mean \"file\"?"},
    {"syntax", "threads: 2\n\tlease: 1s\n", "a/b.yaml:2: not valid YAML"},
    {"not UTF-8", "threads: 2\n# caf\xE9\n", "a/b.yaml:2: not valid YAML"},
    {"not a mapping", "threads=2\n", "expected lines of \"key: value\""},
    {"two documents", "threads: 1\n---\nthreads: 2\n", "only one YAML document"},
    {"deep", "worlds: [[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]\n", "nested too deeply"},
    {"terminal codes", "\"\\e[2J\": 1\n", "?[2J: unknown key"},
};
enum { FAULT_COUNT = sizeof faults / sizeof faults[0] };

static bool read_text(const char *yaml, yard_settings *settings, yard_settings_error *error)
{
    return yard_settings_read_text("a/b.yaml", (const unsigned char *)yaml, strlen(yaml), settings,
                                   error);
}

static void fault_is_named(void **state)
{
    const struct fault *row = *state;
    yard_settings settings = {0};
    yard_settings_error error;
    assert_false(read_text(row->yaml, &settings, &error));
    assert_contains(error.text, row->message);
    yard_settings_clear(&settings);
}

static void values_are_read_as_people_write_them(NO_STATE)
{
    yard_settings settings = {0};
    yard_settings_error error;
    assert_true(read_text("\xEF\xBB\xBF"
                          "cache_size: 1.5 gib\r\nlease: '250ms'\r\nembedded: Yes\r\nhttp:\r\n"
                          "partitions: eu, us\r\nworlds: [{name: keep, file: keep.map}]\r\n",
                          &settings, &error));
    assert_int_equal(settings.cache_size, 3 << 29);
    assert_int_equal(settings.lease, 250);
    assert_true(settings.embedded);
    assert_string_equal(settings.partitions.items[1], "us");
    assert_string_equal(settings.worlds[0].file, "a/keep.map");
    yard_settings_clear(&settings);
}

static void merges_and_truths_are_spelled_as_in_world_files(NO_STATE)
{
    yard_settings settings = {0};
    yard_settings_error error;
    assert_true(read_text("embedded: on\nhttp: Null\nworlds:\n"
                          "- &a {name: no, file: a.map}\n"
                          "- &b {name: 007, file: b.map, partition: eu}\n"
                          "- {<<: [*a, *b], name: c}\n",
                          &settings, &error));
    assert_true(settings.embedded);
    assert_null(settings.http);
    assert_string_equal(settings.worlds[0].name, "no");
    assert_string_equal(settings.worlds[1].name, "007");
    assert_string_equal(settings.worlds[2].name, "c");
    assert_string_equal(settings.worlds[2].file, "a/a.map");
    assert_string_equal(settings.worlds[2].partition, "eu");
    yard_settings_clear(&settings);
}

static char *no_environment(const char *name)
{
    (void)name;
    return NULL;
}

static char *some_environment(const char *name)
{
    return strcmp(name, "PATHYARD_LEASE") == 0 || strcmp(name, "PATHYARD_REPLY_TTL") == 0 ? "2s"
                                                                                          : NULL;
}

static void flags_beat_the_environment_which_beats_the_file(NO_STATE)
{
    char path[] = "/tmp/pathyard-test-XXXXXX";
    int file = mkstemp(path);
    dprintf(file, "lease: 1s\nreply_ttl: 1s\ndrain_time: 1s\npartitions: [a, b]\nembedded: true\n");
    close(file);
    const yard_flag flags[] = {
        {"lease", "3s"}, {"partition", "c"}, {"partition", "d"}, {"redis", "unix:///r"}};
    yard_settings settings;
    yard_settings_error error;
    assert_true(
        yard_settings_load(&(yard_sources){path, some_environment, flags, 4}, &settings, &error));
    unlink(path);
    assert_int_equal(settings.lease, 3000);
    assert_int_equal(settings.reply_ttl, 2000);
    assert_int_equal(settings.drain_time, 1000);
    assert_int_equal(settings.partitions.count, 2);
    assert_string_equal(settings.partitions.items[0], "c");
    assert_false(settings.embedded);
    yard_settings_clear(&settings);
}

static void the_example_has_every_setting_at_its_default(NO_STATE)
{
    yard_settings default_value;
    yard_settings example = {0};
    yard_settings_error error;
    assert_true(
        yard_settings_load(&(yard_sources){.environment = no_environment}, &default_value, &error));
    char text[8192] = {0};
    FILE *file = fopen(EXAMPLE_FILE, "re");
    size_t size = fread(text, 1, sizeof text - 1, file);
    fclose(file);
    assert_true(yard_settings_read_text("example", (unsigned char *)text, size, &example, &error));
    for (const yard_setting *setting = yard_setting_table; setting->key; setting++) {
        char line[64];
        snprintf(line, sizeof line, "\n%s: ", setting->key);
        assert_contains(text, line);
        if (setting->reloads)
            assert_memory_equal(yard_setting_in(&default_value, setting),
                                yard_setting_in(&example, setting), sizeof(uint64_t));
    }
    assert_null(yard_settings_needing_restart(&default_value, &example));
    example.lease++;
    assert_string_equal(yard_settings_needing_restart(&default_value, &example), "lease");
    yard_settings_clear(&default_value);
    yard_settings_clear(&example);
}

static void moving_a_world_to_another_partition_needs_a_restart(NO_STATE)
{
    const yard_sources nothing = {.environment = no_environment};
    yard_settings before;
    yard_settings after;
    yard_settings_error error;
    assert_true(yard_settings_load(&nothing, &before, &error));
    assert_true(yard_settings_load(&nothing, &after, &error));
    assert_true(read_text("worlds: [{name: a, file: b}]", &before, &error));
    assert_true(read_text("worlds: [{name: a, file: b, partition: eu}]", &after, &error));
    assert_null(yard_settings_needing_restart(&after, &after));
    assert_non_null(yard_settings_needing_restart(&before, &after));
    yard_settings_clear(&before);
    yard_settings_clear(&after);
}

int main(void)
{
    struct CMUnitTest tests[5 + FAULT_COUNT] = {
        cmocka_unit_test(merges_and_truths_are_spelled_as_in_world_files),
        cmocka_unit_test(values_are_read_as_people_write_them),
        cmocka_unit_test(flags_beat_the_environment_which_beats_the_file),
        cmocka_unit_test(the_example_has_every_setting_at_its_default),
        cmocka_unit_test(moving_a_world_to_another_partition_needs_a_restart),
    };
    for (size_t i = 0; i < FAULT_COUNT; i++)
        tests[5 + i] = row_test(fault_is_named, faults[i]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

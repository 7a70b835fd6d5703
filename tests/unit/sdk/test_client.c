/* What the client decides without Redis. */
#include <errno.h>
#include <pathyard/client.h>

#include "tests/support/unit.h"

/* No socket can be there. */
#define NOWHERE "unix:///dev/null/redis.sock"

static void bad_options_are_explained(NO_STATE)
{
    const char *why;
    assert_null(pathyard_open(NULL, NULL));
    assert_null(pathyard_open(&(pathyard_options){0}, &why));
    assert_contains(why, "no url");
    assert_null(pathyard_open(&(pathyard_options){.url = "nonsense"}, &why));
    assert_contains(why, "must begin with");
    assert_null(pathyard_open(&(pathyard_options){.url = NOWHERE, .partition = "a b"}, &why));
    assert_contains(why, "partition");
}

static void options_of_other_releases_are_read(NO_STATE)
{
    struct {
        pathyard_options known;
        uint64_t newer;
    } options = {{.url = NOWHERE}, 0};
    pathyard_client *client = pathyard_open_sized(&options.known, sizeof options, NULL);
    assert_non_null(client);
    pathyard_close(client);

    options.newer = 1;
    assert_null(pathyard_open_sized(&options.known, sizeof options, NULL));

    options.known.partition = "past the end";
    client = pathyard_open_sized(&options.known, offsetof(pathyard_options, partition), NULL);
    assert_non_null(client);
    pathyard_close(client);
}

static void requests_are_checked_and_bounded(NO_STATE)
{
    pathyard_client *client =
        pathyard_open(&(pathyard_options){.url = NOWHERE, .max_bytes = 1}, NULL);
    const pathyard_request malformed[] = {
        {.world = "w"},
        {.op = "path", .count = 1},
        {.op = "world.create", .data_size = 1},
        {.op = "path", .trips = &(pathyard_trip){0}, .goals = &(pathyard_cell){0}, .count = 1}};
    for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++) {
        assert_int_equal(pathyard_submit(client, &malformed[i]), 0);
        assert_int_equal(errno, EINVAL);
    }
    assert_int_not_equal(pathyard_submit(client, &(pathyard_request){.op = "worlds"}), 0);
    assert_int_equal(pathyard_submit(client, &(pathyard_request){.op = "worlds"}), 0);
    assert_int_equal(errno, EAGAIN);
    assert_null(pathyard_poll(client));
    assert_false(pathyard_is_connected(client, NULL, 0));
    pathyard_close(client);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(bad_options_are_explained),
                                       cmocka_unit_test(options_of_other_releases_are_read),
                                       cmocka_unit_test(requests_are_checked_and_bounded)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

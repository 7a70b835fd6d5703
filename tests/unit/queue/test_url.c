#include "maps/base/entry.h"
#include "queue/url.h"
#include "tests/support/unit.h"

static yard_url parsed(const char *text)
{
    yard_url url;
    const char *why;
    if (!yard_url_parse(text, &url, &why))
        fail_msg("%s: %s", text, why);
    return url;
}

static void every_form_is_read(NO_STATE)
{
    yard_url url = parsed("redis://ann:p%40s/s:w@rd@db.example:7000/3");
    assert_string_equal(url.user, "ann");
    assert_string_equal(url.password, "p@s/s:w@rd");
    assert_string_equal(yard_address_show(&url.hosts[0]).text, "db.example:7000");
    assert_int_equal(url.database, 3);

    url = parsed("redis://:secret@[::1]:7001,b/");
    assert_string_equal(url.user, "");
    assert_string_equal(url.hosts[0].host, "::1");
    assert_int_equal(url.hosts[1].port, 6379);

    url = parsed("redis+sentinel://a,b:5/games/2?sentinel_password=x");
    assert_int_equal(url.hosts[0].port, 26379);
    assert_string_equal(url.primary, "games");
    assert_string_equal(url.sentinel_password, "x");

    assert_false(parsed("valkey://a").tls);
    assert_true(parsed("rediss://a").tls && parsed("valkeys://a?ca=x").tls);
    url = parsed("valkeys+sentinel://a/games");
    assert_true(url.tls);
    assert_string_equal(url.primary, "games");

    url = parsed("unix://:secret@/run/a@b%25/redis.sock");
    assert_string_equal(url.password, "secret");
    assert_string_equal(url.hosts[0].host, "/run/a@b%/redis.sock");
}

static void bad_urls_are_refused_without_being_quoted(NO_STATE)
{
    static const char *const rows[][2] = {
        {"localhost:6379", "must begin with"},
        {"redis+secret://a", "must begin with"},
        {"redis://", "no host"},
        {"redis://a:0", "port"},
        {"redis://a:65536", "port"},
        {"redis://a/secret", "database"},
        {"redis://secret@a", "credentials"},
        {"redis://:secret%4@a", "escape"},
        {"redis://:secret%00@a", "escape"},
        {"redis://a?secret=1", "options"},
        {"redis://a?ca=secret", "rediss://"},
        {"redis+sentinel://a", "primary's name"},
        {"unix://secret.sock", "absolute"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof rows[0]; i++) {
        yard_url url;
        const char *why;
        assert_false(yard_url_parse(rows[i][0], &url, &why));
        assert_contains(why, rows[i][1]);
        assert_null(strstr(why, "secret"));
    }
}

static void stream_ids_are_read_strictly(NO_STATE)
{
    const char *largest = "18446744073709551615-18446744073709551615";
    char text[YARD_ID_TEXT_SIZE];
    yard_id id;
    assert_true(yard_id_parse(yard_bytes_of(largest), &id));
    assert_string_equal(yard_id_format(id, text), largest);
    static const char *const bad[] = {
        "", "1", "1-", "-1", "1-2-3", " 1-2", "18446744073709551616-0"};
    for (size_t i = 0; i < sizeof bad / sizeof bad[0]; i++)
        assert_false(yard_id_parse(yard_bytes_of(bad[i]), &id));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_is_read),
        cmocka_unit_test(bad_urls_are_refused_without_being_quoted),
        cmocka_unit_test(stream_ids_are_read_strictly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

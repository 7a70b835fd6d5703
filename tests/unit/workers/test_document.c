/* Documents from RapidJSON, against Jansson's reading of the same text. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "maps/base/array.h"
#include "tests/support/rng.h"
#include "tests/support/unit.h"
#include "workers/protocol/document.h"

static bool is_same(const yard_value *value, json_t *truth)
{
    bool same = true;
    size_t count = 0;
    switch (value->type) {
    case YARD_VALUE_NULL:
        return json_is_null(truth);
    case YARD_VALUE_FLAG:
        return json_is_boolean(truth) && value->integer == json_is_true(truth);
    case YARD_VALUE_INTEGER:
        return json_is_integer(truth) && value->integer == json_integer_value(truth);
    case YARD_VALUE_REAL:
        return json_is_real(truth) && value->real == json_real_value(truth) &&
               !signbit(value->real) == !signbit(json_real_value(truth));
    case YARD_VALUE_STRING:
        return json_is_string(truth) && value->size == json_string_length(truth) &&
               memcmp(value->string, json_string_value(truth), value->size + 1) == 0;
    case YARD_VALUE_LIST:
        for (; same && count < json_array_size(truth); count++)
            same =
                count < value->size && is_same(&value->items[count], json_array_get(truth, count));
        return same && json_is_array(truth) && count == value->size;
    default:
        for (void *at = json_object_iter(truth); same && at;
             at = json_object_iter_next(truth, at)) {
            same = count < value->size &&
                   strcmp(yard_value_key(value, count), json_object_iter_key(at)) == 0 &&
                   is_same(yard_value_field(value, count), json_object_iter_value(at));
            count++;
        }
        return same && json_is_object(truth) && count == value->size;
    }
}

/* Whether it was read. RapidJSON takes an exponent over 308 for too large, even that of 0, and
 * Jansson overlooks a NUL after a number. */
static bool check(yard_bytes text)
{
    json_t *truth = json_loadb(text.at, text.size, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, NULL);
    yard_fault fault = {0};
    const yard_value *read = yard_document_parse(text, &fault);
    const yard_value *copy = truth ? yard_document_copy(truth) : NULL;
    const bool may_refuse = !truth || fault.code == YARD_TOO_LARGE ||
                            strstr(fault.message, "too big") || memchr(text.at, 0, text.size);
    if ((read ? !truth || !is_same(read, truth) : !may_refuse) || (truth && !is_same(copy, truth)))
        fail_msg("read otherwise: %.*s", (int)text.size, text.at);
    const bool was_read = read;
    yard_document_free(read);
    yard_document_free(copy);
    json_decref(truth);
    return was_read;
}

static void valid_texts_are_read(void **state)
{
    (void)state;
    static const char *const texts[] = {"0",
                                        "-0",
                                        "-0.0",
                                        "1e-400",
                                        "4.9e-324",
                                        "2.2250738585072011e-308",
                                        "1.7976931348623157e308",
                                        "9007199254740993.0",
                                        "9223372036854775807",
                                        "-9223372036854775808",
                                        "1e-99999999999",
                                        "\"\xc3\xa9\xed\x9f\xbf\\ud83d\\ude00\"",
                                        "[]",
                                        "{}",
                                        " [ {} , [ ] ]\r\n\t",
                                        "{\"\":\"\"}",
                                        "{\"a\":\"1:2:3:4:5\"}",
                                        "\"\\u0041\\n\\/\"",
                                        "{\"a\":{\"a\":[true,false,null]},\"b\":1}",
                                        "[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]"};
    for (size_t i = 0; i < YARD_COUNT_OF(texts); i++)
        if (!check(yard_bytes_of(texts[i])))
            fail_msg("not read: %s", texts[i]);
}

static void others_are_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {"",
                                        "01",
                                        "1.",
                                        ".5",
                                        "+1",
                                        "NaN",
                                        "1e999",
                                        "1.8e308",
                                        "9223372036854775808",
                                        "[1,]",
                                        "[1] 2",
                                        "{\"a\":1,\"a\":2}",
                                        "{\"a\":1,\"\\u0061\":2}",
                                        "\"\\u0000\"",
                                        "\"\\udc00\"",
                                        "\"\xff\"",
                                        "\"\xf0",
                                        "\"\xed\xa0\x80\"",
                                        "\"\xc0\x80\"",
                                        "\"\\ud800\"",
                                        "\"\t\"",
                                        "\xef\xbb\xbf{}",
                                        "/**/1",
                                        "[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]"};
    for (size_t i = 0; i < YARD_COUNT_OF(texts); i++)
        if (check(yard_bytes_of(texts[i])))
            fail_msg("read: %s", texts[i]);
    assert_false(check((yard_bytes){"{}\0", 3}));
}

static void a_key_that_is_repeated_is_named(void **state)
{
    (void)state;
    for (int count = 1; count < 80; count++)
        for (int last = count / 2; last <= count; last += count - count / 2) {
            char text[1000] = "{";
            size_t size = 1;
            for (int i = 0; i <= count; i++)
                size += (size_t)snprintf(text + size, sizeof text - size, "\"k%d\":%d%c",
                                         i < count ? i : last, i, i < count ? ',' : '}');
            char key[40];
            snprintf(key, sizeof key, "k%d", last);
            yard_fault fault = {0};
            const yard_value *read = yard_document_parse((yard_bytes){text, size}, &fault);
            if (last == count)
                assert_int_equal(yard_value_number(yard_value_at(read, key)), count);
            else
                assert_string_equal(strrchr(fault.message, ' ') + 1, key);
            yard_document_free(read);
        }
}

static void a_long_key_is_cut_between_characters(void **state)
{
    (void)state;
#define FITS "012345678901234567890123456789012345678"
    yard_fault fault = {0};
    assert_null(yard_document_parse(yard_bytes_of("{\"" FITS "é\":1,\"" FITS "é\":2}"), &fault));
    assert_string_equal(strrchr(fault.message, ' ') + 1, FITS);
#undef FITS
}

static void write_value(FILE *out, rng *random, int depth)
{
    static const char *const words[] = {"null", "true",      "false",
                                        "\"\"", "\"a,[{:\"", "\"\\\"\\u0062\""};
    const int32_t kind = rng_between(random, 0, depth < 4 ? 4 : 2);
    if (kind == 0) {
        fputs(words[rng_between(random, 0, YARD_COUNT_OF(words) - 1)], out);
    } else if (kind == 1) {
        const int32_t shift = rng_between(random, 0, 63);
        fprintf(out, "%lld", (long long)rng_next(random) >> shift);
    } else if (kind == 2) {
        const int32_t digits = rng_between(random, 1, 25);
        const int32_t power = rng_between(random, -60, 60);
        fprintf(out, "%.*e", digits, ldexp(yard_random_share(&random->state) - 0.5, power));
    } else {
        fputc(kind == 3 ? '[' : '{', out);
        for (int32_t i = 0, count = rng_between(random, 0, 4); i < count; i++) {
            fputs(i ? "," : "", out);
            if (kind == 4)
                fprintf(out, "\"%d\":", i);
            write_value(out, random, depth + 1);
        }
        fputc(kind == 3 ? ']' : '}', out);
    }
}

static void random_texts_and_damaged_ones_agree(void **state)
{
    (void)state;
    static const char letters[] = "[]{},:\"\\ \n\f-+.eE0129u\x7f\x80"; /* and the NUL */
    const char *seeds = getenv("PATHYARD_SEEDS");
    for (uint64_t seed = 0; seed < 500 * (seeds ? strtoull(seeds, NULL, 10) : 16); seed++) {
        rng random = {seed};
        char *text;
        size_t size;
        FILE *out = open_memstream(&text, &size);
        assert_non_null(out);
        write_value(out, &random, 0);
        fclose(out);
        assert_true(check((yard_bytes){text, size}));
        check((yard_bytes){text, (size_t)rng_between(&random, 0, (int32_t)size)});
        for (int damage = 0; damage < 3; damage++) {
            const int32_t at = rng_between(&random, 0, (int32_t)size - 1);
            text[at] = letters[rng_between(&random, 0, sizeof letters - 1)];
            check((yard_bytes){text, size});
        }
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(valid_texts_are_read),
        cmocka_unit_test(others_are_refused),
        cmocka_unit_test(a_key_that_is_repeated_is_named),
        cmocka_unit_test(a_long_key_is_cut_between_characters),
        cmocka_unit_test(random_texts_and_damaged_ones_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

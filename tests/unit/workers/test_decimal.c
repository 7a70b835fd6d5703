/* Numbers as text, against the C library's reading of them. */
#include <math.h>
#include <stdlib.h>

#include "maps/base/bytes.h"
#include "maps/base/random.h"
#include "tests/support/unit.h"
#include "workers/protocol/decimal.h"

static void check_reads_back(double number)
{
    char text[YARD_DECIMAL_SIZE + 1];
    *yard_format_exactly(text, number) = '\0';
    if (strtod(text, NULL) != number)
        fail_msg("%.17g was written as %s", number, text);
}

static void exact_numbers_read_back(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 200000; i++)
        check_reads_back(
            ldexp(yard_random_share(&seed) - 0.5, (int)yard_random_below(&seed, 70) - 10));
    for (int power = -30; power < 70; power++) {
        const double edges[] = {ldexp(1, power), pow(10, power)};
        for (size_t i = 0; i < 2; i++) {
            check_reads_back(edges[i]);
            check_reads_back(nextafter(edges[i], 0));
            check_reads_back(nextafter(edges[i], INFINITY));
        }
    }
}

static void check_text(double number, double scale, const char *expected)
{
    char text[YARD_DECIMAL_SIZE + 1];
    *(scale ? yard_format_decimal(text, number, scale) : yard_format_exactly(text, number)) = '\0';
    assert_string_equal(text, expected);
}

static void they_are_as_short_as_typed(void **state)
{
    (void)state;
    check_text(0.3, 0, "0.3");
    check_text(-5000000.07, 0, "-5000000.07");
    check_text(120.123456789, 0, "120.123456789");
    check_text(400, 0, "400");
    check_text(9.999996, 1e5, "10");
    check_text(-0.000004, 1e5, "0");
    check_text(-1.002504, 1e5, "-1.0025");
    check_text(1e12 + 0.5, 1e11, "1000000000000.5");
    check_text(INFINITY, 1e5, "null");
}

static void whole_numbers_have_all_their_digits(void **state)
{
    (void)state;
    const char *const numbers[] = {"0",
                                   "9",
                                   "10",
                                   "99",
                                   "100",
                                   "12345",
                                   "9999999999999999999",
                                   "10000000000000000000",
                                   "18446744073709551615"};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        char text[YARD_DECIMAL_SIZE] = "";
        yard_number_format(strtoull(numbers[i], NULL, 10), text);
        assert_string_equal(text, numbers[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(exact_numbers_read_back),
                                       cmocka_unit_test(whole_numbers_have_all_their_digits),
                                       cmocka_unit_test(they_are_as_short_as_typed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

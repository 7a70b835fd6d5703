#include "workers/protocol/decimal.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "maps/base/bytes.h"

#define PRINTF_FROM 1e15

static char *format_with_printf(char *at, double number)
{
    if (!isfinite(number))
        return stpcpy(at, "null");
    int size = snprintf(at, YARD_DECIMAL_SIZE, "%.17g", number);
    /* A game that embeds the engine may have set a locale with a decimal comma. */
    char *comma = strchr(at, ',');
    if (comma)
        *comma = '.';
    return at + size;
}

char *yard_format_decimal(char *at, double number, double scale)
{
    double magnitude = fabs(number);
    if (!(magnitude < PRINTF_FROM))
        return format_with_printf(at, number);
    int64_t whole = (int64_t)magnitude;
    int64_t fraction = llrint((magnitude - (double)whole) * scale);
    if (fraction == (int64_t)scale) {
        whole++;
        fraction = 0;
    }
    if (number < 0 && (whole > 0 || fraction > 0))
        *at++ = '-';
    at += yard_number_format((uint64_t)whole, at);
    if (fraction == 0)
        return at;
    /* A leading 1 keeps the fraction's zeros, and the point takes its place. */
    char *end = at + yard_number_format((uint64_t)((int64_t)scale + fraction), at);
    *at = '.';
    while (end[-1] == '0')
        end--;
    return end;
}

char *yard_format_exactly(char *at, double number)
{
    double magnitude = fabs(number);
    if (!(magnitude < PRINTF_FROM))
        return format_with_printf(at, number);
    /* For 15 digits. Reading those is one division, so a number that was typed comes back so. */
    int64_t whole_scale = 100000000000000;
    for (int64_t whole = (int64_t)magnitude; whole >= 10; whole /= 10)
        whole_scale /= 10;
    const double scale = (double)whole_scale;
    if ((double)llrint(magnitude * scale) / scale == magnitude)
        return yard_format_decimal(at, number, scale);
    /* 17 always do. Scaling the fraction errs by up to 2^-53, which from 2 on is too little to
     * matter. */
    return magnitude >= 2 ? yard_format_decimal(at, number, 100 * scale)
                          : format_with_printf(at, number);
}

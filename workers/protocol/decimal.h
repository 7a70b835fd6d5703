/* Numbers of any magnitude as JSON. With printf, a short path's ends would take a tenth of its
 * time. Each call writes up to YARD_DECIMAL_SIZE bytes and returns their end. A number that is not
 * finite is null. */
#pragma once

enum { YARD_DECIMAL_SIZE = 40 };

/* Rounded to a multiple of 1 / `scale`, which is a power of ten up to 1e16. */
char *yard_format_decimal(char *at, double number, double scale);

/* With enough digits to read the same number back. */
char *yard_format_exactly(char *at, double number);

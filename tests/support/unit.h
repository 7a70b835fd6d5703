/* cmocka, with the headers that it needs first. */
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <string.h>

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        const char *whole_ = (text);                                                               \
        if (!whole_ || !strstr(whole_, (part)))                                                    \
            fail_msg("\"%s\" is not in \"%.600s\"", (part), whole_ ? whole_ : "(null)");           \
    } while (0)

/* A test that gets one row of a table as its state, and takes its name from the row. */
#define row_test(function, row)                                                                    \
    ((struct CMUnitTest){                                                                          \
        .name = (row).name, .test_func = (function), .initial_state = (void *)&(row)})

/* ThreadSanitizer makes searches about forty times slower, and has nothing to find on one thread.
 * So under it, only the tests with "threads" in their names are run. */
#ifdef __SANITIZE_THREAD__
enum { HAS_THREAD_SANITIZER = 1 };
#else
enum { HAS_THREAD_SANITIZER = 0 };
#endif

static inline void narrow_for_thread_sanitizer(void)
{
    if (HAS_THREAD_SANITIZER)
        cmocka_set_test_filter("*threads*");
}

/* Of a test that needs no state. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration */
#define NO_STATE void **state __attribute__((unused))

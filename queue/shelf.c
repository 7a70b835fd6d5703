#include "queue/shelf.h"

#include <inttypes.h>
#include <stdio.h>

#include "queue/command.h"

enum { RENEWED_AT_ONCE = 256 };

static void add_record(yard_link *link, const yard_shelf_name *name, yard_shelf_terms terms)
{
    char record[sizeof name->text + 24];
    snprintf(record, sizeof record, "%s:%" PRIu64, name->text, terms.bytes);
    yard_command_add(link, "%s", record);
}

static bool run_step(yard_link *link, const char *step, const yard_shelf_name *name,
                     yard_shelf_terms terms, uint64_t *result)
{
    yard_command_add(link, "%L 4 %k %k %K %K %s %u", YARD_SCRIPT_SHELF, "fields", "field-bytes",
                     "field:", yard_bytes_of(name->text), "writing:", yard_bytes_of(name->text),
                     step, terms.ttl_ms);
    add_record(link, name, terms);
    yard_command_send(link, "%u", terms.budget_bytes);
    return yard_command_receive_number(link, result);
}

bool yard_shelf_claim(yard_link *link, const yard_shelf_name *name, yard_shelf_terms terms,
                      yard_shelf_answer *answer)
{
    uint64_t number = 0;
    bool ok = run_step(link, "claim", name, terms, &number);
    *answer = (yard_shelf_answer)number;
    return ok;
}

/* Not a script: a large value costs three times as much through Lua, and a full Redis must refuse.
 */
bool yard_shelf_put(yard_link *link, const yard_shelf_name *name, yard_shelf_terms terms,
                    const void *bytes)
{
    yard_command_add(link, "PSETEX %K %u", "field:", yard_bytes_of(name->text), terms.ttl_ms);
    yard_command_send_ending_with(link, (yard_bytes){bytes, terms.bytes}, terms.gives_way);
    yard_command_send(link, "DEL %K", "writing:", yard_bytes_of(name->text));
    yard_command_receive_number(link, NULL);
    return yard_command_receive_number(link, NULL);
}

bool yard_shelf_release(yard_link *link, const yard_shelf_name *name, yard_shelf_terms terms)
{
    return run_step(link, "release", name, terms, NULL);
}

bool yard_shelf_renew(yard_link *link, const yard_shelf_name *names, size_t count,
                      yard_shelf_terms terms, uint64_t *gone)
{
    *gone = 0;
    for (size_t first = 0; first < count; first += RENEWED_AT_ONCE) {
        size_t end = count - first < RENEWED_AT_ONCE ? count : first + RENEWED_AT_ONCE;
        yard_command_add(link, "%L %u %k %k", YARD_SCRIPT_SHELF, (uint64_t)(2 + end - first),
                         "fields", "field-bytes");
        for (size_t i = first; i < end; i++)
            yard_command_add(link, "%K", "field:", yard_bytes_of(names[i].text));
        yard_command_add(link, "renew %u", terms.ttl_ms);
        for (size_t i = first; i < end; i++)
            add_record(link, &names[i], terms);
        yard_command_send(link, "");
        uint64_t gone_here;
        if (!yard_command_receive_number(link, &gone_here))
            return false;
        *gone += gone_here;
    }
    return true;
}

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

static void send_step(yard_link *link, const char *step, const yard_shelf_name *name,
                      yard_shelf_terms terms, bool avoids_ttl)
{
    yard_command_add(link, "%L 5 %k %k %k %K %K %s %u %u", YARD_SCRIPT_SHELF, "fields",
                     "field-bytes", "deadlines", "field:", yard_bytes_of(name->text),
                     "writing:", yard_bytes_of(name->text), step, terms.ttl_ms,
                     (uint64_t)avoids_ttl);
    add_record(link, name, terms);
    yard_command_send(link, "%u", terms.budget_bytes);
}

bool yard_shelf_claim(yard_link *link, const yard_shelf_name *name, yard_shelf_terms terms,
                      bool avoids_ttl, yard_shelf_answer *answer)
{
    uint64_t number = 0;
    send_step(link, "claim", name, terms, avoids_ttl);
    bool ok = yard_command_receive_number(link, &number);
    *answer = (yard_shelf_answer)number;
    return ok;
}

/* Not a script: a large value costs three times as much through Lua, and a full Redis must refuse.
 */
bool yard_shelf_put(yard_link *link, const yard_shelf_name *name, yard_shelf_terms terms,
                    bool avoids_ttl, const void *bytes)
{
    if (avoids_ttl)
        yard_command_add(link, "SET %K", "field:", yard_bytes_of(name->text));
    else
        yard_command_add(link, "PSETEX %K %u", "field:", yard_bytes_of(name->text), terms.ttl_ms);
    yard_command_send_ending_with(link, (yard_bytes){bytes, terms.bytes}, terms.gives_way);
    send_step(link, "release", name, terms, avoids_ttl);
    yard_command_receive_number(link, NULL);
    return yard_command_receive_number(link, NULL);
}

bool yard_shelf_release(yard_link *link, const yard_shelf_name *name, yard_shelf_terms terms,
                        bool avoids_ttl)
{
    send_step(link, "release", name, terms, avoids_ttl);
    return yard_command_receive_number(link, NULL);
}

bool yard_shelf_renew(yard_link *link, const yard_shelf_name *names, size_t count,
                      yard_shelf_terms terms, bool avoids_ttl, uint64_t *gone)
{
    *gone = 0;
    for (size_t first = 0; first < count; first += RENEWED_AT_ONCE) {
        size_t end = count - first < RENEWED_AT_ONCE ? count : first + RENEWED_AT_ONCE;
        yard_command_add(link, "%L %u %k %k %k", YARD_SCRIPT_SHELF, (uint64_t)(3 + end - first),
                         "fields", "field-bytes", "deadlines");
        for (size_t i = first; i < end; i++)
            yard_command_add(link, "%K", "field:", yard_bytes_of(names[i].text));
        yard_command_add(link, "renew %u %u", terms.ttl_ms, (uint64_t)avoids_ttl);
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

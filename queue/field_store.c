#include "queue/field_store.h"

#include <inttypes.h>
#include <stdio.h>

#include "queue/command.h"

enum { RENEWED_AT_ONCE = 256 };

static void add_record(yard_connection *connection, const yard_field_store_name *name,
                       yard_field_store_terms terms)
{
    char record[sizeof name->text + 24];
    snprintf(record, sizeof record, "%s:%" PRIu64, name->text, terms.bytes);
    yard_command_add(connection, record);
}

static void send_step(yard_connection *connection, const char *step,
                      const yard_field_store_name *name, yard_field_store_terms terms,
                      bool avoids_ttl)
{
    yard_command_add(connection, yard_evalsha(YARD_SCRIPT_FIELD_STORE), yard_key("fields"),
                     yard_key("field-bytes"), yard_key("deadlines"),
                     yard_key_of("field:", name->text), yard_key_of("writing:", name->text), step,
                     terms.ttl_ms, avoids_ttl);
    add_record(connection, name, terms);
    yard_command_send(connection, terms.budget_bytes);
}

bool yard_field_store_claim(yard_connection *connection, const yard_field_store_name *name,
                            yard_field_store_terms terms, bool avoids_ttl,
                            yard_field_store_answer *answer)
{
    uint64_t number = 0;
    send_step(connection, "claim", name, terms, avoids_ttl);
    bool ok = yard_command_receive_number(connection, &number);
    *answer = (yard_field_store_answer)number;
    return ok;
}

/* Not a script: a large value costs three times as much through Lua, and a full Redis must refuse.
 */
bool yard_field_store_put(yard_connection *connection, const yard_field_store_name *name,
                          yard_field_store_terms terms, bool avoids_ttl, const void *bytes)
{
    if (avoids_ttl)
        yard_command_add(connection, "SET", yard_key_of("field:", name->text));
    else
        yard_command_add(connection, "PSETEX", yard_key_of("field:", name->text), terms.ttl_ms);
    yard_command_send_ending_with(connection, (yard_bytes){bytes, terms.bytes}, terms.gives_way);
    send_step(connection, "release", name, terms, avoids_ttl);
    yard_command_receive_number(connection, NULL);
    return yard_command_receive_number(connection, NULL);
}

bool yard_field_store_release(yard_connection *connection, const yard_field_store_name *name,
                              yard_field_store_terms terms, bool avoids_ttl)
{
    send_step(connection, "release", name, terms, avoids_ttl);
    return yard_command_receive_number(connection, NULL);
}

bool yard_field_store_renew(yard_connection *connection, const yard_field_store_name *names,
                            size_t count, yard_field_store_terms terms, bool avoids_ttl,
                            uint64_t *gone)
{
    *gone = 0;
    for (size_t first = 0; first < count; first += RENEWED_AT_ONCE) {
        size_t end = count - first < RENEWED_AT_ONCE ? count : first + RENEWED_AT_ONCE;
        yard_command_add(connection, yard_evalsha(YARD_SCRIPT_FIELD_STORE), yard_key("fields"),
                         yard_key("field-bytes"), yard_key("deadlines"));
        for (size_t i = first; i < end; i++)
            yard_command_add(connection, yard_key_of("field:", names[i].text));
        yard_command_add(connection, "renew", terms.ttl_ms, avoids_ttl);
        for (size_t i = first; i < end; i++)
            add_record(connection, &names[i], terms);
        yard_command_end(connection);
        uint64_t gone_here;
        if (!yard_command_receive_number(connection, &gone_here))
            return false;
        *gone += gone_here;
    }
    return true;
}

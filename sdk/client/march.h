/* A formation's march, on the client's side. */
#pragma once
#include <jansson.h>

#include "maps/base/status.h"
#include "sdk/march.h"

/* Sets *march, to NULL if the reply is of another job, and adds its size to *bytes.
 * YARD_ERR_INVALID if the reply is damaged. Free *march after a failure too. */
YARD_MUST_USE yard_status yard_march_read(const json_t *reply, yard_march **march, size_t *bytes);

/* Accepts NULL. */
void yard_march_free(yard_march *march);

/* TLS over a connected, blocking socket, with OpenSSL. hiredis has its own only from 1.0 on, and
 * Debian 12 ships 0.14. */
#pragma once
#include <sys/types.h>

#include "queue/url.h"

typedef struct ssl_st yard_tls;

/* Shakes hands, and checks that the certificate is for `host`, the address that was dialled. If a
 * server named that address (`is_referral`), a certificate for one of the URL's hosts will do too:
 * Cluster and Sentinel give IP addresses, which managed services' certificates do not list.
 * Returns NULL with a static text in *why. The socket stays the caller's. */
yard_tls *yard_tls_start(int socket, const yard_url *url, const char *host, bool is_referral,
                         const char **why);

/* Accepts NULL. */
void yard_tls_destroy(yard_tls *tls);

/* These two return as send and recv do. errno is EPROTO for a fault in TLS itself, and
 * yard_tls_error then describes it. */
ssize_t yard_tls_send(yard_tls *tls, const void *bytes, size_t size);
ssize_t yard_tls_receive(yard_tls *tls, void *bytes, size_t size);

/* For a program with detached threads, before any other use of OpenSSL. Its clean-up at exit would
 * race with a thread that is still ending. */
void yard_tls_skip_exit_cleanup(void);

/* This thread's latest TLS fault, as a static text. */
const char *yard_tls_error(void);

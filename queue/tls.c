#include "queue/tls.h"

#ifdef YARD_HAVE_TLS
#include <hiredis/hiredis_ssl.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

bool yard_tls_is_built(void)
{
    return true;
}

static const char *load_files(SSL_CTX *settings, const yard_url *url)
{
    if (url->ca_file[0] ? !SSL_CTX_load_verify_locations(settings, url->ca_file, NULL)
                        : !SSL_CTX_set_default_verify_paths(settings))
        return "cannot read the CA certificates";
    const char *key_file = url->key_file[0] ? url->key_file : url->cert_file;
    if (url->cert_file[0] && (!SSL_CTX_use_certificate_chain_file(settings, url->cert_file) ||
                              !SSL_CTX_use_PrivateKey_file(settings, key_file, SSL_FILETYPE_PEM)))
        return "cannot read the client's certificate and key";
    return NULL;
}

static bool expect_host(SSL *session, const char *host)
{
    return X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host) ||
           (SSL_set1_host(session, host) && SSL_set_tlsext_host_name(session, host));
}

const char *yard_tls_start(redisContext *connection, const yard_url *url, const char *host)
{
    SSL_CTX *settings = SSL_CTX_new(TLS_client_method());
    if (!settings)
        return "out of memory";
    SSL_CTX_set_min_proto_version(settings, TLS1_2_VERSION);
    SSL_CTX_set_verify(settings, SSL_VERIFY_PEER, NULL);
    const char *why = load_files(settings, url);
    SSL *session = why ? NULL : SSL_new(settings);
    SSL_CTX_free(settings);
    if (!session)
        return why ? why : "out of memory";
    if (expect_host(session, host) && redisInitiateSSL(connection, session) == REDIS_OK)
        return NULL; /* the connection owns the session now */
    SSL_free(session);
    return connection->err ? connection->errstr : "cannot set the host's name";
}

#else

bool yard_tls_is_built(void)
{
    return false;
}

const char *yard_tls_start(redisContext *connection, const yard_url *url, const char *host)
{
    (void)connection, (void)url, (void)host;
    return "this build has no TLS";
}

#endif

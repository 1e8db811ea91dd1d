/* Whether an address or a URL's host is this machine's own. */
#pragma once

#include <stdbool.h>
#include <sys/socket.h>

bool jt_address_is_loopback(const struct sockaddr *address);
/* For a host without its port and brackets, in any spelling. It asks no name server. */
bool jt_host_is_local(const char *host);

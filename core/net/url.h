/* The parts of a URL. */
#pragma once

#include <glib.h>

/* NULL unless it is http or https, and has a host. Its path and query stay encoded. */
GUri *jt_url_parse(const char *url);
/* "scheme://host:port", in one spelling. */
char *jt_url_origin(GUri *uri);
/* Without its last slashes. */
char *jt_url_path(GUri *uri);
/* What follows '#', or NULL. Its %XX are decoded, unless a quote shows that nobody has encoded it. */
char *jt_url_fragment(const char *url);

/* Makes a text fit a width without cutting a word in half. */
#pragma once

/* A copy that ends after a whole word, with an ellipsis if any is left out. Only a first word that is too wide by
 * itself is cut: where its parts meet, as in `spring-petclinic` or `OrderService`, if it has any. */
char *jt_shorten_text(const char *text, int width);

/* The same for the name of a method, a class or anything else. Its packages give way first. */
char *jt_shorten_name(const char *name, int width);

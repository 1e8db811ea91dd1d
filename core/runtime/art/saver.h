/* The profile saver of one of ART's processes, from its dumps and its thread. */
#pragma once

#include "core/runtime/art/source.h"
#include "core/runtime/savers.h"

/* Fills an answer whose list is empty. It borrows from the source. */
void jt_art_describe_saver(const JtArtSource *art, JtSavers *savers);

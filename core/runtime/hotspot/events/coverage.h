/* How well a JVM's events cover a topic, and what to tell the user where they do not. */
#pragma once

#include "core/runtime/hotspot/events/feed.h"

/* HotSpot's `events` answer: reads the routes of the topic, and fills the coverage. */
bool jt_event_feed_cover(JtEventFeed *feed, JtTopic topic, JtCoverage *coverage, GError **error);

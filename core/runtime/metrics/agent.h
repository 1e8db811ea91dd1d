/* A program through the page of metrics that it serves. */
#pragma once

#include "core/runtime/runtime.h"

extern const JtAgent jt_metrics_agent;

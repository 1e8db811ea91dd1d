/* A runtime's agent as a service: the plugins run here, on a source that asks the agent. */
#pragma once

#include "core/target/service.h"

/* Opens the agent's source, and fails if that does. */
JtService *jt_agent_service_open(const JtAgent *agent, const JtAgentPlace *place, const JtSettings *settings,
                                 GError **error);

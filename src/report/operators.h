// The operator reference, made from the definitions that do the work.
#pragma once

#include <span>
#include <string>

#include "base/json/json.h"
#include "ops/mxnet_ops/definition.h"
#include "report/terminal.h"

namespace mxviz::report {

using Definitions = std::span<const mxnet_ops::Definition>;

std::string operators_text(Definitions definitions, const Terminal& terminal);
std::string operator_text(const mxnet_ops::Definition& definition, const Terminal& terminal);
std::string operators_markdown(Definitions definitions);
Json operators_json(Definitions definitions);

}  // namespace mxviz::report

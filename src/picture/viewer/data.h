// The JSON that a page carries. page/data.js describes it.
#pragma once

#include "base/json/json.h"
#include "picture/viewer/page.h"

namespace mxviz::viewer {

Json page_data(const Content& content, const PageOptions& options);

}  // namespace mxviz::viewer

#pragma once

#include <memory>
#include <stop_token>

#include "core/settings/settings.h"
#include "core/sources/source.h"

namespace ringscope {

/// Opens "genicam:ID", or with "genicam:" the first GigE Vision or USB3 Vision camera found. Throws Error.
std::unique_ptr<Source> open_genicam_camera(const SourceSettings& settings, const std::stop_token& stop = {});

}  // namespace ringscope

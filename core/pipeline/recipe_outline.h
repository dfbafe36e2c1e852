#pragma once

#include "core/pipeline/job.h"
#include "core/sources/source.h"

namespace ringscope {

/// The recipe with its defaults chosen and no file read. It has no dark or flat, and a reference from a file
/// or from `frames:A-B` is of Kind::image, without the image. Shifts that are to be measured are 0. Nothing
/// is checked.
Recipe outline_of(const ProcessSettings& process, const SourceInfo& source);

}  // namespace ringscope

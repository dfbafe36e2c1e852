#pragma once

#include <string>

#include "core/settings/settings.h"

namespace ringscope {

/// The settings with which the window was last closed.
class RememberedSettings {
public:
    RememberedSettings();

    /// The defaults on a first start, or if the file could not be read.
    const Settings& settings() const { return settings_; }
    /// Why the file could not be read; empty if all is well.
    const std::string& problem() const { return problem_; }
    /// A failure is only logged: it must not fail a run whose data are safe.
    void save(Settings settings) const;

private:
    Settings settings_;
    std::string problem_;
};

}  // namespace ringscope

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/settings/settings.h"

namespace ringscope {

enum class OptionGroup : std::uint8_t { source, channels, correct, traces, operate, show, transfer, connect };
enum class OptionKind : std::uint8_t { text, number, toggle };

/// One setting, under the name that it has on the command line, in presets and in remembered settings.
struct Option {
    std::string_view name;  ///< "crop"
    OptionGroup group;
    OptionKind kind;
    std::string_view syntax;  ///< "X,Y,W,H"
    std::string_view help;
    /// Throws UsageError, saying what it expected.
    void (*parse)(std::string_view text, Settings& settings);
    /// What `parse` reads back; empty if the setting is not made.
    std::string (*print)(const Settings& settings);
    /// Puts the default back.
    void (*reset)(Settings& settings);
    /// Files name it only while it is set, so that those which do not use it stay readable by earlier
    /// releases, which refuse an option that they do not know.
    bool saved_only_if_set = false;
    /// It may be given once for each channel, and its text is then that of joined_values.
    bool per_channel = false;
};

/// Every setting but the ROIs' shapes. "source" is the location, and "rois" loads a file and prints nothing.
std::span<const Option> option_table();

/// Throws UsageError if there is no such option.
const Option& option_named(std::string_view name);

struct OptionValue {
    std::string name;
    std::string text;  ///< Empty: the default.
    bool operator==(const OptionValue&) const = default;
};
using OptionValues = std::vector<OptionValue>;

/// The text of an option that has a value for each channel, and the way back. One value stands as it is.
std::string joined_values(const std::vector<std::string>& values);
std::vector<std::string> split_values(std::string_view text);
/// For a message: "--offset 100 --offset 110".
std::string as_typed(const OptionValue& value);

/// `settings` with each value applied in turn, and then checked. A dark frame replaces the offset of
/// `settings` and the reverse; a new operation drops their reference and window. Throws UsageError, naming
/// the option, or Error for a ROI file that cannot be read.
Settings with_options(Settings settings, const OptionValues& values);

/// `settings` for another source. At another location, what belonged to the old one is dropped: the crop, the
/// corrections, a reference of its frames or size, limits in its values, and the ROIs.
Settings with_source(Settings settings, SourceSettings source);

/// Every option's value, in the table's order.
OptionValues options_of(const Settings& settings);

/// Throws UsageError for a value beyond its limits, or for settings that contradict each other.
void check_settings(const Settings& settings);

/// "lag:5", as `--reference` takes it.
std::string text_of(const ReferenceSettings& reference);

}  // namespace ringscope

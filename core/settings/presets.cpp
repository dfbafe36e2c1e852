#include "core/settings/presets.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/folders.h"
#include "core/rois/roi_file.h"
#include "core/settings/per_channel.h"
#include "core/settings/settings_document.h"
#include "core/sources/channels/merged_layout.h"

namespace ringscope {
namespace {

/// `chosen`, with the rest of the operation, the traces and the display at their defaults.
OptionValues ready_preset_options(const OptionValues& chosen) {
    OptionValues values;
    for (const char* name :
         {"filter", "average", "reference", "window", "range", "gamma", "lut", "threshold", "histogram-range",
          "mark-saturated", "motion", "neuropil", "baseline", "event-threshold"}) {
        values.push_back({name, ""});
    }
    values.insert(values.end(), chosen.begin(), chosen.end());
    return values;
}

/// A preset that was saved from whole settings names every option that corrects, combines or traces, except
/// those that are saved only if set. There, leaving one out means that it is off, so this names it as well.
void name_unset_corrections(OptionValues& values) {
    constexpr std::array combining{"combine", "align", "ratio-floor", "ratio-brightness", "hide-channels"};
    constexpr std::array of_pictures{"annotate", "figure-image", "figure-rois"};
    OptionValues unset;
    for (const Option& option : option_table()) {
        const bool named = std::ranges::count(values, option.name, &OptionValue::name) > 0;
        const bool is_covered = option.group == OptionGroup::correct || option.group == OptionGroup::traces ||
                                std::ranges::count(combining, option.name) > 0 ||
                                std::ranges::count(of_pictures, option.name) > 0;
        if (!is_covered || named) continue;
        if (!option.saved_only_if_set) return;
        unset.push_back({std::string(option.name), ""});
    }
    values.insert(values.end(), unset.begin(), unset.end());
}

}  // namespace

const std::vector<Preset>& ready_presets() {
    static const std::vector<Preset> presets{
        {"motion", "Motion", "Lights up whatever changed since the frame before.", "demo:motion",
         ready_preset_options({{"op", "diff"}, {"lut", "fire"}})},
        {"calcium", "Calcium ΔF/F", "Shows each pixel's brightness relative to the first frames.",
         "demo:cells", ready_preset_options({{"op", "dff"}, {"range", "-1:1"}})},
        {"neurons", "Moving neurons",
         "Holds the sample still, and gives ΔF/F traces whose baseline follows bleaching.",
         "demo:moving-cells",
         ready_preset_options(
             {{"motion", "rigid"}, {"op", "dff"}, {"baseline", "percentile:10:300"}, {"range", "-1:1"}})},
        {"beating", "Beating",
         "Shows contraction as the difference from the first frame, which must be at rest.", "demo:beating",
         ready_preset_options({{"op", "diff"}, {"reference", "first:1"}, {"lut", "fire"}})},
        {"blood-flow", "Blood flow", "Turns laser speckle into relative flow: faster is brighter.",
         "demo:speckle", ready_preset_options({{"op", "flow"}, {"average", "10"}, {"lut", "inferno"}})},
        {"focus", "Focus and exposure", "Keeps adjusting the contrast, and colours saturated pixels.",
         "demo:focus",
         ready_preset_options({{"op", "none"}, {"range", "follow"}, {"mark-saturated", "true"}})},
        {"ratio", "Ratio",
         "Divides the first channel by the second, and dims the colours where both are dark.", "demo:ratio",
         ready_preset_options(
             {{"op", "none"}, {"combine", "ratio"}, {"ratio-brightness", "true"}, {"lut", "viridis"}})},
        {.name = "interleaved",
         .title = "Interleaved light",
         .description =
             "Shows ΔF/F under the first of two lights, without the blood signal that the second sees.",
         .demo_scene = "demo:interleaved",
         .options = ready_preset_options(
             {{"op", "dff"}, {"combine", "regress"}, {"filter", "gaussian:2"}, {"range", "-0.2:0.2"}}),
         .channels = ChannelLayout{ChannelLayout::Kind::interleaved, 2}},
    };
    return presets;
}

std::filesystem::path presets_folder() {
    return config_folder() / "presets";
}

std::vector<std::filesystem::path> user_preset_files() {
    std::vector<std::filesystem::path> files;
    std::error_code no_folder;
    for (const auto& entry : std::filesystem::directory_iterator(presets_folder(), no_folder)) {
        if (entry.path().extension() == ".json") files.push_back(entry.path());
    }
    std::ranges::sort(files);
    return files;
}

Preset load_preset(const std::string& name_or_file) {
    std::string names;
    for (const Preset& preset : ready_presets()) {
        if (preset.name == name_or_file) return preset;
        names += preset.name + ", ";
    }
    std::filesystem::path path = name_or_file;
    std::error_code ignored;
    if (!path.has_extension() && !exists(path, ignored)) {
        path = presets_folder() / (name_or_file + ".json");
        if (!exists(path, ignored)) {
            throw UsageError(fmt::format("--preset {}: expected {}or a .json file.", name_or_file, names));
        }
    }
    SettingsDocument document = SettingsDocument::load(path, "preset");
    // Whole settings, such as the remembered ones, serve as a preset for any source.
    std::erase_if(document.options, [](const OptionValue& value) { return value.name == "source"; });
    name_unset_corrections(document.options);
    std::vector files{path};
    std::vector<std::string> left_out_rois;
    for (const OptionValue& value : document.options) {
        if (value.name != "rois" || value.text.empty()) continue;
        files.emplace_back(value.text);
        load_rois(value.text, &left_out_rois);
    }
    return {.name = name_or_file,
            .title = path.stem().string(),
            .options = std::move(document.options),
            .rois = std::move(document.rois),
            .files = std::move(files),
            .left_out_rois = std::move(left_out_rois)};
}

void save_preset(const std::filesystem::path& path, const Settings& settings) {
    SettingsDocument document{options_to_save(settings)};
    std::erase_if(document.options, [](const OptionValue& value) {
        if (value.name == "channels") return false;
        const OptionGroup group = option_named(value.name).group;
        return group == OptionGroup::source || group == OptionGroup::transfer;
    });
    if (!settings.rois.empty()) document.rois = settings.rois;
    document.save(path);
}

Settings with_preset(Settings settings, const Preset& preset) {
    std::string& location = settings.source.location;
    if (!preset.demo_scene.empty() && (location == "demo" || location.starts_with("demo:"))) {
        if (std::exchange(location, preset.demo_scene) != preset.demo_scene) {
            forget_channels(settings);
            settings.source.channels.reset();
            settings.source.pair.clear();
        }
        if (settings.source.channel_count() == 1) settings.source.channels = demo_layout(location);
    }
    if (settings.source.channel_count() == 1) settings.source.channels = preset.channels;
    // A regression needs dF/F, so a ready preset with another operation ends it.
    const auto op = std::ranges::find(preset.options, "op", &OptionValue::name);
    const bool leaves_dff = !preset.demo_scene.empty() && op != preset.options.end() && op->text != "dff";
    if (leaves_dff && settings.process.combination == Combination::regress)
        settings.process.combination = Combination::merge;
    return SettingsDocument{preset.options, preset.rois}.over(std::move(settings));
}

}  // namespace ringscope

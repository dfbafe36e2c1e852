#include "core/replay/as_recorded.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/files/stack_files.h"
#include "core/sources/formats/dataset_location.h"

namespace ringscope {
namespace {

/// Whether the option describes a file and its analysis, and not a camera, this computer or one run.
bool is_saved_beside(std::string_view name) {
    constexpr std::array of_file{"channel", "channels",   "pair",          "position",
                                 "plane",   "pixel-size", "frame-interval"};
    return is_replayed(option_named(name)) || std::ranges::count(of_file, name) > 0;
}

}  // namespace

bool is_file_or_folder(const std::string& location) {
    std::error_code absent;
    const auto status = std::filesystem::status(DatasetLocation::of(location).file, absent);
    return location != "demo" && (is_regular_file(status) || is_directory(status));
}

std::filesystem::path saved_settings_path(const std::string& location) {
    auto [file, dataset] = DatasetLocation::of(location);
    std::ranges::replace(dataset, '/', '#');
    return settings_beside_path(std::filesystem::weakly_canonical(std::filesystem::absolute(file)).string() +
                                dataset);
}

std::optional<AsRecorded> AsRecorded::load(const std::string& location, OptionValues chosen) {
    if (!is_file_or_folder(location)) return std::nullopt;
    AsRecorded found;
    std::error_code absent;
    if (const auto path = saved_settings_path(location); exists(path, absent)) {
        found.saved = SettingsDocument::load(path, "saved settings");
        std::erase_if(found.saved->options,
                      [](const OptionValue& value) { return !is_saved_beside(value.name); });
        chosen.insert(chosen.begin(), found.saved->options.begin(), found.saved->options.end());
    }
    found.run = read_replay(location, chosen);
    return found.run || found.saved ? std::optional(std::move(found)) : std::nullopt;
}

Settings AsRecorded::over(Settings base) const {
    base.process = {};
    base.traces = {};
    base.display = {.zoom_histogram = base.display.zoom_histogram};
    base.rois.clear();
    base.replay = run ? run->replay : nullptr;
    if (run) {
        base.source.channels = run->channels;
        base.source.channel.reset();
        base.source.pair.clear();
    }
    if (run && run->typed_pixel_size_um) base.source.pixel_size_um = run->typed_pixel_size_um;
    base = settings_at(std::move(base), 0);
    if (!saved) return base;
    base = with_overrides(base, *saved);
    if (!base.replay) return base;
    Replay replay = *base.replay;
    replay.doubts.push_back(fmt::format("The settings in {} take the place of the recorded ones.",
                                        saved_settings_path(base.source.location).filename().string()));
    base.replay = std::make_shared<const Replay>(std::move(replay));
    return base;
}

std::filesystem::path save_beside_source(const Settings& settings) {
    if (!is_file_or_folder(settings.source.location))
        throw Error("Settings can be saved only beside a file or a folder. For a camera, save a preset.");
    const Settings first = settings_at(settings, 0);
    const auto is_chosen = [&](const std::string& name) {
        return !first.replay || first.replay->overridden.contains(name);
    };
    SettingsDocument document{first.replay ? options_of(first) : options_to_save(first)};
    std::erase_if(document.options, [&](const OptionValue& value) {
        const bool of_source = option_named(value.name).group == OptionGroup::source;
        return !is_saved_beside(value.name) || (of_source ? value.text.empty() : !is_chosen(value.name));
    });
    if (is_chosen("rois")) document.rois = first.rois;
    std::filesystem::path path = saved_settings_path(settings.source.location);
    document.save(path, SettingsDocument::FileNames::from_its_folder);
    return path;
}

Settings with_replay_resumed(Settings remembered) try {
    const auto found = AsRecorded::load(remembered.source.location);
    if (!found || !found->run) return remembered;
    const Settings recorded = found->over(remembered);
    // Then the replay was off, and these would silently take the place of the recorded ones.
    if (remembered.process != recorded.process || remembered.rois != recorded.rois) return remembered;
    remembered.replay = recorded.replay;
    return with_edits(recorded, remembered);
} catch (const Error&) {
    // Opening the file says what is wrong with it.
    remembered.replay.reset();
    return remembered;
}

}  // namespace ringscope

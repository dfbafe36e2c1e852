#include "core/sources/channels/open_channels.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/recording/recorded_sets.h"
#include "core/settings/channel_layout.h"
#include "core/sources/channels/layouts.h"
#include "core/sources/files/axes.h"

namespace ringscope {
namespace {

SourceSettings without_channels(SourceSettings settings) {
    settings.channels.reset();
    settings.pair.clear();
    return settings;
}

/// For channels that all come from one stream of frames.
std::unique_ptr<Source> open_laid_out(const SourceSettings& settings, const PlainOpener& open) {
    SourceSettings plain = without_channels(settings);
    if (!has_layout(settings, ChannelLayout::Kind::interleaved))
        return split_channels(open(plain), settings.channels->kind);
    plain.frames.reset();
    return interleaved_channels(open(plain), settings);
}

/// The channels of a recording can be chosen like those of any other file.
std::unique_ptr<Source> open_one_channel(SourceSettings settings, const PlainOpener& open) {
    if (settings.channel) settings.channels = recorded_layout(settings.location);
    if (!settings.channels) return open(settings);
    const int channel = *std::exchange(settings.channel, std::nullopt);
    return picked_channel(open_laid_out(settings, open), channel);
}

std::unique_ptr<Source> open_listed_channels(const SourceSettings& settings, const PlainOpener& open) {
    std::vector<std::unique_ptr<Source>> files;
    SourceSettings one = without_channels(settings);
    for (const int channel : settings.channels->listed) {
        one.channel = channel;
        // A camera would refuse to open twice before it said that it has one channel.
        if (!files.empty()) require_choice_within({.channel = channel}, files.front()->info());
        files.push_back(open_one_channel(one, open));
    }
    return stacked_channels(std::move(files));
}

std::unique_ptr<Source> as_half_of_pair(std::unique_ptr<Source> file) {
    if (!file->info().live) return file;
    throw Error(
        fmt::format("--pair joins two files frame by frame, and {} is live. For a second camera, use --also.",
                    file->info().name));
}

/// The second file follows the choice of channel, position and plane along the axes that it has.
std::unique_ptr<Source> open_second_of_pair(const SourceSettings& first, const std::string& location,
                                            const PlainOpener& open) {
    SourceSettings second = first;
    second.location = location;
    second.channel = second.position = second.plane = std::nullopt;
    std::unique_ptr<Source> file = as_half_of_pair(open(second));
    const SourceInfo info = file->info();
    if (info.channels > 1 || recorded_layout(location)) second.channel = first.channel;
    if ((first.plane ? info.stages : info.positions) > 1) second.position = first.position;
    if (info.planes > 1) second.plane = first.plane;
    return second.channel || second.position || second.plane ? open_one_channel(second, open)
                                                             : std::move(file);
}

std::unique_ptr<Source> open_pair(const SourceSettings& settings, const PlainOpener& open) {
    const SourceSettings first = without_channels(settings);
    std::vector<std::unique_ptr<Source>> files;
    files.push_back(as_half_of_pair(open_one_channel(first, open)));
    files.push_back(open_second_of_pair(first, settings.pair, open));
    return stacked_channels(std::move(files));
}

}  // namespace

std::unique_ptr<Source> open_channels(const SourceSettings& settings, const PlainOpener& open) {
    if (!settings.pair.empty()) return open_pair(settings, open);
    if (!settings.channels) return open_one_channel(settings, open);
    if (has_layout(settings, ChannelLayout::Kind::listed)) return open_listed_channels(settings, open);
    return open_laid_out(settings, open);
}

}  // namespace ringscope

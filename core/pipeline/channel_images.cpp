#include "core/pipeline/channel_images.h"

#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "core/base/error.h"
#include "core/settings/channel_layout.h"

namespace ringscope {
namespace {

/// A dark, a flat and a template, for the job in force and for one that is being tried.
constexpr std::size_t kept_set_images = 6;

void paste_channel(const ImageView& part, const Rect& area, Image& set) {
    const Size size = part.format.size;
    const Point from = size == area.size() ? Point{} : Point{area.x, area.y};
    const std::span<float> levels = set.samples<float>();
    for (std::size_t y = 0; std::cmp_less(y, area.height); ++y) {
        for (std::size_t x = 0; std::cmp_less(x, area.width); ++x) {
            levels[(area.y + y) * set.format.size.width + area.x + x] =
                static_cast<float>(part.grey((from.y + y) * size.width + from.x + x));
        }
    }
}

}  // namespace

SharedImage SetImages::composed(const std::vector<SharedImage>& parts, const Recipe& recipe) {
    for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
        if (entry->parts != parts || entry->areas != recipe.channel_areas) continue;
        entries_.splice(entries_.begin(), entries_, entry);
        return entry->set;
    }
    Image set(FrameFormat{recipe.source.size, PixelFormat::full(PixelType::float32)});
    for (std::size_t channel = 0; channel < parts.size(); ++channel)
        paste_channel(parts[channel]->view(), recipe.channel_areas[channel], set);
    entries_.push_front({parts, recipe.channel_areas, std::make_shared<const Image>(std::move(set))});
    if (entries_.size() > kept_set_images) entries_.pop_back();
    return entries_.front().set;
}

int file_channel_for(const Settings& settings, int channel) {
    const SourceSettings& source = settings.source;
    const int member = (channel + settings.process.channel_swap) % source.channel_count();
    if (has_layout(source, ChannelLayout::Kind::listed)) return source.channels->listed.at(member);
    return source.channel.value_or(member);
}

FileOpener set_file_opener(const std::function<std::unique_ptr<Source>(const SourceSettings&)>& open,
                           const SourceSettings& wanted, Size size) {
    const auto open_as_sets = [open, wanted, size](SourceSettings where) {
        std::unique_ptr<Source> file = open(where);
        const SourceInfo& info = file->info();
        if (info.format.size == size) return file;
        if (info.channels > 1 && !has_layout(wanted, ChannelLayout::Kind::listed)) {
            where.channels = {.count = wanted.channel_count(),
                              .listed = std::vector<int>(wanted.channel_count())};
            std::iota(where.channels->listed.begin(), where.channels->listed.end(), 0);
        } else if (info.channels > 1 ||
                   (has_layout(wanted, ChannelLayout::Kind::interleaved) && info.frames != 1)) {
            where.channels = wanted.channels;
        } else {
            throw Error(fmt::format("It must hold {} channels, as the frames do.", wanted.channel_count()));
        }
        return open(where);
    };
    return image_file_opener(
        open_as_sets, {.location = wanted.location, .position = wanted.position, .plane = wanted.plane});
}

}  // namespace ringscope

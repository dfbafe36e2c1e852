#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/error.h"
#include "core/settings/value_text.h"
#include "core/sources/channels/layouts.h"
#include "core/sources/channels/set_source.h"
#include "core/sources/read_image.h"

namespace ringscope {
namespace {

void require_fit_as_channels(const SourceInfo& first, const SourceInfo& other) {
    const auto refuse = [&](std::string_view what, std::string_view of_first, std::string_view of_other) {
        return Error(fmt::format("Channels must have the same {}, but {} is {} and {} is {}.", what,
                                 first.name, of_first, other.name, of_other));
    };
    if (first.format.size != other.format.size)
        throw refuse("size", value_text(first.format.size), value_text(other.format.size));
    if (first.format.pixel.type != other.format.pixel.type)
        throw refuse("type of pixel", name_of(first.format.pixel.type), name_of(other.format.pixel.type));
}

class StackedChannels final : public SetSource {
public:
    explicit StackedChannels(std::vector<std::unique_ptr<Source>> files)
        : SetSource(static_cast<int>(files.size())), files_(std::move(files)) {
        const SourceInfo first = files_.front()->info();
        info_ = set_info(first);
        for (const auto& file : files_) take_in(first, file->info());
        if (channels() == max_channels && first.channels > max_channels) {
            add_notice(fmt::format(
                "There are {} channels, and at most {} go together. Choose others with --channels.",
                first.channels, max_channels));
        }
    }

    const SourceInfo& info() const override { return info_; }

    ReadResult read(SlotSupply& slots, const std::stop_token& stop) override {
        const std::int64_t set = sets().next_set();
        if (info_.frames && set >= *info_.frames) return EndOfSource{};
        const int phase = sets().next_phase();
        Source& file = *files_[phase];
        ReadResult result = read_member(file, slots, stop);
        if (auto* member = std::get_if<Frame>(&result)) {
            member->stamp.number = set * channels() + phase;
            return add(std::move(*member), {set, phase}, slots);
        }
        if (std::holds_alternative<FormatChanged>(result)) {
            throw Error(fmt::format("{} cannot be a channel, because its size or type changes at frame {}.",
                                    file.info().name, set));
        }
        if (std::holds_alternative<EndOfSource>(result)) end_early(phase);
        return result;
    }

    void seek(std::int64_t frame) override {
        for (const auto& file : files_) file->seek(frame);
        restart_at(frame);
    }

    /// The channels of one file all have the same to say.
    std::vector<std::string> take_notices() override {
        for (const auto& file : files_) {
            for (const std::string& text : file->take_notices()) {
                const std::string& name = file->info().name;
                const std::string named = name == info_.name ? text : fmt::format("{}: {}", name, text);
                if (told_.insert(named).second) add_notice(named);
            }
        }
        return Source::take_notices();
    }

private:
    void take_in(const SourceInfo& first, const SourceInfo& other) {
        require_fit_as_channels(first, other);
        int& bits = info_.format.pixel.significant_bits;
        bits = std::max(bits, other.format.pixel.significant_bits);
        info_.seekable = info_.seekable && other.seekable;
        if (other.frames) info_.frames = std::min(*other.frames, info_.frames.value_or(*other.frames));
        if (first.frames && other.frames && first.frames != other.frames) {
            add_notice(
                fmt::format("The channels differ in length: {} has {} frames and {} has {}. The first {} "
                            "of each are used.",
                            first.name, *first.frames, other.name, *other.frames, *info_.frames));
        }
        if (first.fps && other.fps && std::abs(*first.fps / *other.fps - 1) > 0.01) {
            add_notice(
                fmt::format("{} has {:.4g} frames a second and {} has {:.4g}. Their frames are paired "
                            "by number, with the times of the first.",
                            first.name, *first.fps, other.name, *other.fps));
        }
    }

    /// A video tells its length only by ending.
    void end_early(int phase) {
        const std::int64_t set = sets().next_set();
        info_.frames = set;
        if (phase > 0 || read_image(*files_.back())) {
            add_notice(
                fmt::format("The channels differ in length: channel {} ({}) ends first, after {} frames.",
                            phase, files_[phase]->info().name, set));
        }
    }

    const std::vector<std::unique_ptr<Source>> files_;
    SourceInfo info_;
    std::set<std::string> told_;
};

}  // namespace

std::unique_ptr<Source> stacked_channels(std::vector<std::unique_ptr<Source>> files) {
    return std::make_unique<StackedChannels>(std::move(files));
}

}  // namespace ringscope

#include "app/commands/run_info.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "app/logging.h"
#include "core/recording/recorded_sets.h"
#include "core/settings/channel_layout.h"
#include "core/settings/value_text.h"
#include "core/sources/open_source.h"

namespace ringscope {

void run_info(const SourceSettings& settings, bool json) {
    using Facts = nlohmann::ordered_json;
    SourceSettings laid_out = settings;
    if (!settings.channels && !settings.channel && settings.pair.empty())
        laid_out.channels = recorded_layout(settings.location);
    const std::unique_ptr<Source> source = open_source(laid_out);
    for (const std::string& text : source->take_notices()) print_message("warning: " + text);

    const SourceInfo& info = source->info();
    const auto or_null = [](const auto& value) { return value ? Facts(*value) : Facts(); };
    const std::optional<ChannelLayout> layout =
        settings.channels ? settings.channels : recorded_layout(settings.location);
    const int channels = settings.pair.empty() ? (layout ? layout->count : info.channels) : 2;
    Facts facts{{"name", info.name},
                {"frames", or_null(info.frames)},
                {"width", info.channel_size().width},
                {"height", info.channel_size().height},
                {"format", name_of(info.format.pixel.type)},
                {"significant_bits", info.format.pixel.significant_bits},
                {"fps", or_null(info.fps)},
                {"channels", channels},
                {"positions", info.positions},
                {"planes", info.planes},
                {"pixel_size_um", or_null(info.pixel_size_um)},
                {"pixel_height_um", or_null(info.pixel_height_um())},
                {"live", info.live}};
    if (layout) facts["channel_layout"] = value_text(*layout);
    if (json) return fmt::print("{}\n", facts.dump(2, ' ', false, Facts::error_handler_t::replace));
    for (const auto& fact : facts.items()) {
        const Facts& value = fact.value();
        const std::string text = value.is_null()     ? "unknown"
                                 : value.is_string() ? value.get<std::string>()
                                                     : value.dump();
        fmt::print("{:<18}{}\n", fact.key(), text);
    }
}

}  // namespace ringscope

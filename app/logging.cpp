#include "app/logging.h"

#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdio>

#include "core/base/folders.h"

namespace ringscope {

void start_logging(const std::optional<std::string>& level) {
    constexpr std::size_t log_file_bytes = std::size_t{2} << 20;
    constexpr std::size_t older_log_files = 3;
    const auto console = std::make_shared<spdlog::sinks::stderr_color_sink_mt>();
    console->set_level(spdlog::level::from_str(level.value_or("off")));
    const auto logger = std::make_shared<spdlog::logger>("ringscope", console);
    logger->set_level(std::min(console->level(), spdlog::level::info));
    try {
        logger->sinks().push_back(std::make_shared<spdlog::sinks::rotating_file_sink_mt>(
            (state_folder() / "ringscope.log").string(), log_file_bytes, older_log_files));
    } catch (const spdlog::spdlog_ex& error) {
        logger->warn("There is no log file: {}", error.what());
    }
    // Runs may share the file, and a full disk has its own message.
    logger->set_pattern("%Y-%m-%d %T.%e [%P] %^%l%$: %v");
    logger->set_error_handler([](const std::string&) {});
    logger->flush_on(spdlog::level::info);
    spdlog::set_default_logger(logger);
    spdlog::info("Ringscope " RINGSCOPE_VERSION " started");
}

void stop_logging() {
    spdlog::default_logger()->flush();
}

void print_message(std::string_view text) {
    std::string line(text);
    std::ranges::replace_if(
        line, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
    std::fputs(("ringscope: " + line + '\n').c_str(), stderr);
}

}  // namespace ringscope

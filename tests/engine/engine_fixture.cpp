#include "tests/engine/engine_fixture.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdlib>

#include "core/engine/loose_thread.h"

namespace ringscope::test {

EngineFixture::EngineFixture() {
    static const TempDir cache;
    static const int once = setenv("XDG_CACHE_HOME", cache.path().c_str(), 1);
    EXPECT_EQ(once, 0);
    spdlog::set_level(spdlog::level::off);
}

EngineFixture::~EngineFixture() {
    device.hold_builds = device.hold_results = world->hang = false;
    engine.reset();
    EXPECT_TRUE(eventually([] { return !LooseThread::any_running(); }));
}

void EngineFixture::start(Engine::Mode mode, std::optional<std::size_t> recorder_memory_bytes) {
    Engine::Callbacks callbacks;
    callbacks.notice = [this](const Notice& notice) {
        const std::scoped_lock lock(mutex);
        notices.push_back(notice);
    };
    callbacks.settings_refused = [this](const Settings&, const Settings& remaining) {
        const std::scoped_lock lock(mutex);
        in_force = remaining;
    };
    const SourceOpener open = [fakes = world](const SourceSettings& where, const std::stop_token&) {
        return open_fake(fakes, where);
    };
    engine = std::make_unique<Engine>(
        mode, [this] { return make_fake_pipeline(device); }, callbacks,
        EngineSetup{.open = open, .recorder_memory_bytes = recorder_memory_bytes});
}

void EngineFixture::apply(const OptionValues& values) {
    settings = with_options(settings, values);
    engine->apply(settings);
}

bool EngineFixture::reaches(RunState state) const {
    return eventually([&] { return engine->status().state == state; });
}

bool EngineFixture::has_processed(std::int64_t frames) const {
    return eventually([&] { return engine->status().frames_processed >= frames; });
}

bool EngineFixture::was_told(Notice::Level level, std::string_view words) {
    return eventually([&] {
        const std::scoped_lock lock(mutex);
        return std::ranges::any_of(notices, [&](const Notice& notice) {
            return notice.level == level && notice.text.find(words) != std::string::npos;
        });
    });
}

std::optional<Measurements> EngineFixture::shown(std::int64_t number,
                                                 const std::function<bool(const Measurements&)>& wanted) {
    std::optional<Measurements> found;
    eventually([&] {
        const auto frame = engine->take_frame();
        if (frame && frame->measurements.stamp.number == number && (!wanted || wanted(frame->measurements)))
            found = frame->measurements;
        return found.has_value();
    });
    return found;
}

void EngineFixture::send(int frames) {
    world->camera_may_send += frames;
    EXPECT_TRUE(eventually([&] { return world->camera_sent == world->camera_may_send; }));
}

void EngineFixture::send_slowly(int frames) {
    for (int i = 0; i < frames; ++i) {
        const std::int64_t before = engine->status().frames_processed;
        send(1);
        ASSERT_TRUE(has_processed(before + 1));
    }
}

}  // namespace ringscope::test

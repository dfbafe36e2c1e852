#include "app/scripts/script_commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <thread>

#include "core/base/error.h"
#include "core/experiment/closed_loop.h"
#include "core/exports/output_guard.h"
#include "core/files/stack_files.h"
#include "core/replay/replay.h"
#include "core/settings/presets.h"
#include "core/settings/rois_following.h"
#include "core/settings/value_text.h"
#include "core/sources/bridge/push_location.h"

namespace ringscope {
namespace {

using Promise = std::shared_ptr<std::promise<void>>;

/// The options that a running camera takes as properties, so that it need not be opened again.
constexpr auto options_of_camera = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"exposure", camera_property::exposure},
    {"gain", camera_property::gain},
    {"fps", camera_property::frame_rate},
});

Error quitting_error() {
    return Error("Ringscope is quitting.");
}

/// Runs `work`, and passes on how it went. A failed device is also the processing thread's business.
void fulfil(std::promise<void>& promise, const std::function<void()>& work) try {
    work();
    promise.set_value();
} catch (const DeviceError&) {
    promise.set_exception(std::current_exception());
    throw;
} catch (const std::exception&) {
    promise.set_exception(std::current_exception());
}

std::optional<std::string> take_option(OptionValues& values, std::string_view name) {
    const auto found = std::ranges::find(values, name, &OptionValue::name);
    if (found == values.end() || found->text.empty()) return std::nullopt;
    std::string text = std::move(found->text);
    values.erase(found);
    return text;
}

/// As the command line does it: the source, then the preset, and then the other options.
Settings with_script_options(const Settings& before, OptionValues values) {
    Settings settings = before;
    if (const auto source = take_option(values, "source"); source && *source != before.source.location)
        settings = with_source(settings, {.location = *source});
    if (const auto preset = take_option(values, "preset"))
        settings = with_preset(settings, load_preset(*preset));
    for (const OptionValue& value : values) {
        if (std::ranges::count(option_table(), value.name, &Option::name) > 0) continue;
        throw Error(
            fmt::format("A script cannot set --{}. It sets the options that a preset can hold, and no "
                        "output or connection.",
                        value.name));
    }
    settings = with_options(settings, values);
    if (settings.source.location != before.source.location) return settings;
    return with_edits(before, with_rois_following(before, settings));
}

/// Opening a `push:` source again would end the connection to its sender.
void refuse_to_reopen_push(SourceSettings before, const SourceSettings& wanted) {
    if (wanted.pixel_size_um) before.pixel_size_um = wanted.pixel_size_um;
    if (before == wanted || before.location != wanted.location || !is_push_location(wanted.location)) return;
    throw Error(
        fmt::format("That would open {} again, and so cut off its sender. Give it on the command line.",
                    wanted.location));
}

/// A script may give 2 for the choice "2", as Micro-Manager calls a binning.
PropertyValue as_offered(const CameraProperty& property, const PropertyValue& value) {
    for (const PropertyChoice& choice : property.choices) {
        if (property_text(choice.value) == property_text(value)) return choice.value;
    }
    return value;
}

/// Before a sender's first frame, nothing else would notice these in time to tell the script.
void refuse_what_is_missing(const Settings& before, const Settings& wanted) {
    if (const std::string problem = missing_trigger_trace(wanted);
        wanted.trigger.rule != before.trigger.rule && !problem.empty())
        throw Error(problem);
    const std::vector<std::filesystem::path> known = inputs_of(before);
    Settings corrections;
    corrections.process = wanted.process;
    for (const std::filesystem::path& file : inputs_of(corrections)) {
        const bool is_new = std::ranges::count(known, file) == 0 && file != corrections.source.location;
        if (is_new && !exists(file))
            throw Error(fmt::format("Cannot read {}: there is no such file.", file.string()));
    }
}

}  // namespace

ScriptCommands::ScriptCommands(Experiment& experiment, SettingsKeeper keeper, std::stop_token stop)
    : experiment_(experiment),
      stream_(experiment.stream()),
      keeper_(std::move(keeper)),
      stop_(std::move(stop)) {}

void ScriptCommands::set(OptionValues values) {
    const std::scoped_lock lock(settings_mutex_);
    const Settings before = stream_.settings();
    Settings wanted = with_script_options(before, values);
    const auto is_for_camera = [&](const auto& option) {
        return std::ranges::count(values, option.first, &OptionValue::name) > 0;
    };
    std::vector<std::pair<std::string, double>> properties;
    if (wanted.source.location == before.source.location &&
        std::ranges::any_of(options_of_camera, is_for_camera) && !camera().properties.empty()) {
        for (const auto& [option, property] : options_of_camera) {
            if (const auto text = take_option(values, option))
                parse_value(*text, properties.emplace_back(property, 0).second);
        }
        wanted = with_script_options(before, values);
    }
    refuse_to_reopen_push(before.source, wanted.source);
    refuse_what_is_missing(before, wanted);
    change_settings(before, wanted);
    try {
        for (const auto& [name, value] : properties) set_camera(name, value);
    } catch (const Error&) {
        change_settings(wanted, before);
        throw;
    }
}

void ScriptCommands::change_settings(const Settings& before, const Settings& wanted) {
    if (wanted == before) return;
    const bool can_be_tried = wanted.source == before.source && wait_for_source();
    const std::uint64_t earlier_refusals = stream_.status().refusals;
    // A trial keeps a refusal between Ringscope and the script. It would otherwise end a batch run.
    if (can_be_tried) {
        wait_for_processing([wanted](Processor& processor) {
            if (!processor.pipeline().is_ready()) return;
            const std::shared_ptr<bool> trial(&processor.pipeline().throws_refusals,
                                              [](bool* on) { *on = false; });
            *trial = true;
            processor.apply(wanted);
        });
    }
    hand_to_keeper(wanted);
    if (!wait_for_source()) return;
    wait_for_processing();
    const StreamStatus status = stream_.status();
    if (status.state == RunState::failed) throw Error(status.failure);
    if (status.refusals != earlier_refusals || stream_.settings().source != wanted.source)
        throw Error(status.last_refusal);
}

void ScriptCommands::hand_to_keeper(const Settings& settings) {
    if (!keeper_) return stream_.apply(settings);
    Promise promise = std::make_shared<std::promise<void>>();
    std::future<void> done = promise->get_future();
    keeper_(settings, [kept = std::move(promise)] { kept->set_value(); });
    wait_for(std::move(done));
}

CameraState ScriptCommands::camera() {
    const auto state = std::make_shared<CameraState>();
    use_camera([state](CameraControls* controls) {
        if (controls != nullptr) *state = controls->query_state();
    });
    return *state;
}

void ScriptCommands::set_camera(const std::string& name, const PropertyValue& value) {
    use_camera([name, value, is_recording = experiment_.is_recording()](CameraControls* controls) {
        const CameraState state = controls != nullptr ? controls->query_state() : CameraState();
        const CameraProperty* property = state.find(name);
        if (property == nullptr) throw Error(fmt::format("The source has no property \"{}\".", name));
        if (!property->writable) throw Error(fmt::format("The camera's {} cannot be set.", name));
        if (property->changes_format && is_recording)
            throw Error(fmt::format("The camera's {} cannot change during a recording.", name));
        controls->set(name, as_offered(*property, value));
    });
}

void ScriptCommands::use_camera(std::function<void(CameraControls*)> use) {
    if (!wait_for_source()) return use(nullptr);
    Promise promise = std::make_shared<std::promise<void>>();
    std::future<void> done = promise->get_future();
    wait_for_processing([kept = std::move(promise), run = std::move(use)](Processor& processor) {
        if (processor.capture() == nullptr) throw Error("No source is open.");
        processor.capture()->post(
            [kept, run](Source& source) { fulfil(*kept, [&] { run(source.controls()); }); });
    });
    wait_for(std::move(done));
}

void ScriptCommands::record(const bridge::StartRecording& request) {
    const std::scoped_lock lock(recording_mutex_);
    const bool awaits_sender = !wait_for_source();
    if (!awaits_sender) wait_for_processing();
    if (experiment_.is_recording() || (awaits_sender && records_from_first_frame_))
        throw Error("A recording is running already. Stop it first.");
    if (const RunState state = stream_.status().state; state == RunState::ended || state == RunState::failed)
        throw Error("There is nothing to record, because the source is not running.");
    for (std::size_t camera = 0; const std::shared_ptr<Stream>& stream : experiment_.streams()) {
        check_outputs({{camera_recording_path(request.options.path, camera++), Output::Kind::recording}},
                      inputs_of(stream->settings()), request.options.overwrite);
    }
    experiment_.start_recording(request.options);
    records_from_first_frame_ = awaits_sender;
    if (awaits_sender) return;

    wait_for_processing();
    // A marker that follows at once then lies on a recorded frame.
    const auto has_begun = [this] {
        const StreamStatus status = stream_.status();
        return status.recording.recorded > 0 || status.state > RunState::running ||
               status.recording.state != RecordingStatus::State::recording;
    };
    if (!request.from_sender) wait_until(has_begun, Seconds(1));
    if (const std::string failure = stream_.status().recording.failure; !failure.empty())
        throw Error(failure);
}

RecordingStatus ScriptCommands::stop_recording() {
    const std::scoped_lock lock(recording_mutex_);
    experiment_.stop_recording();
    records_from_first_frame_ = false;
    if (!wait_for_source()) return {};
    wait_for_processing();
    for (const std::shared_ptr<Stream>& stream : experiment_.streams()) {
        wait_until([&] { return stream->status().recording.state != RecordingStatus::State::finishing; });
    }
    for (const std::shared_ptr<Stream>& stream : experiment_.streams()) {
        if (const std::string failure = stream->status().recording.failure; !failure.empty())
            throw Error(failure);
    }
    return stream_.status().recording;
}

std::int64_t ScriptCommands::mark(const std::string& label) {
    if (stream_.status().frames_processed == 0 && wait_for_source()) {
        wait_for_processing();
        wait_until([this] { return stream_.status().frames_processed > 0; }, Seconds(1));
    }
    const std::size_t earlier = stream_.status().markers.size();
    experiment_.add_marker(label);
    const std::vector<Marker> markers = stream_.status().markers;
    for (std::size_t i = earlier; i < markers.size(); ++i) {
        if (markers[i].label == label) return markers[i].frame;
    }
    throw Error("There is no frame to mark yet.");
}

bool ScriptCommands::wait_for_source() const {
    StreamStatus status;
    wait_until([&] {
        status = stream_.status();
        return status.state != RunState::opening || status.awaits_first_sender;
    });
    return !status.awaits_first_sender;
}

void ScriptCommands::wait_for_processing(Processor::Request request) {
    Promise promise = std::make_shared<std::promise<void>>();
    std::future<void> done = promise->get_future();
    stream_.request([kept = std::move(promise), run = std::move(request)](Processor& processor) {
        fulfil(*kept, [&] {
            if (run) run(processor);
        });
    });
    wait_for(std::move(done));
}

void ScriptCommands::wait_for(std::future<void> done) const try {
    while (!is_ready(done, std::chrono::milliseconds(50))) {
        if (stop_.stop_requested()) throw quitting_error();
    }
    done.get();
} catch (const std::future_error&) {
    throw quitting_error();  // The stream has finished, and has dropped the request.
}

void ScriptCommands::wait_until(const std::function<bool()>& holds, std::optional<Seconds> patience) const {
    for (const Clock::time_point began = Clock::now(); !holds();) {
        if (stop_.stop_requested()) throw quitting_error();
        if (patience && Clock::now() - began > *patience) return;
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
}

}  // namespace ringscope

#include "core/experiment/saving.h"

#include <fmt/format.h>

#include <array>

#include "core/base/error.h"
#include "core/experiment/traces.h"
#include "core/files/tiff_writer.h"
#include "core/frame/mean_image.h"

namespace ringscope {
namespace {

/// Adds up raw frames, and has the stream save their mean once there are enough, or no more.
class MeanSink final : public Sink, public std::enable_shared_from_this<MeanSink> {
public:
    MeanSink(Stream& stream, int frames, std::filesystem::path path, std::function<void()> saved)
        : stream_(stream), frames_(frames), path_(std::move(path)), saved_(std::move(saved)) {}

    void take_raw(const ImageView& frame) override {
        if (done_) return;
        try {
            sum_.add(frame);
        } catch (const Error& error) {
            failure_ = error.what();
        }
        if (sum_.frames() >= frames_ || !failure_.empty()) end();
    }

    void end() override {
        if (done_) return;
        done_ = true;
        // It may replace a dark or a flat that is in use, so only the source is guarded.
        const auto inputs = inputs_of({.source = stream_.settings().source});
        stream_.save_in_background(
            [self = shared_from_this(), inputs](const std::stop_token&) { return self->save(inputs); });
    }

    void note_new_source() override { end(); }
    bool poll() override { return !done_; }

private:
    std::string save(const std::vector<std::filesystem::path>& inputs) const {
        if (!failure_.empty()) throw Error(failure_);
        if (sum_.frames() == 0) throw Error("No mean was captured: the source gave no more frames.");
        std::error_code reported_by_check_outputs;
        create_directories(path_.parent_path(), reported_by_check_outputs);
        check_outputs({{path_}}, inputs, true);
        save_tiff(path_, sum_.mean().view());
        if (saved_) saved_();
        return fmt::format("Saved the mean of {} frames to {}.", sum_.frames(), path_.string());
    }

    Stream& stream_;
    const int frames_;
    const std::filesystem::path path_;
    const std::function<void()> saved_;
    MeanImage sum_;
    std::string failure_;
    bool done_ = false;
};

}  // namespace

void save_timing_log(Stream& stream, const std::filesystem::path& path, bool overwrite) {
    stream.request([&stream, path, overwrite](Processor& processor) {
        processor.sinks().collect_timing(true);
        stream.save_in_background(
            [=, log = stream.timing_log(), change = processor.sinks().last_change()](const std::stop_token&) {
                if (!log || !change) throw Error("There is no timing log yet: nothing has run.");
                return fmt::format("Saved the times of {} frames to {}.",
                                   log->save(path, overwrite, change->provenance), path.string());
            });
    });
}

void save_traces(Stream& stream, const std::filesystem::path& path, bool overwrite, TraceTable table) {
    static constexpr std::array table_names{"traces", "events", "summary"};
    const char* const name = table_names.at(static_cast<std::size_t>(table));
    stream.request([&stream, path, overwrite, table, name](Processor& processor) {
        const bool reads_file = stream.player().has_file_with_end();
        stream.save_in_background(
            [=, kept = processor.sinks().traces().log(), change = processor.sinks().last_change(),
             markers = stream.status().markers, setup = stream.setup()](const std::stop_token& stop) {
                if (!change || (!reads_file && !kept)) {
                    throw Error(
                        "There are no traces yet. Draw or load an ROI, or open the Traces panel to trace the "
                        "whole frame.");
                }
                const Provenance& provenance = change->provenance;
                check_outputs({{path, Output::Kind::table}}, inputs_of(provenance.settings), overwrite);
                const auto log = reads_file ? std::make_shared<TraceLog>() : kept;
                const auto note = [&](Change measured) {
                    // trace_file chose a display and a transfer of its own.
                    measured.provenance.settings.display = provenance.settings.display;
                    measured.provenance.settings.transfer = provenance.settings.transfer;
                    log->note_change(measured.frame, measured.provenance);
                };
                if (reads_file) {
                    const std::string failure = trace_file(
                        provenance.settings, provenance.route, setup, note,
                        [&](const Measurements& frame) { log->add(frame); },
                        [&] { return stop.stop_requested(); }, [&] { log->note_repeat(); });
                    if (!failure.empty()) throw Error(fmt::format("Cannot save the {}. {}", name, failure));
                }
                return fmt::format("Saved the {} of {} frames to {}.", name,
                                   log->save(path, overwrite, markers, table), path.string());
            });
    });
}

void save_mean(Stream& stream, int frames, const std::filesystem::path& path, std::function<void()> saved) {
    stream.request(
        [&stream, frames,
         sink = std::make_shared<MeanSink>(stream, frames, path, std::move(saved))](Processor& processor) {
            if (!processor.pipeline().is_ready() || processor.has_ended()) return sink->end();
            processor.sinks().add(sink);
            stream.player().play_on(frames);
        });
}

}  // namespace ringscope

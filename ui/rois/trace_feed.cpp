#include "ui/rois/trace_feed.h"

#include <atomic>
#include <mutex>

namespace ringscope::ui {
namespace {

constexpr std::chrono::milliseconds scan_report_interval{100};

/// Settings that give the same traces, and that need no measuring, no contrast pass and no GL.
Settings trace_subject(const Settings& settings) {
    Settings subject{settings.source, settings.process, {}, {}, settings.rois};
    subject.display.range_mode = RangeMode::fixed;
    subject.display.range = {0, 1};
    subject.transfer = {settings.transfer.device, Strategy::copy, Strategy::copy, CropCopy::pack};
    for (Roi& roi : subject.rois) roi.name = "ROI";
    return subject;
}

}  // namespace

struct TraceFeed::Scan {
    std::atomic<bool> cancelled = false;

    std::mutex mutex;
    TraceHistory history;
    std::string failure;
    bool over = false;

    void run(const PipelineFactory& make_pipeline, const Settings& settings) {
        Engine engine(Engine::Mode::batch, make_pipeline, {});
        engine.apply(settings);
        for (bool ended = false; !ended && !cancelled;) {
            ended = engine.wait_until_over(scan_report_interval);
            const std::vector<TraceRow> rows = engine.take_traces();
            const std::scoped_lock lock(mutex);
            for (const TraceRow& row : rows) history.add(row);
            if (ended) failure = engine.status().failure;
        }
    }
};

TraceFeed::TraceFeed(LiveModel& model) : model_(model) {}

TraceFeed::~TraceFeed() {
    if (scan_) scan_->cancelled = true;
}

std::optional<std::int64_t> TraceFeed::file_frames() const {
    const auto& source = model_.status().source;
    return source && !source->live && source->seekable ? source->frames : std::nullopt;
}

bool TraceFeed::update() {
    Settings subject = trace_subject(model_.settings());
    const bool restarted = subject != subject_ || generation_ != model_.status().generation;
    if (restarted) {
        subject_ = std::move(subject);
        generation_ = model_.status().generation;
        history_ = {};
        failure_.clear();
        scan_due_ = file_frames() && !subject_.rois.empty();
        if (scan_) scan_->cancelled = true;
    }
    bool changed = collect_scan() || restarted;
    // Not on the refresh that saw the change: an arrow key that is held down would start one after another.
    if (scan_due_ && !scan_ && !restarted && model_.status().state != RunState::opening) start_scan();

    for (const TraceRow& row : model_.engine().take_traces()) {
        if (file_frames() || row.means.empty() || row.means.size() != subject_.rois.size()) continue;
        history_.add(row);
        changed = true;
    }
    return changed;
}

void TraceFeed::start_scan() {
    scan_due_ = false;
    scan_ = std::make_shared<Scan>();
    model_.run_in_background([scan = scan_, factory = model_.pipeline_factory(), settings = subject_] {
        try {
            scan->run(factory, settings);
        } catch (const std::exception& error) {
            const std::scoped_lock lock(scan->mutex);
            scan->failure = error.what();
        }
        const std::scoped_lock lock(scan->mutex);
        scan->over = true;
    });
}

bool TraceFeed::collect_scan() {
    if (!scan_) return false;
    const std::shared_ptr<Scan> scan = scan_;
    const std::scoped_lock lock(scan->mutex);
    if (scan->over) scan_.reset();
    if (scan->cancelled) return false;
    history_ = scan->history;
    failure_ = scan->failure;
    return true;
}

}  // namespace ringscope::ui
